#!/usr/bin/env bash
# Tests `covey field`.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

# write_open_map WIDTH HEIGHT
write_open_map() {
    printf 'P5 %d %d 126\n' "$1" "$2" >m.pgm
    head -c $(($1 * $2)) /dev/zero | tr '\0' '~' >>m.pgm
}

totals() {
    echo "$(json reached) $(json max) $(json sum)"
}

test_each_reached_cell_has_a_row_and_a_goal_leads_to_itself() {
    printf '.3.#.\n.#.#.\n' >m.txt
    covey 0 field m.txt --goal 0,0 --json --out f.csv
    same "$(totals)" "5 5 12"
    same "$(cat f.csv)" "$(printf '%s\n' x,y,distance,next_x,next_y 0,0,0,0,0 1,0,2,0,0 2,0,4,1,0 \
        0,1,1,0,0 2,1,5,2,0)"
    (($(json visits) > 0))
    json seconds | grep -qxE '[0-9]+\.[0-9]+'
}

test_the_nearest_goal_counts() {
    echo ....... >m.txt
    covey 0 field m.txt --goal 0,0 --goal 6,0 --goal 6,0 --json
    same "$(totals)" "7 3 9"
}

test_there_are_eight_neighbours_unless_four_are_asked_for() {
    write_open_map 3 3
    covey 0 field m.pgm --goal 1,1 --neighbours 4 --json
    same "$(totals)" "9 2 12"
    covey 0 field m.pgm --goal 1,1 --json
    has out '"max": 1.41421'
}

test_clearance_keeps_away_from_the_edges() {
    write_open_map 5 3
    covey 0 field m.pgm --goal 1,1 --clearance 1 --json
    same "$(totals)" "3 2 3"
    covey 0 field m.pgm --goal 0,0 --clearance 1
    has out "0 cells reached"
    has out "no goal has that much clearance"
    covey 0 field m.pgm --goal 1,1 --goal 0,0 --clearance 1 --json
    has out "--goal 0,0 is too near a wall or an edge"
    lacks out "--goal 1,1"
}

test_a_large_field_is_the_same_on_any_threads() {
    write_open_map 300 300
    local threads
    for threads in 1 3; do
        covey 0 field m.pgm --goal 0,0 --neighbours 4 --threads "$threads" --json --out "$threads.csv"
        same "$(json threads) $(totals)" "$threads 90000 598 26910000"
    done
    cmp 1.csv 3.csv
}

test_a_table_has_standard_output_to_itself() {
    echo . >m.txt
    covey 0 field m.txt --goal 0,0 --out -
    same "$(cat out)" $'x,y,distance,next_x,next_y\n0,0,0,0,0'
    has err "1 cell reached"
    refused "would both write to standard output" field m.txt --goal 0,0 --out - --json
}

test_bad_input_leaves_the_files_alone() {
    echo .# >m.txt
    echo kept >f.csv
    refused "--goal 1,0 is in a wall of m.txt" field m.txt --goal 0,0 --goal 1,0 --out f.csv
    refused "--goal 0,1 is outside m.txt" field m.txt --goal 0,1 --out f.csv
    refused "field needs a goal" field m.txt --out f.csv
    refused "each X,Y needs its own --goal" field m.txt --goal 0,0 1,0
    refused "would overwrite the input m.txt" field m.txt --goal 0,0 --out ./m.txt
    refused "--out writes CSV" field m.txt --goal 0,0 --out f.svg
    same "$(cat f.csv m.txt)" $'kept\n.#'
}

test_an_output_that_cannot_be_written_is_status_1() {
    echo . >m.txt
    covey 1 field m.txt --goal 0,0 --out absent/f.csv
    has err "cannot write --out to absent/f.csv"
    [[ -w /dev/full ]] || skip "there is no /dev/full"
    covey 1 field m.txt --goal 0,0 --out /dev/full
}

test_an_interrupt_leaves_whole_rows() {
    write_open_map 300 300
    mkfifo pipe
    "$COVEY" field m.pgm --goal 0,0 --out pipe 2>err &
    local child=$! status=0
    # The table is far larger than the pipe holds, so the command cannot have finished.
    exec 3<pipe
    read -r -u 3
    kill -INT "$child"
    cat <&3 >f.csv
    wait "$child" || status=$?
    same "$status" 130
    has err "interrupted after writing"
    tail -n 1 f.csv | grep -qxE '299,[0-9]+,[0-9.]+,[0-9]+,[0-9]+'
}

run_tests
