#!/usr/bin/env bash
# Measure cutone and its peers, then refresh the tables and the chart: run.sh OUT_DIR, with OUT_DIR new or empty.
# Needs an NVIDIA GPU, Rust, the CUDA 13 toolkit with NPP, and `pip install -r benches/requirements.txt`.
set -euo pipefail

mkdir -p "${1:?usage: run.sh OUT_DIR}"
out=$(realpath "$1")
cd "$(dirname "$0")/.."
export RAYON_NUM_THREADS=${RAYON_NUM_THREADS:-$(nproc)}

cargo bench --features cuda --bench speed -- --json "$out/cutone.json"
cargo bench --bench speed -- --device cpu --json "$out/cutone_cpu.json"

# A failed peer leaves a gap in the report and a non-zero exit status.
status=0
benches/peers/build.sh "$out/lib" || status=1
benches/peers/run_gpu.sh "$out/lib" "$out" || status=1
python3 benches/peers/opencv_cpu.py --threads "$RAYON_NUM_THREADS" --json "$out/cv2.json" || status=1

python3 benches/report.py "$out"/*.json
exit $status
