#!/usr/bin/env bash
# `make installcheck`: uses what was installed, and nothing in the checkout, as a stranger would.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../command/tap.bash"

export PKG_CONFIG_PATH=$LIBDIR/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
examples=$DATADIR/doc/covey/examples
read -ra compiler <<<"$CC"

write_host() {
    cat >host.c <<'END'
#include <covey/covey.h>
#include <inttypes.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    covey_world *world;
    if (count != 2 || covey_world_open(&world, arguments[1], NULL, NULL) ||
        covey_world_step(world, 20))
        return 1;
    printf("%016" PRIx64 "\n", covey_world_hash(world));
    covey_world_close(world);
    return 0;
}
END
}

# build_host LINKER-FLAG...
build_host() {
    write_host
    read -ra flags < <(pkg-config --cflags covey)
    "${compiler[@]}" host.c "${flags[@]}" "$@" -o host
    readelf -d host >needs
}

gets_the_hash_of_the_command() {
    local scenario
    for scenario in "$examples/flock.yaml" "$examples/maze.yaml"; do
        same_hash "$(./host "$scenario")" "$scenario" --ticks 20
    done
}

test_a_host_links_to_the_shared_library_by_its_soname() {
    [[ -f $LIBDIR/libcovey.so ]] || skip "configured without the shared library"
    read -ra libraries < <(pkg-config --libs covey)
    build_host "${libraries[@]}"
    has needs "[libcovey.so.0]"
    lacks needs czmq
    LD_LIBRARY_PATH=$LIBDIR gets_the_hash_of_the_command
}

test_a_host_links_to_the_static_library() {
    [[ -f $LIBDIR/libcovey.a ]] || skip "configured without the static library"
    read -ra libraries < <(pkg-config --libs covey-static)
    build_host "${libraries[@]}"
    lacks needs libcovey
    gets_the_hash_of_the_command
}

test_cmake_links_the_static_library_as_an_imported_target() {
    [[ -f $LIBDIR/libcovey.a ]] || skip "configured without the static library"
    command -v cmake || missing_tool CMake
    write_host
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(host C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(covey REQUIRED IMPORTED_TARGET covey-static)
add_executable(host host.c)
target_link_libraries(host PkgConfig::covey)
END
    env -u MAKEFLAGS sh -c 'cmake . && cmake --build .'
    readelf -d host >needs
    lacks needs libcovey
    gets_the_hash_of_the_command
}

test_a_world_with_threads_outlives_dlclose() {
    [[ -f $LIBDIR/libcovey.so ]] || skip "configured without the shared library"
    cat >host.c <<'END'
#include <covey/covey.h>
#include <dlfcn.h>

#define FIND(name) __typeof__(name) *name##_ = (__typeof__(name) *)dlsym(library, #name)

int main(int count, char **arguments)
{
    void *library = count == 3 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!library)
        return 1;
    FIND(covey_world_open);
    FIND(covey_world_step);
    FIND(covey_world_close);
    covey_world *world;
    covey_options options = {.struct_size = sizeof options, .threads = 2};
    if (covey_world_open_(&world, arguments[2], &options, NULL) || covey_world_step_(world, 5) ||
        dlclose(library) || covey_world_step_(world, 5))
        return 1;
    covey_world_close_(world);
    return 0;
}
END
    read -ra flags < <(pkg-config --cflags covey)
    "${compiler[@]}" host.c "${flags[@]}" -ldl -o host
    ./host "$LIBDIR/libcovey.so.0" "$examples/flock.yaml"
}

test_the_private_libraries_are_enough_where_there_is_only_the_archive() {
    [[ -f $LIBDIR/libcovey.a ]] || skip "configured without the static library"
    cp "$LIBDIR/libcovey.a" .
    read -ra libraries < <(pkg-config --define-variable=libdir="$PWD" --static --libs covey)
    build_host "${libraries[@]}"
    lacks needs libcovey
    gets_the_hash_of_the_command
}

test_a_plugin_builds_against_the_headers_and_the_command_loads_it() {
    read -ra flags < <(pkg-config --cflags covey)
    "${compiler[@]}" -shared -fPIC "${flags[@]}" "$examples/gossip/gossip.c" -o gossip.so
    covey 0 run "$examples/gossip/gossip.yaml" --plugin ./gossip.so --ticks 2
}

# each_header_compiles COMPILER FLAG...
each_header_compiles() {
    local header
    for header in "$(pkg-config --variable=includedir covey)"/covey/*.h; do
        # A header may hold only macros, and C forbids a file that declares nothing.
        printf '#include <covey/%s>\nint main(void);\n' "${header##*/}" >"${header##*/}.txt"
    done
    read -ra flags < <(pkg-config --cflags covey)
    "$@" -Wall -Wextra -pedantic -Werror -fsyntax-only "${flags[@]}" ./*.h.txt
}

test_each_header_compiles_alone_as_c11() {
    each_header_compiles "${compiler[@]}" -x c -std=c11
}

test_each_header_compiles_alone_as_c_plus_plus() {
    command -v c++ || missing_tool "a C++ compiler"
    each_header_compiles c++ -x c++ -std=c++11
}

test_the_main_header_brings_in_all_the_others() {
    local header
    read -ra flags < <(pkg-config --cflags covey)
    "${compiler[@]}" -M "${flags[@]}" -x c - <<<"#include <covey/covey.h>" >included
    for header in "$(pkg-config --variable=includedir covey)"/covey/*.h; do
        has included "covey/${header##*/}"
    done
}

test_the_manual_page_is_found_and_is_sound() {
    command -v mandoc || missing_tool mandoc
    mandoc -T lint -W warning "$DATADIR/man/man1/covey.1"
    mandoc -T html "$DATADIR/man/man1/covey.1" >page
    has page "--trajectory"
}

test_the_completion_script_loads() {
    # shellcheck source=/dev/null
    source "$DATADIR/bash-completion/completions/covey.bash"
    same "$(complete -p covey)" "complete -F _covey covey"
}

run_tests
