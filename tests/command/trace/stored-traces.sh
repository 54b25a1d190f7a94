#!/usr/bin/env bash
# Tests that the traces of every format so far still replay. tests/traces/make says how they were
# made.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

test_each_stored_trace_ends_as_its_run_did() {
    local folder name status ticks hash count=0 plugins=(--plugin ./relay.so --plugin ./scout.so)
    build_plugin "$COVEY_SOURCE/tests/plugins/relay.c"
    build_plugin "$COVEY_SOURCE/tests/plugins/scout.c"
    for folder in "$COVEY_SOURCE"/tests/traces/*/; do
        while read -r name status ticks hash; do
            covey "$status" replay "$folder/$name" "${plugins[@]}"
            ((status == 0)) || has err "failed in the same way"
            ((ticks < 30)) || covey 0 replay "$folder/$name" --from 17 "${plugins[@]}"
            covey 0 replay "$folder/$name" --from $((ticks - 1)) --until "$ticks" --json \
                "${plugins[@]}"
            same "$name $(json ticks) $(json hash)" "$name $ticks $hash"
            count=$((count + 1))
        done <"$folder/expected"
    done
    same "$count" "$(find "$COVEY_SOURCE/tests/traces" -name '*.mcap' | wc -l)"
    ((count > 0))
}

# Version 0.1.0 recorded these, with files that are now refused or read differently.
test_a_trace_with_files_that_were_misread_can_be_resumed_and_that_run_replayed() {
    local name hash
    for name in pgm png starts utf16; do
        covey 0 resume "$COVEY_SOURCE/tests/traces/1-inputs/$name.mcap" --ticks 15 \
            --trace "$name.mcap" --json
        hash=$(json hash)
        covey 0 replay "$name.mcap" --json
        same "$(json ticks) $(json hash)" "15 $hash"
    done
}

# Version 0.1.0 recorded this one. Its goal is in a wall, so nobody arrived.
test_a_resumed_format_1_trace_goes_on_under_the_corrected_rules() {
    covey 0 resume "$COVEY_SOURCE/tests/traces/1-models/goal-in-wall.mcap" --ticks 200 --json \
        --trace t.mcap
    same "$(json arrived)" 6
    covey 0 replay t.mcap --json
    same "$(json arrived)" 6
}

test_the_stored_scenarios_have_every_key() {
    local key count=0
    covey 0 check --keys
    # shellcheck disable=SC2016 # these are Markdown's quotes
    while read -r key; do
        grep -qE "(^|[ {])$key:" "$COVEY_SOURCE"/tests/traces/*/*.yaml ||
            fail "no stored trace has '$key'; add one with tests/traces/make"
        count=$((count + 1))
    done < <(sed -n 's/^| `\([a-z_]*\)`.*/\1/p' out)
    ((count > 80))
}

test_the_messages_of_a_stored_trace_can_still_be_read() {
    local folder
    for folder in "$COVEY_SOURCE"/tests/traces/*[0-9]/; do
        covey 0 trace dump "$folder/crowd.mcap" --until 10
        mv out regenerated
        covey 0 trace dump "$folder/captured.mcap"
        has out '"report"'
        cmp out regenerated
    done
}

run_tests
