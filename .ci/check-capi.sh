#!/usr/bin/env bash
# Installs the C library into a fresh prefix, and builds and runs its examples and tests there: check-capi.sh FOLDER [gpu].
# With `gpu`, the tests also use GPU 0, and no checker of memory.
set -euo pipefail
checkout=$PWD
outside=$1
prefix=$outside/prefix
strict=(-O1 -g -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

cmake -S capi -B "$outside/build" -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCUTONE_TARGET_DIR="${CARGO_TARGET_DIR:-$checkout/target}"
cmake --build "$outside/build"
cmake --install "$outside/build"
cp -r capi/examples capi/tests "$outside"
cd "$outside"

cmake -S examples -B by-cmake -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_FLAGS="${strict[*]}" -DCMAKE_CXX_FLAGS="${strict[*]}"
cmake --build by-cmake
by-cmake/clahe | grep 'values now span'
by-cmake/drop_in | grep 'levels have become'

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:${PKG_CONFIG_PATH:-}
read -ra cutone <<<"$(pkg-config --cflags --libs cutone) -Wl,-rpath,$prefix/lib"
read -ra static <<<"$(pkg-config --cflags --libs --static cutone | sed 's/-lcutone/-l:libcutone.a/')"
# OpenCV's own headers are not free of warnings.
name=$(pkg-config --exists opencv5 && echo opencv5 || echo opencv4)
read -ra opencv <<<"$(pkg-config --cflags --libs-only-L "$name" | sed 's/-I/-isystem /g') ${LDFLAGS:-} -lopencv_core"
cc -std=c99 "${strict[@]}" examples/clahe.c "${static[@]}" -o clahe
c++ -std=c++14 "${strict[@]}" examples/drop_in.cpp "${cutone[@]}" "${opencv[@]}" -o drop_in
./clahe | grep 'values now span'
./drop_in | grep 'levels have become'

cc -std=c99 "${strict[@]}" tests/library.c "${cutone[@]}" -pthread -ldl -o library
c++ -std=c++14 "${strict[@]}" tests/opencv.cpp "${cutone[@]}" "${opencv[@]}" -lopencv_imgproc -pthread -ldl -o opencv
if [[ ${2:-} == gpu ]]; then
    ./library gpu
else
    cc -std=c99 "${strict[@]}" -fsanitize=address,undefined -fno-sanitize-recover=all tests/library.c "${cutone[@]}" -pthread -ldl -o sanitized
    ./sanitized
    # This one also sees the library's own accesses. Optimised Rust branches on the content of a `None` and discards the
    # outcome, so undefined values are left to the step `memcheck`, which can name such places.
    valgrind --quiet --error-exitcode=1 --undef-value-errors=no --leak-check=full --show-leak-kinds=definite \
        --errors-for-leak-kinds=definite ./library
fi
./opencv "${@:2}"
