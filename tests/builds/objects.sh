#!/usr/bin/env bash
# Usage: tests/builds/objects.sh BUILD-FOLDER
# Looks in the library for what would make results differ between machines, or trouble a host.
# TOOLS is the prefix of the binutils for a cross build.
set -euo pipefail
library=$1/.libs/libcovey.a
status=0

# forbid WHAT PATTERN: fails if standard input has a line that matches.
forbid() {
    if grep -E "$2" | head -n 5 | grep .; then
        echo "The library has $1."
        status=1
    fi
}

code=$("${TOOLS:-}objdump" -d "$library")
needed=$(nm -u --format=just-symbols "$library")
defined=$(nm -g --defined-only --format=just-symbols "$library" | grep -vE '^$|:$|^covey_' || true)
exported=
[[ ! -f ${library%.a}.so ]] ||
    exported=$(nm -D --defined-only --format=just-symbols "${library%.a}.so" | grep -v '^covey_' || true)
sections=$(size -A "$library")
set +o pipefail

# gcc can fuse a multiply and an add when it vectorises, whatever -ffp-contract says.
forbid "fused or approximate instructions" \
    '\s(v?fn?m(add|sub)|v?rcp|v?rsqrt|f[cn]?ml[as]\s|frecp|frsqrt)' <<<"$code"
forbid "calls to inexact parts of libm" \
    '^(a?(sin|cos|tan)h?|sincos|atan2|exp|exp2|log|log2|pow|hypot|cbrt)[fl]?$' <<<"$needed"
forbid "calls that print, exit or abort" \
    '^(v?f?printf|f?puts|putchar|perror|_?exit|abort|__assert_fail|zsys_.*)$' <<<"$needed"
forbid "names that do not begin with covey_" . <<<"$defined$exported"
forbid "calls that change the whole process" \
    '^(signal|sigaction|sigprocmask|s?rand(om)?|setlocale|(set|put|unset)env|chdir|atexit|fork)$' \
    <<<"$needed"
# For ARM, gcc keeps the first values of some local variables in .data.
[[ -z ${TOOLS:-} ]] || sections=
forbid "global variables" '^\.(t?bss|t?data|data\.rel|data\.rel\.local) +[1-9]' <<<"$sections"
exit "$status"
