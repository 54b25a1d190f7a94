#!/usr/bin/env bash
# Has the MCAP project's own reader open traces of each kind.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
source scripts/packages.bash
need_node_modules || exit
source tests/integration/count.bash

peer_reads() {
    node "$COVEY_SOURCE/tests/web/read-mcap.js" "$1" m.csv
}

record() {
    covey 0 run "$COVEY_SOURCE/examples/$1" --trace t.mcap --metrics m.csv "${@:2}"
}

test_a_trace_with_a_map_opens_through_its_index() {
    record tower-defence.yaml --ticks 200 --snapshot-every 50
    peer_reads t.mcap
}

test_so_does_one_with_every_message() {
    record maze.yaml --ticks 20 --capture messages
    peer_reads t.mcap
}

test_so_does_a_recovered_one() {
    record flock.yaml --ticks 200 --snapshot-every 20
    head -c "$(($(stat -c %s t.mcap) / 2))" t.mcap >cut.mcap
    covey 0 trace recover cut.mcap --out whole.mcap
    peer_reads whole.mcap
}

test_the_reader_does_notice_a_wrong_checksum() {
    record flock.yaml --ticks 10
    local name_at
    name_at=$(grep -abom1 zstd t.mcap | sed -n '1s/:.*//p')
    # A chunk's checksum comes just before the length of this name.
    printf 'fake' | dd of=t.mcap bs=1 seek=$((name_at - 8)) conv=notrunc status=none
    if peer_reads t.mcap 2>err; then fail "it was read"; fi
    has err CRC
}

run_and_count
