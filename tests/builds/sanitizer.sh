#!/usr/bin/env bash
# Usage: tests/builds/sanitizer.sh address,undefined|thread
# Runs the tests in a build with those sanitizers. Any report fails the test that caused it.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/builds/scratch.bash
need_packages clang libclang-rt-dev
export GOLDEN_THREADS=3
export UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS="halt_on_error=1 suppressions=$PWD/tests/builds/thread.supp"

# The race detector is slow, so it gets the subjects and commands in which threads meet.
tests=()
if [[ $1 == thread ]]; then
    export CK_INCLUDE_TAGS="runtime flock/flock boid/navigate flood world/crash world/random_programs"
    CK_INCLUDE_TAGS+=" host/process_hygiene trace/replay trace/capture"
    tests=(tests/{runtime/test-runtime,actors/test-actors,sim/test-sim,stress/stress}
        tests/command/{run/crowds,run/outputs,run/terminal,plugins,serve,sweep,trace/traces,view}.sh)
fi

build_once CC=clang "CFLAGS=-O1 -gline-tables-only -fsanitize=$1 -fno-sanitize-recover=all"
if ! bash scripts/test "${tests[@]}" >"$BUILD_DIR/summary" 2>&1; then
    grep -vE '^(ok |PASS: )' "$BUILD_DIR/test-suite.log" | head -n 200 || true
    cat "$BUILD_DIR/summary"
    exit 1
fi
cat "$BUILD_DIR/summary"
