# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_studies` times a sweep, and the writing of a trajectory.

# Sets $seconds, for 1,000 runs of 100 boids and 100 ticks, from the command's start to its end.
time_sweep() {
    local began=$EPOCHREALTIME
    rm -f "$scratch/runs.csv"
    timed "$covey" sweep tests/bench/speed-1k.yaml --ticks 100 --set 'world.size=[100,100]' \
        --set groups.birds.count=100 --vary groups.birds.radius=5:14:1 --seeds 100 \
        --threads "$1" --out "$scratch/runs.csv" --json
    seconds=$(calculate "$EPOCHREALTIME - $began")
}

# Sets $seconds, for a whole run of 100,000 boids and 30 ticks, with any further options.
time_run() {
    local began=$EPOCHREALTIME
    timed "$covey" run tests/bench/speed-100k.yaml --ticks 30 --threads 2 --json "$@"
    seconds=$(calculate "$EPOCHREALTIME - $began")
}

bench_studies() {
    local turn one rows
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_sweep 1
        one=$seconds
        time_sweep 2
        echo "$one $seconds" >>"$scratch/turns"
    done
    echo "A sweep of $(field runs) small runs"
    warn_if_busy
    report "on 1 core, runs a second" "$(field runs) / one"
    report "on 2 cores, runs a second" "$(field runs) / two"
    report "1 core / 2 cores" "one / two" ">= 1.8"

    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_run --trajectory "$scratch/trajectory.csv"
        rows=$(($(wc -l <"$scratch/trajectory.csv") - 1))
        rm "$scratch/trajectory.csv"
        echo "$seconds $(field seconds)" >>"$scratch/turns"
    done
    echo "A trajectory of $rows rows"
    warn_if_busy
    report "million rows a second, less stepping" "$rows / (one - two) / 1e6" ">= 5"
    report "million rows a second, in all" "$rows / one / 1e6"
}
