# Each function makes a tool available to the steps, and installs it into a cache first if it has to.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/cutone-ci

# conda_install PREFIX ARGUMENT...
conda_install() {
    local prefix=$1
    shift
    [[ -f $prefix/installed && $(<"$prefix/installed") == "$*" ]] && return
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/installed"
}

need_python_linters() {
    [[ -x $tools/python/bin/pip ]] || python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
    PATH=$tools/python/bin:$PATH
}

# Rustup installs it from rust-toolchain.toml where it can.
need_rust_src() {
    local source
    source=$(rustc --print sysroot)/lib/rustlib/src
    [[ -d $source/rust/library ]] && return
    conda_install "$tools/rust-src" --no-deps "rust-src=$(rustc --version | cut -d' ' -f2)"
    ln -sfnT "$tools/rust-src/lib/rustlib/src" "$source"
}

# ptxas, and the driver's stub laid out as on a machine with a driver and no toolkit.
need_cuda() {
    conda_install "$tools/cuda" --no-deps cuda-driver-dev_linux-64=13.0 cuda-nvcc-tools=13.0
    export CUDA_LIBRARY_PATH=$tools/driver
    stub_folder=$CUDA_LIBRARY_PATH/lib64
    mkdir -p "$stub_folder"
    ln -sf "$tools/cuda/targets/x86_64-linux/lib/stubs/libcuda.so" "$stub_folder/libcuda.so.1"
    ln -sf libcuda.so.1 "$stub_folder/libcuda.so"
    PATH=$tools/cuda/bin:$PATH
}

need_valgrind() {
    command -v valgrind >/dev/null && return
    conda_install "$tools/valgrind" valgrind
    PATH=$tools/valgrind/bin:$PATH
}

# An environment for the package's tests. PyPI's PyTorch would bring gigabytes of CUDA along.
need_python_tests() {
    conda_install "$tools/python-tests" python=3.12 pip pytorch-cpu=2.13.0 'torchvision=0.28.0=cpu*'
    "$tools/python-tests/bin/pip" install --quiet --disable-pip-version-check --root-user-action ignore \
        --requirement python/tests/requirements.txt build==1.6.1 mypy==2.5.0
    PATH=$tools/python-tests/bin:$PATH
}

# The same for the oldest Python and packages that the package declares.
need_oldest_python() {
    conda_install "$tools/oldest" python=3.10 pip pytorch-cpu=2.4 'torchvision=0.19=cpu*' 'numpy=1.26'
    "$tools/oldest/bin/pip" install --quiet --disable-pip-version-check --root-user-action ignore \
        --requirement python/tests/oldest.txt
}

# Rustup adds the standard library where it can.
need_windows_target() {
    local target=x86_64-pc-windows-msvc installed
    installed=$(rustc --print sysroot)/lib/rustlib/$target
    [[ -d $installed/lib ]] || rustup target add $target 2>/dev/null || {
        conda_install "$tools/windows" --no-deps "rust-std-$target=$(rustc --version | cut -d' ' -f2)"
        ln -sfnT "$tools/windows/lib/rustlib/$target" "$installed"
    }
}

need_aarch64_tools() {
    command -v aarch64-linux-gnu-gcc qemu-aarch64 | wc -l | grep -qx 2 ||
        (apt-get update -qq && apt-get install -qq --yes gcc-aarch64-linux-gnu qemu-user)
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
}

# maturin, and zig to link for any processor and an old glibc.
need_wheel_tools() {
    [[ -x $tools/wheels/bin/pip ]] || python3 -m venv "$tools/wheels"
    "$tools/wheels/bin/pip" install --quiet --disable-pip-version-check 'maturin[zig]>=1.9.4,<2' cargo-zigbuild twine
    cargo install --quiet --locked --debug --root "$tools/wheels" cargo-bundle-licenses --version '^4'
    PATH=$tools/wheels/bin:$PATH
}

need_cbindgen() {
    cargo install --quiet --locked --debug --root "$tools/cbindgen" cbindgen@0.29.4
    PATH=$tools/cbindgen/bin:$PATH
}

# With CMake and pkg-config. It needs a newer C++ library than the system's may be.
need_opencv() {
    conda_install "$tools/opencv" libopencv=5.0 cmake pkg-config
    PATH=$tools/opencv/bin:$PATH
    export CMAKE_PREFIX_PATH=$tools/opencv LDFLAGS="-L$tools/opencv/lib -Wl,-rpath,$tools/opencv/lib"
}
