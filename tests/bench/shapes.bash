# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_shapes` checks that a tick costs what its work does, whatever the
# world's size or shape. Flocks gain neighbours as they gather, so both sides run the same ticks.

# measure_shape NAME TICKS. In `report`, `flat` is speed-100k.yaml on two threads.
measure_shape() {
    local turn one two peak
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_covey "shapes/$1" 1 --ticks "$2"
        one=$nanoseconds
        time_covey "shapes/$1" 2 --ticks "$2"
        two=$nanoseconds peak=$(calculate "$megabytes * 1e6 / $(field boids)")
        time_covey speed-100k 2 --ticks "$2"
        echo "$one $two $nanoseconds $peak" >>"$scratch/turns"
    done
    echo "shapes/$1.yaml, $2 ticks"
    warn_if_busy
    report "covey on 2 threads, ns a boid-step" two
    report "1 thread / 2 threads" "one / two" ">= 1.5"
}

bench_shapes() {
    local shape
    measure_shape 10m 12
    report "2 threads / speed-100k.yaml" "two / flat" "<= 1.5"
    report "peak memory, bytes a boid" "\$4" "<= 160"
    for shape in empty island drifting; do
        measure_shape "$shape" 100
        report "2 threads / speed-100k.yaml" "two / flat" "<= 1.5"
    done
    measure_shape clump 20
    report "ns for each neighbour" "two / 576"
    report "the same / speed-100k.yaml's" "(two / 576) / (flat / 6.28)" "<= 1"
}
