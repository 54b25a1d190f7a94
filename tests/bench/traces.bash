# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_traces` times recording, seeking and capture on speed-100k.yaml.

# Sets $wall, which takes in opening, the first snapshot and closing the file.
time_whole_command() {
    timed "$covey" "$@" --threads 2 --json
    read -r wall _ <"$scratch/usage"
}

# time_recording TICKS [OPTION...]
time_recording() {
    time_whole_command run tests/bench/speed-100k.yaml --ticks "$1" --trace "$scratch/t.mcap" "${@:2}"
}

# The worst tick to seek is the one just before a snapshot.
measure_recording() {
    local turn plain recorded short seeking
    : >"$scratch/turns"
    time_recording 1000
    short=$megabytes
    for ((turn = 0; turn < repeats; turn++)); do
        time_whole_command run tests/bench/speed-100k.yaml --ticks 3000
        plain=$wall
        time_recording 3000
        recorded=$wall peak=$megabytes
        time_whole_command replay "$scratch/t.mcap" --from 2999 --until 2999
        seeking=$wall
        echo "$plain $recorded $seeking $peak" >>"$scratch/turns"
    done
    echo "Recording 3,000 ticks of speed-100k.yaml, in $(wc -c <"$scratch/t.mcap") bytes"
    warn_if_busy
    report "seconds, not recorded" one
    report "recorded / not recorded" "two / one" "<= 1.1"
    report "peak memory / that of 1,000 ticks" "megabytes / $short" "<= 1.05"
    report "seek to 2,999, in intervals" "flat / (two / 3)" "<= 1.1"
}

measure_capture() {
    local turn short
    : >"$scratch/turns"
    time_recording 100 --capture messages
    short=$megabytes
    for ((turn = 0; turn < repeats; turn++)); do
        time_recording 300 --capture messages
        echo "$(field messages) $wall $(wc -c <"$scratch/t.mcap") $megabytes" >>"$scratch/turns"
    done
    echo "Capturing every message of 300 ticks"
    warn_if_busy
    report "million messages a second" "one / two / 1e6" ">= 10"
    report "bytes a message" "flat / one"
    report "peak memory / that of 100 ticks" "megabytes / $short" "<= 1.05"
}

bench_traces() {
    measure_recording
    measure_capture
    rm "$scratch/t.mcap"
}
