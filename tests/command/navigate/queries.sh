#!/usr/bin/env bash
# Tests `covey path --queries`.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

# write_map FILE: writes a map 4 wide and 2 high, whose last column is cut off from the rest.
write_map() {
    printf 'type octile\nheight 2\nwidth 4\nmap\n..@.\n..@.\n' >"$1"
}

# write_queries VERSION ROW...
write_queries() {
    printf '%s\n' "version $1" "${@:2}" >q.scen
}

# write_live COMMAND...: patch 0 is a wall of three cells, 1 a shut door and 2 an open one.
write_live() {
    printf 'type patch\npatches 3\n' >doors.patch
    printf 'patch %d\nheight 1\nwidth %d\nmap\n%s\n' 0 3 @@@ 1 1 @ 2 1 . >>doors.patch
    write_queries 2 "height 3" "width 5" "cost 1 octile" "patch doors.patch" commands "$@"
}

counts() {
    echo "$(json queries) $(json mismatches)"
}

test_lengths_are_written_in_order_and_zero_between_cells_is_no_path() {
    write_map a.map
    printf 'version 1\r\n\r\n' >q.scen
    printf '0\tmaps/set one/a.map\t4\t2\t%s\r\n' $'0\t0\t1\t0\t1' $'0\t0\t3\t1\t0' $'1\t1\t1\t1\t0' \
        $'2\t0\t0\t0\t0' >>q.scen
    covey 0 path --queries q.scen --out l.csv --json
    same "$(counts)" "4 0"
    same "$(cat l.csv)" $'query,length\n0,1\n1,-1\n2,0\n3,-1'
}

test_each_version_is_held_to_the_digits_that_it_has() {
    write_map a.map
    local rows=("0 a.map 4 2 0 0 1 1 "{1.41421,1.41,1.42})
    write_queries 1 "${rows[@]}"
    covey 1 path --queries q.scen --json
    same "$(counts)" "3 2"
    has err "query 1, from 0,0 to 1,1: found 1.41421"
    write_queries 1.0 "${rows[@]}"
    covey 1 path --queries q.scen
    has out "3 queries with 1 mismatch "
    has err "but the file has 1.42"
}

test_a_path_where_the_file_has_none_is_a_mismatch_and_so_is_the_reverse() {
    write_map a.map
    write_queries 1 "0 a.map 4 2 0 0 1 0 0" "0 a.map 4 2 0 0 3 0 3"
    covey 1 path --queries q.scen --json
    same "$(counts)" "2 2"
}

test_the_map_is_the_one_given_or_else_is_looked_for_beside_the_file() {
    write_queries 1 '0 C:\maps\wrong.map 4 2 0 0 1 0 1'
    refused "q.scen:2:3: the map 'wrong.map' is not beside this file" path --queries q.scen
    mkdir set
    write_map set/a.map
    covey 0 path set/a.map --queries - <q.scen
    cp q.scen set/a.map.scen
    covey 0 path --queries set/a.map.scen
    cp q.scen set/a.scen
    covey 0 path --queries set/a.scen
    write_queries 1 '0 set/a.map 4 2 0 0 1 0 1'
    covey 0 path --queries q.scen
}

# refused_row TEXT ROW: checks that the row, as the third line of its file, is refused with that
# text.
refused_row() {
    write_queries 1 "0 a.map 4 2 0 0 1 0 1" "$2"
    refused "q.scen:3:$1" path --queries q.scen --out l.csv
    [[ ! -e l.csv ]]
}

test_a_bad_row_is_named_before_any_output_is_made() {
    write_map a.map
    write_map b.map
    refused_row "13: the start is outside the map: its x" "0 a.map 4 2 4 0 1 0 1"
    refused_row "19: the goal is outside the map: its y" "0 a.map 4 2 0 0 1 -1 1"
    refused_row "13: the start (2, 0) is in a wall" "0 a.map 4 2 2 0 1 0 1"
    refused_row "9: this is for a map 2 wide and 4 high, but a.map" "0 a.map 2 4 0 0 1 0 1"
    refused_row "21: the length must be a number" "0 a.map 4 2 0 0 1 1 1:41"
    refused_row "16: this row is short" "0 a.map 4 2 0 0"
    refused_row "3: this row is for b.map" "0 b.map 4 2 0 0 1 0 1"
    write_queries 3
    refused "q.scen:1:9: the version must be 1, 1.0 or 2" path --queries q.scen
    refused "a.map:1:1: a .scen file starts with" path --queries a.map
    refused "--smooth does not go with --queries" path --queries q.scen --smooth
}

test_each_query_is_on_the_map_as_the_patches_have_left_it() {
    local commands=("Q 0 2 0 2 2 2" "P 0 0 1 1") round threads
    for round in {1..100}; do
        commands+=("Q $round 0 0 4 0 4" "Q $round 4 0 0 0 4" "P $round 1 2 0" "Q $round 0 0 4 0 8"
            "P $round 1 2 2" "Q $round 0 0 4 0 -1" "P $round 2 2 0" "P $round 2 2 2")
    done
    write_live "${commands[@]}"
    for threads in 1 2 5; do
        covey 0 path --queries q.scen --threads "$threads" --out l.csv --json
        same "$(counts)" "401 0"
        same "$(tail -n 4 l.csv)" $'397,4\n398,4\n399,8\n400,-1'
    done
}

test_a_bad_command_or_patch_is_named() {
    write_live "P 0 3 0 0"
    refused "q.scen:7:5: the patch must be a whole number from 0 to 2" path --queries q.scen
    write_live "P 0 0 3 0"
    refused "q.scen:7:7: patch 0 is 3 by 1, so at (3, 0) it overhangs" path --queries q.scen
    write_live "P 0 1 0 0" "Q 0 0 0 1 0 1"
    refused "q.scen:8:5: the start (0, 0) is in a wall" path --queries q.scen
    write_live "X 0"
    refused "q.scen:7:1: a command is P for a patch or Q for a query" path --queries q.scen
    write_live
    refused "would overwrite the input doors.patch" path --queries q.scen --out doors.patch
    sed -i 's/@@@/@@/' doors.patch
    refused "doors.patch:7:3: this row has 2 cells" path --queries q.scen
    rm doors.patch
    refused "q.scen:5:7: the patch file 'doors.patch' is not beside" path --queries q.scen
}

test_an_interrupt_leaves_the_answers_so_far() {
    # The costs rule out jump point search, and the one cheap cell makes each search cover much of
    # the map.
    awk 'BEGIN { for (y = 0; y < 500; y++) {
        for (x = 0; x < 500; x++) printf "%d", x + y ? 9 : 1
        print "" } }' >a.map
    awk 'BEGIN { print "version 1"
        for (i = 0; i < 100000; i++) print "0 a.map 500 500 1 0 499 0 4482" }' >q.scen
    mkfifo pipe
    "$COVEY" path --queries q.scen --out pipe --json >out 2>err &
    local child=$! status=0
    exec 3<pipe
    kill -INT "$child"
    cat <&3 >l.csv
    wait "$child" || status=$?
    same "$status" 130
    has err "interrupted after $(json queries) of 100000 queries"
    same "$(wc -l <l.csv)" $(($(json queries) + 1))
}

run_tests
