#!/usr/bin/env bash
# covey run, with maps, goals, events and real time.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/tap.bash"

# Writes town/s.yaml: ten boids that must go round a wall, on a map beside it.
write_town() {
    mkdir town
    printf '%s\n' ....#.... ....#.... ....#.... ......... ......... >town/map.txt
    printf '%s\n' 'ticks: 200' 'world: {map: map.txt, cell_size: 4}' \
        'groups: {folk: {count: 10, area: [0, 0, 12, 12], goal: [30, 6]}}' >town/s.yaml
}

test_arrivals_are_in_the_summary_the_json_and_the_metrics() {
    write_town
    covey 0 run town/s.yaml --metrics m.csv --every 200
    has out "arrived       10"
    lacks out "late frames"
    same "$(cut -d, -f1,2,7 m.csv | xargs)" "tick,boids,arrived 0,10,0 200,0,10"
    covey 0 run town/s.yaml --json --set groups.folk.navigate=path
    same "$(json arrived) $(json boids)" "10 0"
    lacks out late_frames
}

test_an_unreachable_goal_is_no_error() {
    write_town
    covey 0 run town/s.yaml --json --set 'world.walls=[[4, 3, 1, 2]]'
    same "$(json arrived) $(json boids)" "0 10"
}

test_a_map_in_another_format_or_as_walls_gives_the_same_run() {
    write_town
    local hash
    hash=$(hash_of town/s.yaml --ticks 20)
    { printf 'type octile\nheight 5\nwidth 9\nmap\n' && tr '#' @ <town/map.txt; } >town/a.map
    same_hash "$hash" town/s.yaml --ticks 20 --set world.map=a.map
    { printf 'P5 9 5 255\n' && tr -d '\n' <town/map.txt | tr '#.' '\000\377'; } >town/a.pgm
    same_hash "$hash" town/s.yaml --ticks 20 --set world.map=a.pgm
    same_hash "$hash" town/s.yaml --ticks 20 \
        --set 'world={size: [36, 20], cell_size: 4, walls: [[4, 0, 1, 3]]}'
}

test_a_fault_in_the_map_is_placed_in_the_map() {
    write_town
    echo '...' >>town/map.txt
    refused "town/map.txt:6:" run town/s.yaml
}

test_an_output_cannot_overwrite_the_map() {
    write_town
    refused "would overwrite the input town/map.txt" run town/s.yaml --metrics town/map.txt
}

test_a_trajectory_among_walls_is_a_start_file() {
    write_town
    covey 0 run town/s.yaml --set groups.folk.goal=null --set groups.folk.count=200 \
        --trajectory town/t.csv --every 200
    covey 0 run town/s.yaml --set 'groups.folk={start: t.csv}' --ticks 0 --json
    same "$(json boids)" 200
}

test_spawned_boids_have_rows_from_their_tick_on() {
    covey 0 run s.yaml --set 'events=[{at: 2, group: birds, spawn: 1, every: 2}]' --trajectory t.csv
    same "$(awk -F, 'NR > 1 && $2 > 2 { print $1 ":" $2 }' t.csv | xargs)" "2:3 3:3 4:3 4:4"
}

test_real_time_paces_a_run_and_changes_no_result_without_paths() {
    write_town
    local hash began
    hash=$(hash_of town/s.yaml --ticks 10)
    began=$(date +%s%N)
    same_hash "$hash" town/s.yaml --ticks 10 --realtime 50
    (($(date +%s%N) - began >= 200000000)) || fail "ten frames at 50 Hz took under 0.2 s"
    same "$(json realtime) $(json unanswered)" "50 0"
    awk "BEGIN { exit !(0 < $(json median_tick_seconds) &&
        $(json median_tick_seconds) <= $(json p99_tick_seconds) &&
        $(json p99_tick_seconds) <= $(json worst_tick_seconds)) }" || fail "$(cat out)"
}

test_frames_that_no_machine_could_keep_up_with_are_late() {
    covey 0 run s.yaml --set 'groups.birds={count: 20000}' --realtime 1000000
    has out "late frames   4 of 4 at 1000000 Hz"
    has out "99th percentile"
}

test_real_time_counts_the_paths_still_unanswered() {
    write_town
    covey 0 run town/s.yaml --ticks 5 --realtime 1000 --set groups.folk.navigate=path \
        --set navigation.path_delay=50
    has out "unanswered    10 path requests"
}

test_an_interrupt_ends_the_wait_for_a_frame() {
    local status=0
    timeout --preserve-status -k 20 -s INT 1 "$COVEY" run s.yaml --realtime 0.01 >out 2>err ||
        status=$?
    same "$status" 130
}

run_tests
