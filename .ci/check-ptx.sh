#!/usr/bin/env bash
# Checks that the modules in a folder are small, self-contained and run in registers alone.
set -euo pipefail
cd "$1"

# The driver compiles a whole module on first use, which must take well under a second.
MAX_MODULE_BYTES=140000
MAX_TOTAL_BYTES=4000000
# The oldest that this ptxas knows, and the one that the kernels are tuned on.
ARCHITECTURES=(sm_75 sm_90)

# assemble ARCHITECTURE MODULE
assemble() {
    local report
    report=$(ptxas --verbose --gpu-name "$1" --output-file /dev/null "$2" 2>&1) &&
        [[ $report == *" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"* ]] ||
        echo "$2 for $1: $(grep -m1 'stack frame' <<<"$report" || echo "$report")"
}
export -f assemble

list_faults() {
    grep -lE '\.local|\.extern \.func' -- *.ptx | sed 's/$/ uses local memory or an outside function/' || true
    find . -name '*.ptx' -size "+${MAX_MODULE_BYTES}c" -printf "%f has %s bytes, over $MAX_MODULE_BYTES\n"
    ((total_bytes < MAX_TOTAL_BYTES)) || echo "all modules have $total_bytes bytes, not under $MAX_TOTAL_BYTES"
    for architecture in "${ARCHITECTURES[@]}"; do
        printf '%s\n' *.ptx | xargs -P "$(nproc)" -n 1 bash -c 'assemble "$@"' assemble "$architecture"
    done
}

total_bytes=$(cat -- *.ptx | wc -c)
faults=$(list_faults)
echo "${faults:-all $total_bytes bytes of PTX are in order}"
[[ -z $faults ]]
