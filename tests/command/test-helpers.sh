#!/usr/bin/env bash
# Tests the helpers in tap.bash, which must not let a test pass by accident.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # the inner shell expands the quoted tests
source "$(dirname "$0")/tap.bash"

# expect VERDICT BODY: runs a test with that body, beside a table and a JSON object. It relies on no
# helper itself.
expect() {
    local tap
    tap=$(bash -c 'source "$COVEY_SOURCE/tests/command/tap.bash"
        test_it() {
            printf "a,b\n1,2\n" >table
            echo "{\"ticks\": 4, \"name\": \"\"}" >out
            '"$2"'
        }
        run_tests' || true)
    [[ $tap == "$1 1 - it"* ]] || { echo "'$2' gave: $tap" && return 1; }
}
export COVEY_SOURCE

test_lacks_needs_a_file_that_is_without_the_text() {
    expect ok 'lacks table c'
    expect 'not ok' 'lacks table a,b'
    expect 'not ok' 'lacks missing c'
    expect 'not ok' 'lacks . c'
}

test_has_needs_a_file_with_the_text() {
    expect ok 'has table a,b'
    expect 'not ok' 'has table c'
    expect 'not ok' 'has missing ""'
}

test_same_compares_text_and_not_patterns() {
    expect ok 'same "$(json ticks)" 4'
    expect 'not ok' 'same "$(json ticks)" 5'
    expect 'not ok' 'same 4 "*"'
}

test_a_missing_key_is_not_the_same_as_anything() {
    expect ok 'same "$(json name)" ""'
    expect 'not ok' 'same "$(json hash)" "$(json seed)"'
    expect 'not ok' 'same "$(json hash)" ""'
}

test_a_missing_file_or_column_is_not_the_same_as_anything() {
    expect ok 'same "$(final table b)" 2'
    expect 'not ok' 'same "$(column table c)" "$(column table d)"'
    expect 'not ok' 'same "$(final missing a)" ""'
    expect 'not ok' 'same "$(cat missing)" ""'
}

test_a_run_that_fails_within_a_substitution_fails_the_test() {
    expect 'not ok' 'same "$(hash_of missing.yaml)" "$(hash_of missing.yaml)"'
}

test_a_missing_tool_fails_a_test_where_tools_are_required() {
    COVEY_REQUIRE_TOOLS='' expect ok 'missing_tool spanner; false'
    COVEY_REQUIRE_TOOLS=1 expect 'not ok' 'missing_tool spanner'
}

run_tests
