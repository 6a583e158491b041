#!/usr/bin/env bash
# Checks that the modules in a folder are few, small and self-contained, and run in registers alone:
# check-ptx.sh FOLDER CACHE. A module is assembled once per content and target, and CACHE remembers those that passed.
set -euo pipefail
mkdir -p "$2"
export cache
cache=$(realpath "$2")/$(ptxas --version | sha256sum | cut -c1-16)
mkdir -p "$cache"
cd "$1"

MAX_MODULES=320
# The driver compiles a whole module on first use, which must take well under a second.
MAX_MODULE_BYTES=140000
MAX_TOTAL_BYTES=8000000
# The oldest that this ptxas knows, Ada, the one that the kernels are tuned on, and Blackwell.
ARCHITECTURES=(sm_75 sm_89 sm_90 sm_120)

# assemble ARCHITECTURE MODULE
assemble() {
    local report passed=$cache/$1-$(sha256sum <"$2" | cut -c1-32)
    [[ -e $passed ]] && return
    report=$(ptxas --verbose --gpu-name "$1" --output-file /dev/null "$2" 2>&1) &&
        [[ $report == *" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"* ]] &&
        touch "$passed" ||
        echo "$2 for $1: $(grep -m1 'stack frame' <<<"$report" || echo "$report")"
}
export -f assemble

list_faults() {
    grep -lE '\.local|\.extern \.func' -- *.ptx | sed 's/$/ uses local memory or an outside function/' || true
    find . -name '*.ptx' -size "+${MAX_MODULE_BYTES}c" -printf "%f has %s bytes, over $MAX_MODULE_BYTES\n"
    ((${#modules[@]} <= MAX_MODULES)) || echo "there are ${#modules[@]} modules, over $MAX_MODULES"
    ((total_bytes < MAX_TOTAL_BYTES)) || echo "all modules have $total_bytes bytes, not under $MAX_TOTAL_BYTES"
    for architecture in "${ARCHITECTURES[@]}"; do
        printf '%s\n' "${modules[@]}" | xargs -P "$(nproc)" -n 1 bash -c 'assemble "$@"' assemble "$architecture"
    done
}

modules=(*.ptx)
total_bytes=$(cat -- "${modules[@]}" | wc -c)
faults=$(list_faults)
echo "${faults:-all ${#modules[@]} modules, of $total_bytes bytes, are in order}"
[[ -z $faults ]]
