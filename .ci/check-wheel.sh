#!/usr/bin/env bash
# Builds the Python package's sdist and from that its wheel, and tests it as installed in a folder outside the checkout:
# check-wheel.sh FOLDER OLDEST_PYTHON.
set -euo pipefail
checkout=$PWD
outside=$1
oldest_python=$2
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target} PYTHONPATH=$outside/site

python -m build --outdir "$outside/dist" python
wheel=("$outside"/dist/cutone-*-abi3-*.whl)
(($(stat --format %s "${wheel[0]}") < 10000000)) || {
    echo "the wheel is over 10 MB" >&2
    exit 1
}
pip install --quiet --root-user-action ignore --no-deps --target "$PYTHONPATH" "${wheel[0]}"

cd "$outside"
mypy --strict --config-file "$checkout/python/pyproject.toml" "$checkout"/python/{package/cutone,examples}
# stubtest takes an alias of one `Literal` with several values for a union, which at run time it is not.
python -m mypy.stubtest --mypy-config-file "$checkout/python/pyproject.toml" --allowlist <(echo cutone._pieces.Stage) cutone
pytest --quiet -p no:cacheprovider "$checkout/python"

# The files left out compare with the newest cv2, scikit-image and kornia, or need the newest readers. PyTorch 2.4 lends a view
# that keeps its storage, so nothing can replace that.
"$oldest_python" -m pytest --quiet -p no:cacheprovider "$checkout/python" -k 'not replaces_the_storage' \
    --ignore="$checkout"/python/tests/test_{cv2,cv2_properties,porting,recipes,scikit_image}.py
