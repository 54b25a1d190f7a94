#!/usr/bin/env bash
# Reproduces the known behaviour of the Vicsek and Couzin models by `covey sweep`, with the build in
# BUILD_DIR. The figures come from separate programs written from the models' equations, over 120
# seeds or more. A right mean over five seeds falls within each tolerance 999 times in 1,000.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
source tests/integration/count.bash

# sweep SCENARIO OPTION...: leaves the means over five seeds in means.csv.
sweep() {
    covey 0 sweep "$COVEY_SOURCE/examples/study/$1" "${@:2}" --seeds 5 --out runs.csv \
        --summary means.csv --measure polarisation,angular_momentum
}

# expect METRIC FIGURE+-TOLERANCE...: one for each row of means.csv.
expect() {
    awk -F , -v metric="$1" -v figures="${*:2}" '
        NR == 1 { count = split(figures, wanted, " ")
                  for (i = 1; i <= NF; i++) if ($i == metric "_mean") at = i
                  next }
        { split(wanted[NR - 1], figure, "[+]-")
          is_right = $at >= figure[1] - figure[2] && $at <= figure[1] + figure[2]
          printf "%s at %s: %.4f, %s %s\n", metric, $1, $at, is_right ? "within" : "NOT", wanted[NR - 1]
          wrong += !is_right }
        END { exit wrong || !at || NR - 1 != count }' means.csv >&3
}

# The last is that of 400 random headings, the square root of pi / (4 * 400).
test_vicsek_order_falls_with_noise() {
    sweep vicsek.yaml --vary groups.particles.noise=0.5,1:5:1,6.283185307179586
    expect polarisation 0.986+-0.002 0.944+-0.005 0.784+-0.015 0.538+-0.035 0.209+-0.027 \
        0.062+-0.003 0.0443+-0.0015
}

test_latency_makes_vicsek_particles_more_ordered() {
    sweep vicsek.yaml --set groups.particles.noise=3 --vary network.latency=1,2
    expect polarisation 0.596+-0.015 0.60+-0.015
}

test_a_cache_polled_every_five_ticks_keeps_their_order() {
    sweep vicsek.yaml --set groups.particles.noise=3 --vary flock.poll_every=5
    expect polarisation 0.56+-0.045
}

test_couzin_fish_swarm_circle_and_align() {
    grep -v '^,' "$COVEY_SOURCE/examples/study/radii.csv" >states.csv
    sweep couzin.yaml --cases states.csv
    expect polarisation 0.17+-0.025 0.09+-0.035 0.905+-0.01 0.999+-0.001
    expect angular_momentum 0.195+-0.045 0.886+-0.02 0.032+-0.005 0.02+-0.02
}

run_and_count 3>&2
