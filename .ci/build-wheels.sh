#!/usr/bin/env bash
# Builds the Python package's sdist, and its wheels for x86-64 and aarch64: build-wheels.sh OUTDIR. It publishes nothing.
set -euo pipefail
mkdir -p "${1:?usage: build-wheels.sh OUTDIR}"
out=$(realpath "$1")
cd "$(dirname "$0")/.."
source .ci/tools.sh
need_rust_src
need_wheel_tools
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
cd python

maturin sdist --out "$out"

trap 'rm -f LICENSE-THIRD-PARTY' EXIT
cargo bundle-licenses --format yaml --output LICENSE-THIRD-PARTY
build=(maturin build --release --locked --zig --compatibility manylinux_2_28 --out "$out")
"${build[@]}" --target x86_64-unknown-linux-gnu
# The standard library is built from its source, as for the kernels, so that no other target need be installed.
RUSTC_BOOTSTRAP=1 "${build[@]}" --target aarch64-unknown-linux-gnu -Z build-std

twine check --strict "$out"/cutone-*
for wheel in "$out"/cutone-*.whl; do
    (($(stat --format %s "$wheel") < 10000000)) || {
        echo "$wheel is over 10 MB" >&2
        exit 1
    }
done
