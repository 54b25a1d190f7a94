#!/usr/bin/env bash
# Usage: tests/builds/avx512.sh
# The tests skip the AVX-512 kernel on a processor that lacks it, though it is the default on any
# other. This builds it from plain C instead, links it in, and asks for the golden hashes.
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=${BUILD_DIR:-build}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

compile() {
    cc -std=c11 -D_GNU_SOURCE -I. -Iinclude -Itests/builds/avx512 -O1 -ffp-contract=off -Wno-psabi \
        -Werror=implicit-function-declaration -c "$@" -o "$scratch/$(basename "$1" .c).o"
}

mapfile -t kernels < <(sed -n '/^kernel_sources/,/^$/p' actors/sources.am | grep -o '[a-z0-9_/]*\.c')
for source in "${kernels[@]}"; do
    compile "$source" -DCOVEY_KERNEL_AVX512
done
compile actors/kernel/kernel.c -DCOVEY_X86_KERNELS \
    '-D__builtin_cpu_supports(name)=(__builtin_strcmp(name, "avx512f") == 0)'

# The new objects come before the library, and so stand in for its own.
# shellcheck disable=SC2016 # make expands this
read -ra command < <(make -s -C "$folder" --eval 'objects: ; @echo $(abspath $(covey_OBJECTS))' objects)
read -ra libraries < <(sed -nE 's/^(LIBRARY|COMMAND)_LIBS = //p' "$folder/Makefile" | xargs)
cc -pthread -o "$scratch/covey" "${command[@]}" "$scratch"/*.o "$folder/.libs/libcovey.a" \
    "${libraries[@]}" -lm -ldl

COVEY=$scratch/covey COVEY_SOURCE=$PWD GOLDEN_THREADS=3 tests/command/golden.sh |
    awk '/avx512|^#/ { print } /^ok.*avx512/ && !/# SKIP/ { passed = 1 }
        END { print passed + 0 " passed, " !passed " failed"; exit !passed }'
