#!/usr/bin/env bash
# Tests the commands that question a trace: dump, --why, state, diff, export, and replaying one
# actor alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

PLUGIN=(--plugin relay.so)

# Writes r.yaml, in which the baton's leg L arrives at runner L % 4 at tick 2L + 1.
write_relay() {
    build_plugin "$COVEY_SOURCE/tests/plugins/relay.c"
    cat >r.yaml <<'END'
ticks: 30
actors:
  runner: {behaviour: relay, count: 4}
events:
  - {at: 1, send: {to: runner/0, type: go}}
END
}

# record_relay TRACE [OPTION...]
record_relay() {
    covey 0 run r.yaml "${PLUGIN[@]}" --trace "$@"
}

# Prints a key's values in the lines that the last command printed, with spaces between them.
values() {
    grep -oE "\"$1\":(\"[^\"]*\"|[^,}]*)" out | cut -d: -f2- | tr -d '"' | paste -sd ' '
}

test_a_dump_gives_what_one_boid_heard_and_said() {
    covey 0 run s.yaml --trace t.mcap
    covey 0 trace dump t.mcap --actor boid/1 --from 3 --until 3
    same "$(values type)" "move poll report think ask answer"
    same "$(sed -n 3p out)" '{"id":"3.2.3.1","tick":3,"phase":2,"round":3,"from":"boid/1","to":"flock","type":"report","outcome":"delivered","fields":{"x":100,"y":198.5,"vx":0,"vy":-0.5,"group":0,"tick":3}}'
    covey 0 trace dump t.mcap --type ask --from 0 --until 99
    same "$(wc -l <out)" 12
    covey 0 trace dump t.mcap --actor boid --type answer --limit 4 --out some.jsonl
    covey 0 trace dump t.mcap --actor flock --type answer --until 2
    same "$(head -n 4 out)" "$(cat some.jsonl)"
    same "$(values to)" "boid/0 boid/1 boid/2 boid/0 boid/1 boid/2"
}

test_a_dump_stops_quietly_when_its_reader_has_had_enough() {
    covey 0 run s.yaml --ticks 2000 --trace t.mcap
    same "$({ "$COVEY" trace dump t.mcap 2>err || true; } | head -n 1 | cut -d '"' -f 4)" 1.1.1.0
    same "$(cat err)" ""
}

test_captured_and_regenerated_messages_are_the_same_on_any_threads() {
    local scenario
    for scenario in field path; do
        covey 0 run "$COVEY_SOURCE/tests/golden/$scenario.yaml" --ticks 12 --threads 2 \
            --trace plain.mcap --snapshot-every 5
        covey 0 run "$COVEY_SOURCE/tests/golden/$scenario.yaml" --ticks 12 --threads 3 \
            --trace full.mcap --capture messages --json
        local messages
        messages=$(json messages)
        covey 0 trace dump full.mcap --out captured
        covey 0 trace dump plain.mcap --threads 1
        cmp out captured
        same "$(grep -v '"from":"clock"' out | grep -c '"outcome":"delivered"')" "$messages"
        covey 0 trace dump full.mcap --from 7 --until 9 --out captured
        covey 0 trace dump plain.mcap --from 7 --until 9 --threads 3
        cmp out captured
    done
}

test_awkward_values_and_dead_letters_are_told_even_without_the_plugin() {
    write_relay
    record_relay full.mcap --capture messages
    record_relay plain.mcap
    covey 0 trace dump plain.mcap "${PLUGIN[@]}" --out regenerated
    covey 0 trace dump full.mcap
    cmp out regenerated
    has out '"fields":{"leg":1,"spin":-1,"odd":[0.1,-0.0,"NaN","-Infinity"],"big":18446744073709551615,"starter":"runner/0","notches":{"blob":"words","digest":"'
    has out '"words":[1,7]},"cry":"go\u0000!\ufffd"}'
    has out '"to":"runner/0","type":"a \"heckle\"\u0009\ufffd","outcome":"unhandled"'
    has out '"from":"runner/3","to":"runner/99","type":"go","outcome":"dead"'
}

test_mail_that_a_link_loses_is_told_and_explained_on_any_threads() {
    build_plugin "$COVEY_SOURCE/examples/gossip/gossip.c"
    local lossy=("$COVEY_SOURCE/examples/gossip/gossip.yaml" --plugin gossip.so --ticks 14
        --set actors.node.count=700 --set 'links=[{from: node, to: node, jitter: 1, loss: 0.2}]')
    covey 0 run "${lossy[@]}" --threads 3 --trace t.mcap --capture messages
    covey 0 run "${lossy[@]}" --threads 1 --trace plain.mcap
    covey 0 trace dump plain.mcap --plugin gossip.so --threads 1 --out regenerated
    covey 0 trace dump t.mcap
    cmp out regenerated
    local rumours lost
    rumours=$(grep -c '"type":"rumour"' out) lost=$(grep -c '"outcome":"lost"' out)
    ((lost * 100 > rumours * 17 && lost * 100 < rumours * 23)) || fail "$lost of $rumours were lost"
    covey 0 trace dump t.mcap --plugin gossip.so \
        --why "$(grep '"outcome":"lost"' regenerated | tail -n 1 | cut -d '"' -f 4)"
    same "$(values type)" "rumour chat"
    same "$(values from | cut -d ' ' -f 1)" "$(values to | cut -d ' ' -f 2)"
}

test_the_reason_for_a_restart_is_text() {
    covey 0 run s.yaml --set 'events=[{at: 2, crash: boid/1}]' --trace t.mcap
    covey 0 trace dump t.mcap --type restarted
    has out '"restarted":1,"reason":"'
}

test_why_goes_back_through_the_flock_to_the_timer() {
    covey 0 run s.yaml --trace t.mcap
    covey 0 trace dump t.mcap --why 4.3.3.2
    same "$(values type)" "answer ask think"
    same "$(values to)" "boid/2 flock boid/2"
    same "$(values cause)" "4.3.2.2 4.3.1.2 repeating timer"
}

test_why_goes_back_through_delays_and_snapshots_to_the_outside() {
    write_relay
    record_relay t.mcap --snapshot-every 4
    covey 0 trace dump t.mcap "${PLUGIN[@]}" --why 25.0.1.0
    same "$(values leg)" "12 11 10 9 8 7 6 5 4 3 2 1"
    has out '"id":"1.0.1.0","tick":1,"phase":0,"round":1,"from":"host","to":"runner/0","type":"go","outcome":"delivered","fields":{},"cause":"outside"}'
    covey 0 trace dump t.mcap "${PLUGIN[@]}" --why 25.0.1.0 --limit 2
    same "$(values cause)" "23.0.1.0 21.0.1.0"
    has err "the chain goes on"
    covey 0 resume t.mcap "${PLUGIN[@]}" --from 20 --ticks 30 --trace later.mcap
    covey 0 trace dump later.mcap "${PLUGIN[@]}" --why 23.0.1.0
    same "$(values cause)" "21.0.1.0 start"
}

test_the_tick_that_failed_has_its_messages_and_fails_alone_too() {
    write_relay
    export RELAY_DROP=1
    covey 1 run r.yaml "${PLUGIN[@]}" --trace plain.mcap
    covey 1 run r.yaml "${PLUGIN[@]}" --trace full.mcap --capture messages
    covey 0 trace dump plain.mcap "${PLUGIN[@]}" --from 5 --out regenerated
    covey 0 trace dump full.mcap --from 5
    cmp out regenerated
    same "$(values to)" "runner/2"
    covey 1 replay plain.mcap "${PLUGIN[@]}" --actor runner/2
    has err "at tick 5, runner/2 failed: it dropped the baton"
    unset RELAY_DROP
    record_relay whole.mcap
    covey 1 trace diff whole.mcap full.mcap "${PLUGIN[@]}"
    has out "first differ at tick 5"
    has out "full.mcap failed: at tick 5, runner/2 failed: it dropped the baton"
}

test_state_gives_an_actors_fields_and_what_the_flock_believes() {
    covey 0 run s.yaml --set flock.poll_every=2 --trace t.mcap --trajectory t.csv
    covey 0 trace state t.mcap --actor boid/0 --tick 2
    has out '{"tick":2,"actor":"boid/0","status":"alive","state":{"x":12,"y":20,"vx":1,"vy":0,'
    has out '"annex":{"tag":0,'
    covey 0 trace dump t.mcap --actor boid/0 --type report
    local report
    report=$(sed -n '$s/.*"fields":\(.*\)}$/\1/p' out)
    covey 0 trace state t.mcap --actor boid/0
    has out "\"ledgers\":{\"flock\":$report}"
    covey 0 trace state t.mcap --actor flock
    has out "\"ledger\":{\"boid/0\":$report,\"boid/1\":"
    covey 0 trace state t.mcap --actor boid --tick 0
    same "$(values actor)" "boid/0 boid/1 boid/2"
    covey 0 trace state t.mcap --actor boid/3
    same "$(values status)" unborn
}

test_diff_names_the_tick_the_setting_the_message_and_the_field() {
    covey 0 run s.yaml --trace a.mcap
    covey 0 run s.yaml --trace longer.mcap --ticks 6 --threads 2 --capture messages
    covey 0 trace diff a.mcap longer.mcap
    same "$(cat out)" $'a.mcap and longer.mcap agree from tick 0 to 4\n  longer.mcap goes on to tick 6'
    covey 0 run s.yaml --trace b.mcap --set dt=2
    covey 1 trace diff a.mcap b.mcap
    has out "a.mcap and b.mcap first differ at tick 1"
    has out '--set dt is absent in a.mcap, and "2" in b.mcap'
    has out "message 1.2.3.0 (report from boid/0 to flock) has x = 11 in a.mcap, and 12 in b.mcap"
    has out "the state of boid/0 has x = 11 in a.mcap, and 12 in b.mcap; 5 other records differ too"
    covey 1 trace diff a.mcap b.mcap --quiet
    same "$(cat out)" ""

    sed -i 's/^100,200/100,201/' start.csv
    covey 0 run s.yaml --trace c.mcap
    covey 1 trace diff a.mcap c.mcap --json
    has out '{"same":false,"tick":0,'
    has out '{"what":"line 3 of start.csv","a":"100,200,0,-0.5","b":"100,201,0,-0.5"}'
    has out '"actor":"boid/1","place":"the state of boid/1","field":"y","a":200,"b":201'
}

test_a_name_in_a_trace_cannot_steer_the_terminal() {
    local name=$'\e[2J.yaml'
    cp s.yaml "$name"
    covey 0 run "$name" --trace a.mcap
    echo "# a remark" >>"$name"
    covey 0 run "$name" --trace b.mcap
    covey 0 trace diff a.mcap b.mcap
    has out " of ?[2J.yaml is "
    covey 0 trace info b.mcap
    has out "?[2J.yaml"
}

test_diff_names_an_input_or_an_actor_that_only_one_run_has() {
    write_relay
    record_relay a.mcap
    record_relay b.mcap --set 'events.1={at: 8, send: {to: runner/1, type: go}}'
    covey 1 trace diff a.mcap b.mcap "${PLUGIN[@]}"
    has out 'at tick 8, message 8.0.1.0 is "absent" in a.mcap, and "go from host to runner/1" in b.mcap'
    record_relay c.mcap --set actors.runner.count=5
    covey 1 trace diff a.mcap c.mcap "${PLUGIN[@]}"
    has out 'the state of runner/4 is "absent" in a.mcap, and "present" in c.mcap'
}

test_a_replay_that_differs_names_the_actor_and_field_as_nearly_as_it_can() {
    write_relay
    record_relay full.mcap --capture messages
    record_relay sparse.mcap --snapshot-every 6
    record_relay bare.mcap
    RELAY_SLIP=1 record_relay slipped.mcap --snapshot-every 6
    covey 1 trace diff sparse.mcap slipped.mcap "${PLUGIN[@]}"
    has out "at tick 6, the state of runner/2 has spin = -3 in sparse.mcap, and 99 in slipped.mcap"
    export RELAY_SLIP=1
    covey 1 replay full.mcap "${PLUGIN[@]}"
    has err "the replay differs at tick 5"
    has err "at tick 7, message 7.0.1.0 (baton from runner/2 to runner/3) has spin = -3 in the trace, and 99 in the replay"
    covey 1 replay sparse.mcap "${PLUGIN[@]}"
    has err "at tick 6, the state of runner/2 has spin = -3 in the trace, and 99 in the replay"
    covey 1 replay bare.mcap "${PLUGIN[@]}"
    has err "record it again with --capture messages"
    covey 1 trace dump bare.mcap "${PLUGIN[@]}"
    has err "the replay differs at tick 5"
}

# Records a.mcap with old.so, and b.mcap with relay.so, in which a runner counts each leg twice. The
# first leg ends at runner/1 in tick 3, and by tick 30 runner/0 has had legs 4, 8 and 12.
record_two_builds() {
    write_relay
    record_relay a.mcap
    mv relay.so old.so
    sed 's/self->legs++/self->legs += 2/' "$COVEY_SOURCE/tests/plugins/relay.c" >relay.c
    build_plugin relay.c
    record_relay b.mcap
}

test_diff_names_a_changed_plugin_and_the_field_at_the_last_tick() {
    record_two_builds
    covey 1 trace diff a.mcap b.mcap "${PLUGIN[@]}"
    has out "first differ at tick 3"
    has out "the digest of the plugin relay.so is"
    has out "at tick 30, the state of runner/0 has legs = 3 in a.mcap, and 6 in b.mcap"
    has out "a.mcap does not replay here: the replay differs at tick 3"
    lacks out "timer"
    covey 1 trace diff a.mcap b.mcap --json
    has out '"replay_errors":["r.yaml:3:23: nothing offers the behaviour'
}

test_diff_runs_each_trace_with_its_own_build_of_a_plugin() {
    record_two_builds
    covey 1 trace diff a.mcap b.mcap --plugin relay.so --plugin old.so
    has out "at tick 3, the state of runner/1 has legs = 1 in a.mcap, and 2 in b.mcap"
    lacks out "does not replay"
    same "$(cat err)" ""
}

test_whatever_runs_a_trace_again_says_when_its_plugin_has_changed() {
    local changed="warning: the plugin relay.so has changed since a.mcap was recorded"
    record_two_builds
    covey 1 replay a.mcap "${PLUGIN[@]}"
    has err "$changed"
    has err "at tick 30, the state of runner/0 has legs = 3 in the trace, and 6 in the replay"
    covey 0 resume a.mcap "${PLUGIN[@]}" --ticks 40
    has err "$changed"
    covey 1 trace dump a.mcap "${PLUGIN[@]}"
    has err "$changed"
    covey 0 replay a.mcap --plugin old.so
    lacks err "has changed"
    covey 0 trace info a.mcap --json
    has out '"plugins":[{"name":"relay.so","digest":"'
}

test_one_actor_runs_alone_in_the_process_that_was_started() {
    write_relay
    record_relay t.mcap --snapshot-every 4
    RELAY_ROLL_CALL=1 "$COVEY" replay t.mcap "${PLUGIN[@]}" --actor runner/3 --json >out 2>err &
    local process=$!
    wait "$process"
    same "$(json received) $(json sent) $(json first_tick) $(json ticks)" "3 5 7 23"
    same "$(grep "^$process " err | cut -d ' ' -f 2 | paste -sd ' ')" "3 3 3"
    covey 0 replay t.mcap "${PLUGIN[@]}" --actor runner/3 --from 15 --until 22
    has out "runner/3 ran alone from tick 15 to 15: it received 1 and sent 1"

    export RELAY_GOSSIP=1
    record_relay t.mcap
    covey 1 replay t.mcap "${PLUGIN[@]}" --actor runner/2
    has err 'at tick 5, in the whole run runner/2 delayed "baton" to runner/3 (after 2, phase 0, every 0) with spin = 2, but alone it'
}

test_each_built_in_actor_does_the_same_alone() {
    local actor
    covey 0 run "$COVEY_SOURCE/tests/golden/path.yaml" --ticks 20 --trace path.mcap
    covey 0 run "$COVEY_SOURCE/tests/golden/field.yaml" --ticks 12 --trace field.mcap \
        --set 'events=[{at: 4, crash: flock}, {at: 5, block: [1, 1, 1, 1]}, {at: 6, crash: flood},
                       {at: 7, crash: boid/3}]'
    for actor in boid/3 navigator/0; do
        covey 0 replay path.mcap --actor "$actor" --from 2
    done
    for actor in boid/3 flock flood map/0; do
        covey 0 replay field.mcap --actor "$actor" --threads 3
    done
    refused "paths is a pool" replay path.mcap --actor paths
}

test_an_export_has_an_arrow_from_each_send_to_its_receipt() {
    covey 0 run s.yaml --trace t.mcap
    covey 0 trace export t.mcap --actor boid/1 --from 2 --until 2
    same "$(head -n 1 out)$(tail -n 1 out)" '{"traceEvents":[]}'
    # Each end of an arrow belongs to the slice of its thread that it lies within.
    awk -F '[:,]' '
        { sub(/^,/, "") }
        /"thread_name"/ { gsub(/["}]/, "", $11); thread[$6] = $11 }
        /"ph":"X"/ { n++; tid[n] = $6; start[n] = $8; end[n] = $8 + $10; name[n] = $14 }
        /"ph":"[sf]"/ { m++; at[m] = $8; on[m] = $6 }
        END { for (i = 1; i <= m; i++) for (j = 1; j <= n; j++)
                  if (on[i] == tid[j] && at[i] > start[j] && at[i] < end[j])
                      printf "%s %s%s", thread[on[i]], name[j], i % 2 ? " > " : "\n" }' out >arrows
    same "$(tr -d '"' <arrows)" "flock sends poll > boid/1 poll
boid/1 poll > flock report
boid/1 think > flock ask
flock ask > boid/1 answer"
    covey 0 trace export t.mcap --type move --limit 5
    same "$(grep -c '"ph":"X"' out)" 5
    has err "stopped in tick 2, after 5 messages"
}

test_a_wrong_question_is_refused_and_harms_no_file() {
    covey 0 run s.yaml --trace t.mcap
    covey 0 run s.yaml --trace full.mcap --capture messages
    echo kept >kept
    local trace
    for trace in t.mcap full.mcap; do
        refused "nothing is called 'bird/1'; there are boid/N" trace dump "$trace" --actor bird/1 --out kept
        refused "no message type is called 'anser'" trace dump "$trace" --type anser --out kept
        refused "has no tick 5; it holds ticks 0 to 4" trace dump "$trace" --from 5
    done
    same "$(cat kept)" kept
    refused "--from 3 is after --until 2" trace export t.mcap --from 3 --until 2
    refused "t.mcap" trace dump t.mcap --out t.mcap
    refused "as in --why 40.3.3.17, not '3.3.3'" trace dump t.mcap --why 3.3.3
    refused "t.mcap has no message 3.3.3.3" trace dump t.mcap --why 3.3.3.3
    refused "t.mcap has no message 9.3.3.0" trace dump t.mcap --why 9.3.3.0
    refused "leave out" trace dump t.mcap --why 3.3.3.0 --actor flock
    refused "needs an actor" trace state t.mcap
    refused "has no tick 9" trace state t.mcap --actor boid/0 --tick 9
    refused "needs two traces" trace diff t.mcap
    refused "not an MCAP file" trace diff t.mcap s.yaml
    refused "boid/7 has no mail from tick 1 to 4" replay t.mcap --actor boid/7
    refused "give its number, as in boid/0" replay t.mcap --actor boid
    refused "leave out --trajectory" replay t.mcap --actor boid/1 --trajectory t.csv
    covey 1 trace dump full.mcap --out /dev/full
    has err "No space left"
}

run_tests
