#!/usr/bin/env bash
# Time every GPU peer: run_gpu.sh LIBRARY_DIR OUT_DIR, where build.sh has filled LIBRARY_DIR.
# Each peer has its own process, so that a crash in one costs none of the others' results.
set -uo pipefail

libraries=${1:?usage: run_gpu.sh LIBRARY_DIR OUT_DIR}
out=${2:?usage: run_gpu.sh LIBRARY_DIR OUT_DIR}
here=$(dirname "$0")
status=0

mkdir -p "$out"
python3 "$here/device_copy.py" --json "$out/copy.json" || status=1
python3 "$here/npp_and_cub.py" NPP "$libraries/npp.so" --json "$out/npp.json" || status=1
python3 "$here/npp_and_cub.py" CUB "$libraries/cub.so" --json "$out/cub.json" || status=1
python3 "$here/cv_cuda.py" --json "$out/cv_cuda.json" || status=1
python3 "$here/kornia_cuda.py" --json "$out/kornia.json" || status=1
python3 "$here/torch_cuda.py" --json "$out/torch.json" || status=1
python3 "$here/torch_cuda.py" --kornia --json "$out/kornia_torch.json" || status=1
python3 "$here/cupy_cuda.py" --json "$out/cupy.json" || status=1
exit $status
