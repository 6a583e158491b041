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
