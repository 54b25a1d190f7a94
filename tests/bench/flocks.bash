# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_flocks` times the speed scenarios against flat_boids.

# Sets $nanoseconds, for a step of one boid.
time_covey() {
    timed "$covey" run "tests/bench/$1.yaml" --threads "$2" --json
    nanoseconds=$(calculate "$(field seconds) * 1e9 / $(field boids) / $(field ticks)")
}

# measure_flock SCENARIO YARDSTICK(yes|no)
measure_flock() {
    local turn one two peak yardstick=0
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_covey "$1" 1
        one=$nanoseconds
        time_covey "$1" 2
        two=$nanoseconds peak=$megabytes kernel=$(field kernel)
        if [[ $2 == yes ]]; then
            timed "$folder/flat_boids" "$(field boids)" "$(field ticks)"
            yardstick=${output##* }
        fi
        echo "$one $two $yardstick $peak" >>"$scratch/turns"
    done

    echo "$1.yaml, $kernel kernel"
    warn_if_busy
    [[ $2 == no ]] || report "flat_boids, ns a boid-step" flat
    report "covey on 1 thread, ns a boid-step" one
    report "covey on 2 threads, ns a boid-step" two
}

bench_flocks() {
    local scenario
    "${CC:-cc}" -O3 -march=native -fno-math-errno tests/bench/flat_boids.c -lm -o "$folder/flat_boids"
    for scenario in speed-100k speed-1m; do
        measure_flock "$scenario" yes
        report "2 threads / flat_boids" "two / flat" "<= 1.5"
        report "1 thread / 2 threads" "one / two" ">= 1.5"
    done
    report "peak memory, MB" megabytes "<= 250"
    measure_flock speed-1k yes
    report "2 threads / flat_boids" "two / flat"
    measure_flock speed-whole-flock no
}
