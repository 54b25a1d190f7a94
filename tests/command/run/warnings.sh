#!/usr/bin/env bash
# Tests where warnings go, and how their number is limited.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

readonly RESTART="at tick 2, flock was crashed by the host; supervisor restarted it"

add_events() {
    echo "events: [$1]" >>s.yaml
}

test_json_lists_no_warnings_when_there_are_none() {
    local arguments
    echo ... >m.txt
    for arguments in "run s.yaml --trace t.mcap" "replay t.mcap" "resume t.mcap --ticks 6" \
        "replay t.mcap --actor boid/0" "trace info t.mcap" "trace diff t.mcap t.mcap" \
        "trace recover t.mcap --out u.mcap" "field m.txt --goal 0,0" \
        "path m.txt --from 0,0 --to 2,0"; do
        # shellcheck disable=SC2086
        covey 0 $arguments --json
        has out ', "warnings": [], "warnings_omitted": 0}'
        same "$(cat err)" ""
    done
}

test_a_warning_of_the_library_reaches_standard_error_and_json_even_when_quiet() {
    local arguments
    add_events '{at: 2, crash: flock}'
    for arguments in "run s.yaml --trace t.mcap" "replay t.mcap" "resume t.mcap --from 1"; do
        # shellcheck disable=SC2086
        covey 0 $arguments --json --quiet
        has out "\"warnings\": [\"$RESTART\"], \"warnings_omitted\": 0}"
        same "$(cat err)" "covey: warning: $RESTART"
    done
}

# With stop_when, a page's run is made twice: first to find where it ends.
test_view_gives_a_warning_once() {
    add_events '{at: 2, crash: flock}'
    echo 'stop_when: {metric: boids, at_most: 0}' >>s.yaml
    covey 0 view s.yaml --out p.html --log
    same "$(cat err)" "covey: warning: $RESTART"
}

test_a_sweep_gives_a_warning_once_however_many_runs_have_it() {
    add_events '{at: 2, crash: flock}'
    covey 0 sweep s.yaml --seeds 20 --threads 2 --out runs.csv --json
    has out "\"warnings\": [\"$RESTART\"], \"warnings_omitted\": 0}"
    same "$(cat err)" "covey: warning: $RESTART"
    covey 0 sweep s.yaml --seeds 20 --threads 2 --out again.csv --log
    same "$(grep -cF "$RESTART" err)" 20
}

test_a_warning_of_the_command_takes_the_same_route() {
    covey 0 run s.yaml --trace t.mcap
    head -c -20 t.mcap >cut.mcap
    covey 0 replay cut.mcap --json
    has out '"warnings": ["cut.mcap is unfinished; it ends at tick 4"]'
    same "$(cat err)" "covey: warning: cut.mcap is unfinished; it ends at tick 4"
}

# Three boids are restarted in each of 500 ticks, and then the flock is.
test_many_similar_warnings_are_counted_and_hide_no_other() {
    add_events '{at: 1, crash: birds, every: 1}, {at: 500, crash: flock}'
    covey 0 run s.yaml --ticks 500 --json
    same "$(grep -c boid/ err) $(json warnings_omitted)" "10 1490"
    has err "at tick 500, flock was crashed"
    has out "at tick 500, flock was crashed"
    same "$(tail -n 1 err)" "covey: warning: 1,490 more warnings are not shown; --log prints them all"
    covey 0 run s.yaml --ticks 500 --json --log
    same "$(wc -l <err) $(json warnings_omitted)" "1501 1490"
}

test_a_dead_letter_is_no_warning_and_is_printed_only_with_log() {
    add_events '{at: 1, send: {to: boid/1, type: stop}}, {at: 3, crash: boid/1}'
    covey 0 run s.yaml
    same "$(cat err)" ""
    covey 0 run s.yaml --log --json
    has err "covey: at tick 3, 'crash' from host to boid/1 was dropped"
    has out '"warnings": []'
}

run_tests
