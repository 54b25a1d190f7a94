#!/usr/bin/env bash
# Tests `covey path` with a single path.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

# ask ROWS OPTION...: searches the map whose rows are separated by slashes.
ask() {
    tr / '\n' <<<"$1" >m.txt
    covey 0 path m.txt --json "${@:2}"
}

# answer FOUND LENGTH [PATH]
answer() {
    same "$(json found) $(json length)" "$1 $2"
    (($# < 3)) || has out "\"path\": [$3],"
}

test_a_partial_path_ends_at_the_cheapest_of_the_nearest_cells() {
    ask ...# --from 0,0 --to 3,0 --partial
    answer false 2 "[0, 0], [1, 0], [2, 0]"
    ask ..#./.... --from 0,0 --to 2,0 --partial
    answer false 1 "[0, 0], [1, 0]"
}

test_a_step_costs_the_mean_of_its_cells() {
    ask .2..../...... --from 0,0 --to 5,0 --neighbours 4
    answer true 6
    ask .9./... --from 0,0 --to 2,0 --neighbours 4
    answer true 4 "[0, 0], [0, 1], [1, 1], [2, 1], [2, 0]"
}

test_no_corner_is_cut() {
    local neighbours
    for neighbours in 4 8; do
        ask .#/.. --from 0,0 --to 1,1 --neighbours "$neighbours"
        answer true 2 "[0, 0], [0, 1], [1, 1]"
    done
    ask ../.. --from 0,0 --to 1,1
    has out '"length": 1.41421'
}

test_no_path_is_an_answer() {
    ask .#/#. --from 0,0 --to 1,1
    answer false -1 ""
    ask .# --from 0,0 --to 1,0
    answer false -1 ""
    covey 0 path m.txt --from 0,0 --to 1,0
    has out "no path"
}

test_a_smoothed_path_touches_no_wall() {
    ask .#./... --from 0,0 --to 2,1 --smooth
    answer true 3 "[0, 0], [0, 1], [2, 1]"
}

test_a_path_is_as_long_both_ways_and_nothing_to_where_it_starts() {
    ask ..... --from 0,0 --to 4,0
    answer true 4
    ask ..... --from 4,0 --to 0,0 --threads 2
    answer true 4
    ask ..... --from 2,0 --to "2, 0"
    answer true 0 "[2, 0]"
}

test_a_wide_agent_does_not_fit_through_a_narrow_door() {
    ask ...#.../......./...#... --from 1,1 --to 5,1
    answer true 4
    ask ...#.../......./...#... --from 1,1 --to 5,1 --clearance 1
    answer false -1
}

test_the_summary_lists_the_cells_unless_it_is_quiet() {
    echo ... | covey 0 path - --from 0,0 --to 2,0
    has out "a path of length 2.000 through 3 cells"
    has out "0,0 1,0 2,0"
    echo ... | covey 0 path - --from 0,0 --to 2,0 --quiet
    same "$(cat out err)" ""
}

test_a_bad_place_is_named() {
    printf '..#\n...\n' >m.txt
    refused "--from 2,0 is in a wall of m.txt" path m.txt --from 2,0 --to 0,0
    refused "--from 0,2 is outside m.txt, where x is from 0 to 2 and y from 0 to 1" \
        path m.txt --from 0,2 --to 0,0
    refused "--to -1,0 is outside" path m.txt --from 0,0 --to -1,0
    refused "--to 4294967296,0 is outside" path m.txt --from 0,0 --to 4294967296,0
    refused "as in --to 3,4, not '1.5,0'" path m.txt --from 0,0 --to 1.5,0
    refused "as in --to 3,4, not '1,0,0'" path m.txt --from 0,0 --to 1,0,0
}

test_a_bad_map_is_named_with_its_line() {
    printf '...\n..\n...\n' >m.txt
    refused "m.txt:2:3: this row has 2 cells" path m.txt --from 0,0 --to 1,1
    refused "absent.map: cannot read" path absent.map --from 0,0 --to 1,1
}

test_bad_usage_is_told_the_remedy() {
    echo .. >m.txt
    refused "path needs a map" path --from 0,0 --to 1,0
    refused "path needs --to" path m.txt --from 0,0
    refused "path takes one map" path m.txt m.txt
    refused "--neighbours must be 4 or 8, not '6'" path m.txt --neighbours 6
    refused "did you mean --neighbours?" path m.txt --neighbors 4
    refused "--clearance must be a whole number from 0 to 63" path m.txt --clearance 64
    refused "--out draws one path as a .png" path m.txt --from 0,0 --to 1,0 --out p.csv
}

run_tests
