# shellcheck shell=bash
# Sourced by the checks that are written like the command's tests, from the top of the tree.

COVEY=${BUILD_DIR:-build}/covey COVEY_SOURCE=$PWD
source tests/command/tap.bash

# Runs the tests, and ends with the line that .ci/run counts.
run_and_count() {
    run_tests | awk '{ print } /^ok/ { passed++ } /^not ok/ { failed++ }
        END { print passed + 0 " passed, " failed + 0 " failed"; exit !passed || failed }'
}
