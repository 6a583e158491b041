#!/usr/bin/env bash
# Measure cutone and its peers, then refresh the tables and the chart: run.sh OUT_DIR [PROGRAM].
# OUT_DIR is new or empty. PROGRAM is benches/speed as built elsewhere, for a machine without Rust.
# Needs an NVIDIA GPU, the CUDA 13 toolkit with NPP, and `pip install -r benches/requirements.txt ./python`.
set -euo pipefail

mkdir -p "${1:?usage: run.sh OUT_DIR [PROGRAM]}"
out=$(realpath "$1")
speed=(cargo bench --features cuda-dynamic --bench speed --)
[[ $# -lt 2 ]] || speed=("$(realpath -e "$2")")
cd "$(dirname "$0")/.."
export RAYON_NUM_THREADS=${RAYON_NUM_THREADS:-$(nproc)}

# The peers take one core to compile, which does not disturb the GPU's figures.
libraries=$(mktemp -d)
trap 'rm -rf "$libraries"' EXIT
benches/peers/build.sh "$libraries" &
compiling=$!
"${speed[@]}" --json "$out/cutone.json"

# A failed peer leaves a gap in the report and a non-zero exit status.
status=0
wait $compiling || status=1
benches/peers/run_gpu.sh "$libraries" "$out" || status=1

"${speed[@]}" --device cpu --inputs photo --json "$out/cutone_cpu.json"
python3 benches/peers/opencv_cpu.py --threads "$RAYON_NUM_THREADS" --json "$out/cv2.json" || status=1
python3 benches/peers/python_calls.py --threads "$RAYON_NUM_THREADS" --json "$out/python.json" || status=1

python3 benches/report.py "$out"/*.json
exit $status
