# shellcheck shell=bash disable=SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_rollback` times a game's calls with tests/bench/programs/rollback_times.c.

bench_rollback() {
    local turn threads
    make -s -C "$folder" tests/bench/programs/rollback_times >/dev/null
    for threads in 1 2; do
        echo "A game of 5,000 boids on a map of 256 by 256, with --threads $threads"
        : >"$scratch/turns"
        for ((turn = 0; turn < repeats; turn++)); do
            timed "$folder/tests/bench/programs/rollback_times" "$threads"
            echo "$(field rollback_ms) $(field edited_rollback_ms) $(field restore_ms)" \
                "$(field snapshot_ms) $(field circles_ms) $(field wall_ms)" >>"$scratch/turns"
        done
        report "a restore and 8 ticks, ms" "\$1" "< 16"
        report "the same across a new wall, ms" "\$2" "< 16"
        report "the restore alone, ms" "\$3"
        report "a snapshot, ms" "\$4"
        report "500 towers' nearest boids, ms" "\$5"
        report "judging a wall, ms" "\$6"
    done
    warn_if_busy
}
