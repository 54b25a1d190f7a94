#!/usr/bin/env bash
# Checks that configure refuses dependencies that are too old, which made-up .pc files stand for.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
source tests/integration/count.bash

# pretend NAME=VERSION...
pretend() {
    local package
    mkdir -p packages
    for package; do
        printf 'Name: %s\nDescription: old\nVersion: %s\n' "${package%=*}" "${package#*=}" \
            >"packages/${package%=*}.pc"
    done
}

# is_refused NAME=VERSION...: each is the last release before one that covey needs.
is_refused() {
    local package
    pretend "$@"
    if PKG_CONFIG_PATH=$PWD/packages "$COVEY_SOURCE/configure" >said 2>&1; then
        fail "configure accepted $*"
    fi
    for package; do
        grep -qE "'${package%=*} >= .* ${package#*=}|${package%=*}' has version '${package#*=}" said ||
            fail "nothing is said of $package: $(tail -n 30 said)"
    done
}

test_old_dependencies_of_the_library_are_refused() {
    is_refused libzmq=4.2.5 yaml-0.1=0.1.3 libxxhash=0.7.4 libpng=1.6.21 libzstd=1.3.8 zlib=1.2.8
}

test_old_dependencies_of_the_command_are_refused() {
    is_refused libczmq=3.0.2 jansson=2.13.1
}

run_and_count
