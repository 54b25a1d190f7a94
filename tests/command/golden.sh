#!/usr/bin/env bash
# The golden hashes: what every build must give, on any threads and with any kernel.
#
# They record the model's bits, which stored runs rely on. That those bits are right is for the
# brute-force twin in tests/actors to say. If one changes, mend the change and not the hash.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/tap.bash"

declare -A golden=(
    [wrap]=751f44fccdc4c608
    [bounce]=5e330fa9cb5d3700
    [open]=275ae6c44bfd7e7f
    [narrow]=15beb75e5b317021
    [field]=b5235c5cca64d777
    [path]=c936921aa6d83bba
)

gives_golden_hashes() {
    export COVEY_SIMD=$1
    if ! "$COVEY" run s.yaml >out 2>err; then
        has err "cannot run on this processor"
        skip "the $1 kernel cannot run here"
    fi
    local name threads
    for name in "${!golden[@]}"; do
        for threads in 1 2 3 8; do
            same_hash "${golden[$name]}" "$COVEY_SOURCE/tests/golden/$name.yaml" --threads "$threads"
            same "$(json kernel)" "$1"
        done
    done
}

test_the_scalar_kernel_gives_the_golden_hashes() {
    gives_golden_hashes scalar
}

test_the_avx2_kernel_gives_the_golden_hashes() {
    gives_golden_hashes avx2
}

test_the_avx512_kernel_gives_the_golden_hashes() {
    gives_golden_hashes avx512
}

run_tests
