#!/usr/bin/env bash
# Tests interrupts and the progress bar.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

interrupt_with() {
    echo 'groups: {a: {count: 200}}' >s.yaml
    start_endless_run --json --threads 2 --trajectory t.csv --metrics m.csv
    eventually grep -qs '^2,' m.csv
    kill "-$1" "$child"
    expect_interrupted

    # The interrupted run must have left the same outputs as a run that ends at that tick.
    local ticks hash
    ticks=$(json ticks)
    hash=$(json hash)
    has err "interrupted at tick $ticks of 1000000000000000"
    same_hash "$hash" s.yaml --ticks "$ticks" --trajectory whole-t.csv --metrics whole-m.csv
    cmp t.csv whole-t.csv
    cmp m.csv whole-m.csv
}

test_an_interrupt_is_status_130_with_whole_outputs() {
    interrupt_with INT
}

test_a_request_to_terminate_is_an_interrupt() {
    interrupt_with TERM
}

test_an_interrupt_while_the_scenario_is_being_read_touches_no_output() {
    rm s.yaml
    mkfifo s.yaml
    start_endless_run --metrics m.csv
    # Opening the pipe returns once the command has opened it too.
    exec 3>s.yaml
    kill -INT "$child"
    exec 3>&-
    expect_interrupted
    [[ ! -e m.csv ]]
}

is_gone_after_an_interrupt() {
    ! kill -INT "$child" 2>/dev/null
}

test_interrupting_again_ends_a_run_whose_reader_has_stopped() {
    echo 'groups: {a: {count: 5000}}' >s.yaml
    mkfifo pipe
    start_endless_run --trajectory pipe
    exec 3<pipe
    read -r -u 3
    eventually is_gone_after_an_interrupt
    expect_interrupted
}

need_terminal() {
    [[ $(script --version 2>&1) == *util-linux* ]] || missing_tool "util-linux script"
}

# on_terminal ARGUMENTS: runs the command on a terminal, and leaves what that showed in `screen`.
on_terminal() {
    SHELL=$BASH script --quiet --return --command "exec \"\$COVEY\" $1" /dev/null >screen
}

test_queries_get_a_progress_bar_unless_they_are_quiet() {
    need_terminal
    echo ... >m.txt
    printf 'version 1\n0 m.txt 3 1 0 0 2 0 2\n0 m.txt 3 1 0 0 1 0 1\n' >q.scen
    on_terminal "path --queries q.scen"
    has screen "]   0%  query 0 of 2"
    grep -qE $'\r +\r2 queries with 0 mismatches' screen
    on_terminal "path --queries q.scen --quiet"
    [[ ! -s screen ]]
}

test_a_terminal_gets_a_progress_bar_that_is_wiped_before_the_summary() {
    need_terminal
    on_terminal "run s.yaml"
    has screen "]   0%  tick 0 of 4"
    grep -qE $'\r +\r3 boids' screen
}

test_there_is_no_bar_when_quiet_or_redirected_or_among_rows() {
    need_terminal
    local arguments
    for arguments in "--quiet --json" "2>&1 | cat" "--metrics -"; do
        on_terminal "run s.yaml $arguments"
        has screen boids
        lacks screen %
    done
}

test_the_bar_moves_until_control_c_is_typed() {
    need_terminal
    local status=0
    {
        eventually grep -qsE 'tick [1-9]' screen
        printf '\003'
        eventually grep -q interrupted screen
    } | on_terminal "run s.yaml --ticks 1e15" || status=$?
    same "$status" 130
    has screen "interrupted at tick"
}

run_tests
