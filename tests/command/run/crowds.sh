#!/usr/bin/env bash
# Tests `covey run` with maps, goals, events and real time.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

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

# last_row_holds CONDITION SCENARIO [OPTION...]: checks an awk condition on the last row of metrics.
last_row_holds() {
    echo "$2" >s.yaml
    covey 0 run s.yaml --quiet --metrics m.csv "${@:3}"
    tail -n 1 m.csv | awk -F, "{ boids = \$2; arrived = \$7; exit !($1) }" ||
        fail "not $1: $(tail -n 1 m.csv)"
}

# every_boid_is CONDITION COUNT SCENARIO: checks an awk condition on each of that many trajectory
# rows.
every_boid_is() {
    echo "$3" >s.yaml
    covey 0 run s.yaml --quiet --trajectory t.csv
    same "$(awk -F, "NR > 1 { x = \$4; y = \$5; rows++; good += $1 } END { print rows, good }" t.csv)" \
        "$2 $2"
}

test_a_door_that_closes_on_a_boid_leaves_it_on_its_own_side() {
    printf 'x,y,vx,vy\n11.9,5.5,-1,0\n' >start.csv
    every_boid_is "x > 10.5" 5 '{ticks: 4, world: {size: [20, 10]}, groups: {a: {start: start.csv}},
        events: [{at: 2, block: [10, 0, 1, 10]}]}'
}

test_a_spawn_uses_ground_that_was_opened_earlier_in_its_tick() {
    every_boid_is "x >= 28 && x < 32 && y >= 8 && y < 12" 50 '{ticks: 1,
        world: {size: [60, 20], walls: [[10, 0, 40, 20]]}, groups: {a: {count: 0}},
        events: [{at: 1, open: [28, 8, 4, 4]}, {at: 1, group: a, spawn: 50, area: [10, 0, 40, 20]}]}'
}

test_boids_start_on_open_ground_however_little_there_is() {
    every_boid_is "x >= 126 && x < 130 && y >= 396" 200 '{ticks: 0, groups: {a: {count: 200}},
        world: {size: [400, 400], walls: [[0, 0, 400, 396], [0, 396, 126, 4], [130, 396, 270, 4]]}}'
    same "$(awk -F, 'NR > 1 { cells[int($4) " " int($5)] } END { for (c in cells) n++; print n }' t.csv)" 16
}

test_a_wide_boid_tries_the_next_goal_when_the_way_to_the_nearest_is_too_narrow() {
    last_row_holds "arrived == 20" '{ticks: 600,
        world: {size: [200, 40], walls: [[60, 0, 1, 20], [60, 21, 1, 19], [100, 0, 2, 34]]},
        groups: {a: {count: 20, area: [65, 10, 10, 20], clearance: 1, navigate: path,
                     goal: [[55, 20], [195, 20]]}}}'
}

test_boids_with_paths_follow_a_goal_that_keeps_moving() {
    last_row_holds "arrived == 20" '{ticks: 300, world: {size: [200, 200], walls: []},
        groups: {a: {count: 20, area: [0, 0, 20, 20], navigate: path}},
        events: [{at: 1, every: 2, group: a, goal: [100, 100]},
                 {at: 2, every: 2, group: a, goal: [101, 100]}]}'
}

test_boids_that_have_stayed_go_when_they_are_told_to_leave() {
    local scenario='{world: {size: [30, 30]}, events: [{at: 200, set: {groups.a.on_arrival: leave}}],
        groups: {a: {count: 5, goal: [15, 15], goal_radius: 5, on_arrival: stay}}}'
    last_row_holds "boids == 5 && arrived == 5" "$scenario" --ticks 199
    last_row_holds "boids == 0 && arrived == 5" "$scenario" --ticks 200
}

run_tests
