# shellcheck shell=bash
# Sourced by the checks that make a build of their own, from the top of the tree.

source scripts/packages.bash
BUILD_DIR=$(mktemp -d)
trap 'rm -rf "$BUILD_DIR"' EXIT
export BUILD_DIR MAKEFLAGS="LIBTOOL=$PWD/tests/builds/quick-libtool"

# build_once CONFIGURE-ARGUMENT...: a static build, which cannot be brought up to date later.
build_once() {
    scripts/build "$@" --disable-shared --disable-dependency-tracking
}
