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

# time_threads MAP SCEN: fills in the turns, on one thread and on two.
time_threads() {
    local turn one
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_queries "$1" "$2" 1
        one=$microseconds
        time_queries "$1" "$2" 2
        echo "$one $microseconds" >>"$scratch/turns"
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
    report "plain_search / covey (JPS2: $2)" "flat / one" ">= $(calculate "$2 / 2")"

    time_threads "$map" "$map.scen"
    report "all rows: covey, us a query" one
    report "all rows: 1 thread / 2 threads" "one / two" ">= 1.8"
    # A file takes only tens of milliseconds, of which starting the second worker is a part.
    awk 'NR == 1 || FNR > 1' "$map.scen"{,,,,} >"$scratch/long.scen"
    time_threads "$map" "$scratch/long.scen"
    report "five times over: 1 / 2 threads" "one / two"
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
