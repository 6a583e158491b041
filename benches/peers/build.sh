#!/usr/bin/env bash
# Compile the NPP and CUB peers: build.sh OUT_DIR [ARCH]. ARCH, such as sm_90, defaults to this machine's GPU.
set -euo pipefail

out=${1:?usage: build.sh OUT_DIR [ARCH]}
here=$(dirname "$0")
flags=(-O3 -std=c++17 -arch="${2:-native}" -shared -Xcompiler -fPIC)

mkdir -p "$out"
nvcc "${flags[@]}" "$here/npp.cu" -o "$out/npp.so" -lnppc -lnppial -lnppicc -lnppist
nvcc "${flags[@]}" "$here/cub.cu" -o "$out/cub.so"
