#!/usr/bin/env bash
# Tests `covey check`.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/tap.bash"

test_an_error_begins_with_its_file_line_and_column() {
    printf 'groups:\n  birds:\n    raduis: 5\n' >s.yaml
    covey 2 check s.yaml
    same "$(cat out err)" \
        "s.yaml:3:5: unknown key 'raduis' under groups.NAME; did you mean 'radius'?"
}

test_start_files_are_checked_too() {
    echo '1,2,3,fast' >>start.csv
    refused "start.csv:5:7: vy must be" check s.yaml
}

test_what_is_printed_gives_the_same_run_from_another_folder() {
    local changes=(--seed 7 --set 'groups.crows={count: 50, flocks_with: birds}' --set dt=0.1)
    local hash format
    hash=$(hash_of s.yaml "${changes[@]}")
    mkdir elsewhere
    for format in -- --json; do
        covey 0 check "${changes[@]}" "$format" s.yaml
        mv out elsewhere/filled
        same_hash "$hash" elsewhere/filled
    done
}

test_quiet_only_validates() {
    covey 0 check s.yaml --quiet
    same "$(cat out err)" ""
}

test_the_reference_has_the_keys_that_the_program_has() {
    covey 0 check --keys
    has out "| \`max_speed\` |"
    sed -n '/^<!-- covey check --keys -->$/,/^<!-- end -->$/p' "$COVEY_SOURCE/docs/reference/scenario.md" |
        sed '1d;$d' | diff - out || fail "paste 'covey check --keys' into docs/reference/scenario.md"
}

run_tests
