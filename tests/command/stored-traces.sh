#!/usr/bin/env bash
# The traces of every format so far still replay. tests/traces/make says how they were made.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/tap.bash"

test_each_stored_trace_ends_as_its_run_did() {
    local folder name status ticks hash count=0
    for folder in "$COVEY_SOURCE"/tests/traces/*/; do
        while read -r name status ticks hash; do
            covey "$status" replay "$folder/$name"
            ((status == 0)) || has err "failed in the same way"
            covey 0 replay "$folder/$name" --from $((ticks - 1)) --until "$ticks" --json
            same "$name $(json ticks) $(json hash)" "$name $ticks $hash"
            count=$((count + 1))
        done <"$folder/expected"
    done
    same "$count" "$(find "$COVEY_SOURCE/tests/traces" -name '*.mcap' | wc -l)"
    ((count > 0))
}

test_the_messages_of_a_stored_trace_can_still_be_read() {
    local folder
    for folder in "$COVEY_SOURCE"/tests/traces/*/; do
        covey 0 trace dump "$folder/crowd.mcap" --until 10
        mv out regenerated
        covey 0 trace dump "$folder/captured.mcap"
        has out '"report"'
        cmp out regenerated
    done
}

run_tests
