#!/usr/bin/env bash
# Builds the tower defence against the shared library, and plays it by scripts.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.bash
need_packages g++ libsdl2-dev
build=$(realpath "${BUILD_DIR:-build}")
libraries=$(dirname "${COVEY_LIBRARY:-$build/.libs/libcovey.so}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

read -ra sdl < <(pkg-config --cflags --libs sdl2)
c++ -std=c++17 -Wall -Wextra -Wconversion -pedantic -Werror -Iinclude examples/tower-defence/*.cpp \
    "${sdl[@]}" -L"$libraries" -Wl,-rpath,"$libraries" -lcovey -o "$scratch/game"

status=0
GAME=$scratch/game COVEY=$build/covey COVEY_SOURCE=$PWD bash tests/integration/game-sessions.bash \
    >"$scratch/log" || status=1
grep -E '^not ok|^#' "$scratch/log" || true
echo "$(grep -c '^ok' "$scratch/log" || true) passed, $(grep -c '^not ok' "$scratch/log" || true) failed"
exit "$status"
