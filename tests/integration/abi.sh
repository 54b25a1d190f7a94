#!/usr/bin/env bash
# Usage: tests/integration/abi.sh [--store]
# Compares the public API of the build in ${BUILD_DIR:-build} with the one stored in tests/abi, and
# shows that the comparison can fail. --store replaces the stored one, so that additions are kept.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
source scripts/packages.bash
need_packages abigail-tools python3
source tests/integration/count.bash
abi=$PWD/tests/abi
library=$(realpath -e "${LIBRARY:-${BUILD_DIR:-build}/.libs/libcovey.so}") || exit

if [[ ${1:-} == --store ]]; then
    exec "$abi/describe" include "$library" "$abi"
fi

# compare OLD-FOLDER INCLUDE-FOLDER LIBRARY: leaves what has been broken in `report`.
compare() {
    local status=0
    "$abi/describe" "$2" "$3" . || fail "the API could not be described"
    cp "$1/api.abi" old.abi
    /usr/bin/python3 "$abi/trim.py" old.abi api.abi || fail "the descriptions could not be read"
    abidiff --harmless --no-added-syms --no-default-suppression old.abi api.abi >report || status=1
    if comm -23 "$1/constants.txt" constants.txt | sed 's/^/Changed or removed: /' |
        grep . >>report; then
        status=1
    fi
    return "$status"
}

test_the_api_keeps_all_that_is_stored() {
    compare "$abi" "$COVEY_SOURCE/include" "$library" || fail "$(cat report)"
}

# The rest try changes on a copy of the headers, and on a stand-in that exports the same names.

# compare_after SED-SCRIPT: which changes the headers and the list of names.
compare_after() {
    if [[ ! -d today ]]; then
        mkdir today
        "$abi/describe" "$COVEY_SOURCE/include" "$library" today
    fi
    cp -r "$COVEY_SOURCE/include" .
    nm -D --defined-only --format=just-symbols "$library" | sed 's/.*/char &;/' >names.c
    sed -Ei "$1" include/covey/*.h names.c
    gcc -shared -nostdlib names.c -o names.so
    compare today include names.so
}

# breaks NAME SED-SCRIPT
breaks() {
    if compare_after "$2"; then fail "this passed: $2"; fi
    has report "$1"
}

# passes TEXT SED-SCRIPT: the text shows that the change was made.
passes() {
    compare_after "$2" || fail "$(cat report)"
    grep -qr -- "$1" include || fail "this changed nothing: $2"
}

test_a_changed_struct_fails() {
    breaks covey_letter 's/^} covey_letter;/    uint64_t more;\n&/'
    breaks covey_place 's/^typedef struct covey_place \{/&\n    double first;/'
    breaks covey_step_event 's/^} covey_step_event;/    uint64_t more;\n&/'
}

test_a_sized_struct_may_only_grow_at_its_end() {
    local grow='s/^} covey_record_options;/    uint64_t more;\n&/'
    passes 'uint64_t more;' "$grow"
    breaks covey_record_options "$grow; s/uint64_t metrics_every;/double metrics_every;/"
    breaks covey_record_options 's/uint64_t metrics_every;/uint64_t rows_every;/'
    breaks covey_record_options 's/uint64_t metrics_every;/uint64_t more, metrics_every;/'
    breaks covey_record_options 's/^} covey_record_options;/    bool in_the_padding;\n&/'
}

test_a_new_field_may_come_out_of_reserved() {
    passes 'more, reserved' 's/uint64_t reserved\[6\]/uint64_t more, reserved[5]/'
}

test_a_changed_enum_value_or_constant_fails() {
    breaks COVEY_EVENT_PATH 's/COVEY_EVENT_PATH = 3/COVEY_EVENT_PATH = 30/'
    breaks COVEY_PATH_SMOOTH 's/COVEY_PATH_SMOOTH = 4/COVEY_PATH_SMOOTH = 64/'
    breaks COVEY_WALL 's/COVEY_WALL 128/COVEY_WALL 255/'
}

test_a_changed_signature_fails() {
    breaks covey_world_step 's/(covey_world_step\(covey_world \*world,) uint32_t/\1 uint64_t/'
    breaks covey_world_hash 's/uint64_t covey_world_hash/double covey_world_hash/'
}

test_a_removed_function_fails() {
    breaks covey_world_tick '/^char covey_world_tick;/d'
}

test_a_new_function_enumerator_and_constant_pass() {
    passes covey_novelty 's/^COVEY_API uint64_t covey_world_tick.*/&\nint covey_novelty(void);/
        s/^char covey_world_tick;/&char covey_novelty;/
        s/COVEY_EVENT_PATH = 3,/& COVEY_EVENT_NOVEL = 99,/
        s/^#define COVEY_WALL .*/&\n#define COVEY_NOVELTY 1/'
}

run_and_count
