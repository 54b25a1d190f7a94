#!/usr/bin/env bash
# Tests what a run prints, and what decides its result.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

readonly FLOCK='{ticks: 10, world: {size: [300, 300]}, groups: {a: {count: 3000}}}'

test_json_is_one_object_with_the_documented_keys() {
    covey 0 run s.yaml --json --threads 2
    local number='[0-9]+(\.[0-9]+)?'
    local pair="\"[a-z]+\": ($number|\"[a-z0-9]+\")"
    grep -qxE "\{($pair, )+\"warnings\": \[\], \"warnings_omitted\": 0\}" out
    same "$(wc -l <out)" 1
    same "$(json ticks) $(json boids) $(json threads) $(json arrived) $(json restarts)" "4 3 2 0 0"
    # Each of 3 boids has a poll, a report, an ask and an answer in each of 4 ticks.
    same "$(json messages)" 48
    # The headings add up to (2, -1), and the root of 5 over 3 is 0.745356.
    [[ $(json polarisation) == 0.7453559924999* ]]
    [[ $(json seconds) =~ ^$number$ && $(json kernel) =~ ^(scalar|avx2|avx512)$ ]]
    same "$(cat err)" ""
}

test_the_summary_gives_the_size_and_the_hash() {
    local hash
    hash=$(hash_of s.yaml --ticks 1000)
    covey 0 run s.yaml --ticks 1000 --threads 1
    has out "3 boids, 1,000 ticks in "
    has out "on 1 thread "
    has out "$hash"
    same "$(cat err)" ""
}

test_quiet_prints_nothing_unless_json_is_asked_for() {
    covey 0 run s.yaml --quiet
    same "$(cat out err)" ""
    covey 0 run s.yaml -q --json
    same "$(json ticks)" 4
}

test_the_hash_is_the_same_on_any_number_of_threads() {
    echo "$FLOCK" >s.yaml
    local hash threads
    hash=$(hash_of s.yaml --threads 1)
    for threads in 2 3 8; do
        same_hash "$hash" s.yaml --threads "$threads"
        same "$(json threads)" "$threads"
    done
}

test_adding_outputs_changes_no_hash_and_threads_change_no_output() {
    echo "$FLOCK" >s.yaml
    local hash
    hash=$(hash_of s.yaml)
    same_hash "$hash" s.yaml --threads 1 --trajectory t1.csv --metrics m1.csv --every 3
    same_hash "$hash" s.yaml --threads 3 --trajectory t3.csv --metrics m3.csv --every 3
    cmp t1.csv t3.csv
    cmp m1.csv m3.csv
}

test_the_environment_forces_a_kernel_and_the_hash_stays() {
    echo "$FLOCK" >s.yaml
    local hash
    hash=$(hash_of s.yaml)
    COVEY_SIMD=scalar same_hash "$hash" s.yaml
    same "$(json kernel)" scalar
}

test_three_seeds_are_three_runs_and_each_repeats() {
    echo 'groups: {a: {count: 20}}' >s.yaml
    local seed
    for seed in 1 2 3 1 2 3; do
        hash_of s.yaml --seed "$seed" --ticks 3
    done >hashes
    same "$(sort -u hashes | wc -l)" 3
    same "$(head -n 3 hashes)" "$(tail -n 3 hashes)"
}

test_a_scenario_can_come_from_standard_input() {
    local hash
    hash=$(hash_of s.yaml)
    same_hash "$hash" - <s.yaml
    { printf '#%0200000d\n' 0 && cat s.yaml; } | same_hash "$hash" -
    echo 'sede: 1' | refused "<stdin>:1:1: unknown key 'sede'" run -
}

test_a_run_of_no_ticks_writes_the_start() {
    covey 0 run s.yaml --ticks 0 --json --trajectory t.csv
    same "$(json ticks) $(json messages) $(wc -l <t.csv)" "0 0 4"
}

test_a_run_that_fails_is_status_1_and_keeps_its_rows() {
    echo 'world: {size: [1, 1], edges: open}' >s.yaml
    echo 'groups: {a: {start: start.csv, max_speed: 8000}}' >>s.yaml
    printf 'x,y,vx,vy\n0,0,8000,0\n' >start.csv
    covey 1 run s.yaml --json --trajectory t.csv
    has err "boid/0"
    same "$(cat out)" ""
    # This world ends at 2^20, which is 131.07 ticks away.
    same "$(tail -n 1 t.csv)" "131,0,a,1048000,0,8000,0"
}

test_boids_that_keep_a_speed_leave_a_point_on_which_they_rest() {
    local model
    { echo x,y,vx,vy && for _ in {1..20}; do echo 50,50,0,0; done; } >start.csv
    for model in vicsek couzin; do
        covey 0 run s.yaml --set "groups.birds={start: start.csv, model: $model, speed: 2}" \
            --ticks 1 --metrics m.csv --trajectory t.csv
        near "$(final m.csv mean_speed)" 2 1e-6
        same "$(column t.csv vx | tail -n 20 | sort -u | wc -l)" 20
        near "$(final m.csv polarisation)" 0 0.5
    done
}

run_tests
