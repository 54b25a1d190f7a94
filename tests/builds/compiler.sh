#!/usr/bin/env bash
# Usage: tests/builds/compiler.sh COMPILER FLAG...
# Checks that another build has no warnings and gives the golden hashes.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/builds/scratch.bash
need_packages "$1"

build_once "CC=$1" "CFLAGS=${*:2}"
tests/builds/verify.sh "$BUILD_DIR"
