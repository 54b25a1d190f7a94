# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_network` times speed-100k.yaml with and without a network.

# Sets $nanoseconds, for a step of one boid.
time_network() {
    timed "$covey" run tests/bench/speed-100k.yaml --threads 2 --set "network=$1" --json
    nanoseconds=$(calculate "$(field seconds) * 1e9 / $(field boids) / $(field ticks)")
}

bench_network() {
    local network turn plain
    for network in '{latency: 2}' '{latency: 2, jitter: 3, loss: 0.05}'; do
        : >"$scratch/turns"
        for ((turn = 0; turn < repeats; turn++)); do
            time_network '{}'
            plain=$nanoseconds
            time_network "$network"
            echo "$plain $nanoseconds 0 $megabytes" >>"$scratch/turns"
        done
        echo "speed-100k.yaml on 2 threads, with network: $network"
        warn_if_busy
        report "ns a boid-step" two
        report "with it / without" "two / one"
        report "peak memory, MB" megabytes
    done
}
