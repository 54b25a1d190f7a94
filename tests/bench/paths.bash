# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_paths MAPS_FOLDER` times `covey path --queries` on the Moving AI
# maps in that folder, and checks the length of every row of every .scen file there.

# Each map, and how many times faster than plain_search Warthog's JPS2 was measured to be on it.
path_maps=(maze512-32-0:550 Berlin_2_1024:140 16room_000:35 brc202d:26 random512-10-0:2.9)

# Prints a .scen file with only 60 evenly spaced rows.
sample_rows() {
    awk 'NR == 1 { print } NR > 1 && NF >= 9 { rows[count++] = $0 }
        END { for (i = 0; i < 60; i++) print rows[int(i * count / 60)] }' "$1"
}

# time_queries MAP SCEN THREADS: sets $microseconds, for one query.
time_queries() {
    timed "$covey" path "$1" --queries "$2" --threads "$3" --json
    microseconds=$(calculate "$(field seconds) * 1e6 / $(field queries)")
}

# time_side_by_side MAP SCEN: sets $microseconds, for one query when two processes of one thread each
# run the file at once. They share nothing, so this is the most that the machine's two cores give.
time_side_by_side() {
    local first
    # shellcheck disable=SC2016 # for the inner shell
    timed bash -c '"$@" & "$@"; wait' - "$covey" path "$1" --queries "$2" --threads 1 --json
    first=$(output=${output%%$'\n'*} field seconds)
    output=${output##*$'\n'}
    microseconds=$(calculate "1e6 / $(field queries) / (1 / $first + 1 / $(field seconds))")
}

# time_threads MAP SCEN: fills in the turns, on one thread, on two and in two processes.
time_threads() {
    local turn one two
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_queries "$1" "$2" 1
        one=$microseconds
        time_queries "$1" "$2" 2
        two=$microseconds
        time_side_by_side "$1" "$2"
        echo "$one $two $microseconds" >>"$scratch/turns"
    done
}

# measure_paths MAP FACTOR. In `report`, `flat` is plain_search and `one` is covey.
measure_paths() {
    local map=$1 turn sampled=$scratch/sampled.scen
    sample_rows "$map.scen" >"$sampled"
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_queries "$map" "$sampled" 1
        timed "$folder/plain_search" paths "$map" "$sampled"
        echo "$microseconds 0 ${output##* }" >>"$scratch/turns"
    done
    echo "Paths on ${map##*/}"
    report "60 rows: plain_search, us a query" flat
    report "60 rows: covey, us a query" one
    report "60 rows: plain_search / covey" "flat / one" ">= $2"

    time_threads "$map" "$map.scen"
    report "all rows: covey, us a query" one
    report "all rows: 1 thread / 2 threads" "one / two" ">= 1.9"
    report "all rows: 1 thread / 2 processes" "one / flat"
    warn_if_busy
}

check_lengths() {
    local file verdict
    echo "Published lengths"
    for file in "$1"/*.scen; do
        verdict=met
        output=$("$covey" path --queries "$file" --json) || true
        if [[ $(field mismatches) != 0 ]]; then
            verdict=MISSED
            missed=1
        fi
        printf '  %-40s %5s rows, %s wrong  target 0: %s\n' "${file##*/}" "$(field queries)" \
            "$(field mismatches)" "$verdict"
    done
}

bench_paths() {
    local entry map
    build_plain_search
    for entry in "${path_maps[@]}"; do
        map=$1/${entry%:*}.map
        if [[ -f $map && -f $map.scen ]]; then
            measure_paths "$map" "${entry#*:}"
        else
            echo "Skipped paths on ${map##*/}: it and its .scen are not both in $1."
        fi
    done
    check_lengths "$1"
}
