# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_fields MAPS_FOLDER` times `covey field` on Berlin_2_1024.map in that
# folder, and with tests/bench/programs/flood_times.c, the repairs for a far door and a field of 768 cells.

flood_x=798 flood_y=21

# time_field MAP THREADS: sets $milliseconds.
time_field() {
    timed "$covey" field "$1" --goal "$flood_x,$flood_y" --threads "$2" --json
    milliseconds=$(calculate "$(field seconds) * 1e3")
}

# In `report`, `flat` is plain_search, and the fourth column holds the visits for each cell.
measure_field() {
    local turn one visits
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_field "$1" 1
        one=$milliseconds
        time_field "$1" 2
        visits=$(calculate "$(field visits) / $(field reached)")
        timed "$folder/plain_search" field "$1" "$flood_x" "$flood_y"
        echo "$one $milliseconds ${output##* } $visits" >>"$scratch/turns"
    done
    report "plain_search, ms" flat
    report "covey on 1 thread, ms" one
    report "covey on 2 threads, ms" two
    report "plain_search / 1 thread" "flat / one"
    report "plain_search / 2 threads (aim: 12)" "flat / two" ">= 8"
    report "visits for each reached cell" "\$4" "<= 1.2"
}

# The columns are closing, opening, a new flood by `covey field`, the small field, and a new flood
# in a process that has flooded before and so has its memory already.
measure_repairs() {
    local turn
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_field "$1" 2
        timed "$folder/tests/bench/programs/flood_times" "$1" "$flood_x" "$flood_y" 2
        echo "$(field close_ms) $(field open_ms) $milliseconds $(field small_us)" \
            "$(field flood_ms)" >>"$scratch/turns"
    done
    report "2 threads, flooding again, ms" "\$5"
    echo "  A door of $(field door), with $(field open_visits) cells behind it:"
    report "closing it, ms" one
    report "opening it, ms" two
    report "closing / a new flood" "one / flat" "< 0.1"
    report "opening / a new flood" "two / flat" "< 0.1"
    report "closing / flooding again" "one / \$5"
    report "a field of 768 cells, us" "\$4" "< 100"
}

bench_fields() {
    local map=$1/Berlin_2_1024.map
    if [[ ! -f $map ]]; then
        echo "Skipped fields: ${map##*/} is not in $1."
        return
    fi
    build_plain_search
    make -s -C "$folder" tests/bench/programs/flood_times >/dev/null
    echo "The field of ${map##*/} from ($flood_x, $flood_y)"
    measure_field "$map"
    measure_repairs "$map"
    warn_if_busy
}
