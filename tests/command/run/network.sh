#!/usr/bin/env bash
# Tests latency, jitter, loss and partitions from the command line.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

# Writes the Nth scenario in docs/guide/network.md to s.yaml.
scenario_from_the_manual() {
    awk -v n="$1" '/^```$/ { copying = 0 } copying; /^```yaml$/ { copying = ++seen == n }' \
        "$COVEY_SOURCE/docs/guide/network.md" >s.yaml
}

test_with_every_message_lost_boids_coast_and_the_run_ends_normally() {
    printf 'x,y,vx,vy\n10,20,1,0\n11,20,0,0.25\n' >start.csv
    covey 0 run s.yaml --set network.loss=1 --trajectory t.csv --every 4 --json
    same "$(tail -n 2 t.csv | xargs)" "4,0,birds,14,20,1,0 4,1,birds,11,21,0,0.25"
    same "$(json messages)" 8 # the polls
}

test_a_run_with_mail_on_its_way_replays_and_resumes_on_any_threads() {
    scenario_from_the_manual 1
    local hash small=(--set groups.starlings.count=600 --set 'world.size=[100, 100]'
        --set events.0.at=8 --set events.0.until=14 --set events.1.at=16)
    hash=$(hash_of s.yaml "${small[@]}" --ticks 24 --threads 1)
    same_hash "$hash" s.yaml "${small[@]}" --ticks 24 --threads 3
    covey 0 run s.yaml "${small[@]}" --ticks 20 --threads 2 --trace t.mcap
    covey 0 replay t.mcap --threads 1
    covey 0 resume t.mcap --from 10 --ticks 24 --threads 3 --json --trace u.mcap
    same "$(json hash)" "$hash"
    covey 0 replay u.mcap --threads 2 --json
    same "$(json hash)" "$hash"
}

test_a_resumed_run_can_gain_a_network() {
    local hash
    hash=$(hash_of s.yaml --ticks 9 --set 'events=[{at: 5, set: {network.latency: 2}}]')
    covey 0 run s.yaml --trace t.mcap
    covey 0 resume t.mcap --ticks 9 --set network.latency=2 --json --metrics m.csv
    same "$(json hash)" "$hash"
    same "$(final m.csv cache_age)" 2
}

# If each node that hears tells 6 others and half of the mail is lost, the share p that hears solves
# p = 1 - exp(-3p).
test_gossip_is_thinned_by_a_lossy_link_and_stopped_by_a_partition() {
    build_plugin "$COVEY_SOURCE/examples/gossip/gossip.c"
    scenario_from_the_manual 2
    local gossip=(run s.yaml --plugin gossip.so --set actors.node.count=20000 --ticks 60
        --metrics m.csv --every 60 --set events.0.send.to=node/0-9)
    covey 0 "${gossip[@]}" --set links.0.loss=0.5 --set 'events.1={at: 99, set: {}}' \
        --set events.2.at=99
    near "$(final m.csv node.informed)" 0.94048 0.008
    covey 0 "${gossip[@]}" --set links=null --set 'events.1={at: 1, partition: node/0-9999}' \
        --set 'events.2={at: 99, set: {}}'
    near "$(final m.csv node.informed)" 0.47024 0.006
}

# The figures come from a separate program, over 120 seeds. A mean of five is this near to them 999
# times in 1,000. With no latency the figure is 0.538.
test_latency_raises_the_order_of_noisy_vicsek_particles_as_it_should() {
    cat >s.yaml <<END
ticks: 2000
world: {size: [10, 10]}
groups:
  particles: {model: vicsek, count: 400, radius: 1, speed: 0.03, noise: 3}
END
    covey 0 sweep s.yaml --vary network.latency=1,2 --seeds 5 --out runs.csv
    column runs.csv polarisation >order
    near "$(head -n 5 order | awk '{ sum += $1 } END { print sum / NR }')" 0.596 0.015
    near "$(tail -n 5 order | awk '{ sum += $1 } END { print sum / NR }')" 0.60 0.015
}

# Half of the boids are cut off at tick 3, and the other half should soon align as if alone.
test_the_reports_of_boids_that_are_cut_off_expire() {
    local keys='count: 500, model: vicsek, speed: 0.3, noise: 0.3, radius: 2, flocks_with: [a, b]'
    printf '%s\n' 'ticks: 500' 'world: {size: [30, 30]}' "groups: {a: {$keys}, b: {$keys}}" \
        'events: [{at: 3, partition: boid/0-499}]' >s.yaml
    covey 0 run s.yaml --metrics m.csv
    near "$(column m.csv b.polarisation | tail -n 200 | awk '{ sum += $1 } END { print sum / NR }')" \
        0.99 0.01
    same "$(final m.csv cache_age)" 0
}

# oldest_entry ARGUMENT...: prints the greatest age in the cache, even when nobody can ask the
# flock.
oldest_entry() {
    covey 0 run s.yaml --ticks 200 --set 'events=[{at: 20, partition: boid}]' --metrics m.csv "$@"
    column m.csv cache_age | sort -g | tail -n 1
}

test_a_report_is_kept_for_ten_polls_and_delays_or_as_long_as_the_scenario_says() {
    same "$(oldest_entry)" 10
    same "$(oldest_entry --set network.latency=2)" 30
    same "$(oldest_entry --set flock.forget_after=4)" 4
    same "$(oldest_entry --set flock.forget_after=1000)" 181
}

run_tests
