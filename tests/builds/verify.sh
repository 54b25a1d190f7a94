#!/usr/bin/env bash
# Usage: tests/builds/verify.sh BUILD-FOLDER [TEST.sh...]
# Checks that a build had no warnings, that its library is sound, and that it gives the golden hashes
# and passes those tests of the command. COVEY names a wrapper to run it through.
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=$1
shift
export GOLDEN_THREADS=${GOLDEN_THREADS:-3} COVEY=${COVEY:-$folder/covey} COVEY_SOURCE=$PWD

if grep -A5 "[0-9]: warning:" "$folder/build.log"; then exit 1; fi
tests/builds/objects.sh "$folder"
for test in golden.sh "$@"; do
    "tests/command/$test" || true
done | awk -v tests=$(($# + 1)) '
    /^not ok|^#|# SKIP/ { print }
    /^ok/ && !/# SKIP/ { passed++ }
    /^not ok/ { failed++ }
    /^1\.\./ { tests-- }
    END { print passed + 0 " passed, " failed + tests " failed"; exit !passed || failed || tests }'
