#!/usr/bin/env bash
# Tests crashes, --log and --stats.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

add_events() {
    echo "events: [$1]" >>s.yaml
}

test_restarts_are_counted_and_logged() {
    add_events '{at: 1, crash: flock, every: 2}, {at: 2, crash: birds}'
    covey 0 run s.yaml --json
    same "$(json restarts)" 5
    covey 0 run s.yaml --log
    has out "restarts      5"
    has err "covey: warning: at tick 2, boid/1 was crashed by the host; supervisor restarted it"
    same "$(wc -l <err)" 5
}

test_a_run_with_crashes_replays_and_resumes_with_its_restarts() {
    local hash
    add_events '{at: 2, crash: flock}, {at: 4, crash: boid/2}'
    hash=$(hash_of s.yaml --set flock.poll_every=3 --trace t.mcap)
    covey 0 replay t.mcap --json --threads 3
    same "$(json hash) $(json restarts)" "$hash 2"
    covey 0 resume t.mcap --from 3 --ticks 4 --json
    same "$(json hash) $(json restarts)" "$hash 2"
}

test_passing_the_limit_fails_the_run_with_the_chain_and_the_statistics() {
    add_events '{at: 1, crash: boid/0, every: 1}'
    covey 1 run s.yaml --set supervision.max_restarts=2 --stats
    has err "at tick 3, boid/0 was crashed by the host; so supervisor gave up"
    has err "By behaviour"
    same "$(cat out)" ""
}

# In each of 4 ticks, each of 3 boids hears a poll and a 32-byte answer, and has two timers.
test_the_statistics_are_those_worked_out_on_paper() {
    local hash
    hash=$(hash_of s.yaml)
    lacks out stats
    same_hash "$hash" s.yaml --stats
    has out '{"name":"boid","actors":3,"messages":24,"bytes":384,"timers":24,"sent":24,"restarts":0,'
    has out '{"name":"report","messages":12,"bytes":384,"timers":0}'
    has out '"busiest":[{"actor":"boid/0","received":8,"sent":8},'
    has out '"dead_letters":[]'
}

test_the_tables_name_dead_letters_and_come_alone_when_quiet() {
    add_events '{at: 1, send: {to: boid/1, type: stop}}, {at: 3, crash: boid/1, every: 1}'
    covey 0 run s.yaml --stats --quiet
    lacks out hash
    has out "  type   count  first_tick  first_from  first_to  why"
    has out "  crash      2           3  host        boid/1    the receiver was not alive"
}

run_tests
