# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_actors` times four workloads against Erlang and CAF, and then what
# idle actors, too many threads and a busy core cost, and how much of a tick is serial.

# Each is a system, its threads and any policy. The likeliest to win come first.
rivals=('caf 1 stealing' 'erlang 1' 'erlang 2' 'caf 1 sharing' 'caf 2 stealing' 'caf 2 sharing')

build_rivals() {
    need_packages erlang-base libcaf-dev g++
    make -s -C "$folder" tests/bench/programs/actor_times tests/bench/programs/idle_times >/dev/null
    erlc -o "$folder" tests/bench/yardsticks/actors.erl
    [[ $folder/actors_caf -nt tests/bench/yardsticks/actors_caf.cpp ]] ||
        "${CXX:-c++}" -std=c++17 -O2 -DNDEBUG tests/bench/yardsticks/actors_caf.cpp -lcaf_core -pthread \
            -o "$folder/actors_caf"
}

# The value on the last run's line "NAME value unit".
figure() {
    awk -v name="$1" '$1 == name { print $2 }' <<<"$output"
}

# rival_command WORKLOAD RIVAL: sets the array $rival_words.
rival_command() {
    local system threads policy
    read -r system threads policy <<<"$2"
    if [[ $system == erlang ]]; then
        rival_words=(erl -noshell -pa "$folder" +S "$threads" +P 2000000 -run actors main "$1")
    else
        rival_words=("$folder/actors_caf" "$1" "$threads" "$policy")
    fi
}

# choose_rival WORKLOAD MILLIONS: sets $rival to the fastest. One is stopped, as it cannot win, when
# it has had the best time so far and over a second for setting up.
choose_rival() {
    local candidate value best='' allowed=60
    for candidate in "${rivals[@]}"; do
        rival_command "$1" "$candidate"
        output=$(timeout --foreground -s KILL "$allowed" "${rival_words[@]}" </dev/null) || continue
        value=$(figure "$1")
        if [[ -z $best ]] || (($(calculate "$value < $best"))); then
            rival=$candidate best=$value allowed=$(calculate "$value * $2 / 1000 + 1.2")
        fi
    done
    [[ -n $best ]]
}

time_actors() {
    timed "$folder/tests/bench/programs/actor_times" "$@"
}

# measure_workload WORKLOAD MILLIONS FACTOR. In `report`, `flat` is the rival.
measure_workload() {
    local turn one two rival
    choose_rival "$1" "$2"
    rival_command "$1" "$rival"
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_actors "$1" 1
        one=$(figure "$1")
        time_actors "$1" 2
        two=$(figure "$1")
        timed "${rival_words[@]}"
        echo "$one $two $(figure "$1")" >>"$scratch/turns"
    done
    echo "Actors: $1, against the fastest of Erlang and CAF ($rival)"
    warn_if_busy
    report "the rival, ns each" flat
    report "covey on 1 thread, ns each" one
    report "covey on 2 threads, ns each" two
    report "the rival / 2 threads" "flat / two" ">= $3"
}

measure_spawning() {
    local turn bytes
    measure_workload spawn 1 20
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        time_actors spawn 2
        bytes=$(figure spawn_rss)
        time_actors spawn_by_host 2
        echo "$bytes $(figure spawn)" >>"$scratch/turns"
    done
    report "bytes for an idle actor" "\$1" "<= 64"
    report "by the host, not an actor, ns each" "\$2"
}

measure_idleness() {
    local turn
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        timed "$folder/tests/bench/programs/idle_times" tests/bench/speed-1k.yaml 2
        echo "$(field same_kind) $(field boids)" >>"$scratch/turns"
    done
    echo "A tick with a million idle actors / without them"
    warn_if_busy
    report "beside 1,000 of their behaviour" "\$1" "<= 1.05"
    report "beside 1,000 boids" "\$2" "<= 1.05"
}

# time_work WORK THREADS [OPTION]: sets $taken, for a short run of a speed scenario, or the best of
# three of a workload, which is over in a few of the scheduler's slices.
time_work() {
    local -A ticks=([speed-1k]=3000 [speed-100k]=40 [speed-1m]=8)
    local try
    if [[ $1 == speed-* ]]; then
        timed "$covey" run "tests/bench/$1.yaml" --ticks "${ticks[$1]}" --threads "$2" --json "${@:3}"
        taken=$(field seconds)
    else
        taken=$(for try in 1 2 3; do "$folder/tests/bench/programs/actor_times" "$1" "$2"; done |
            awk -v name="$1" '$1 == name && (!best || $2 < best) { best = $2 } END { print best }')
    fi
}

# Runs a function while a process of the benchmark's own spins. It ends by itself if it is orphaned.
with_busy_core() {
    local spinner
    # shellcheck disable=SC2016 # the inner shell expands it
    bash -c 'while kill -0 "$0" 2>/dev/null; do for ((i = 0; i < 50000; i++)); do :; done; done' $$ &
    spinner=$!
    "$@"
    kill "$spinner"
    wait "$spinner" || true
}

# On a larger machine, the benchmark keeps to two of its cores meanwhile.
measure_crowding() {
    local work turn one eight crowded cores
    cores=$(taskset -pc $$ | sed 's/.*: //')
    taskset -pc "$(awk -v RS='[,\n]' -F- '{ for (core = $1; core <= $NF && found < 2; core++)
        printf "%s%d", found++ ? "," : "", core }' <<<"$cores")" $$ >/dev/null
    echo "Time on two cores / that of 1 thread in the same conditions"
    for work in speed-100k speed-1k ring fan scatter spawn; do
        : >"$scratch/turns"
        for ((turn = 0; turn < repeats; turn++)); do
            time_work "$work" 1
            one=$taken
            time_work "$work" 8
            eight=$taken
            with_busy_core time_work "$work" 1
            crowded=$taken
            with_busy_core time_work "$work" 2
            echo "$one $eight $crowded $taken" >>"$scratch/turns"
        done
        report "$work, 8 threads" "\$2 / one" "<= 1.3"
        report "$work, 2 with a core busy" "\$4 / \$3" "<= 1.3"
    done
    taskset -pc "$cores" $$ >/dev/null
    others=0 passed=0
}

measure_serial_share() {
    local work turn threads shares
    echo "The serial share of a tick, per cent"
    for work in speed-100k speed-1m fan scatter; do
        : >"$scratch/turns"
        for ((turn = 0; turn < repeats; turn++)); do
            shares=()
            for threads in 2 16; do
                if [[ $work == speed-* ]]; then
                    time_work "$work" "$threads" --stats
                else
                    time_actors "$work" "$threads"
                fi
                shares+=("$(field serial_share)$(figure serial_share)")
            done
            echo "${shares[*]}" >>"$scratch/turns"
        done
        report "$work, 2 threads" "100 * \$1"
        report "$work, 16 threads" "100 * \$2"
    done
    warn_if_busy
}

bench_actors() {
    build_rivals
    measure_workload ring 2 5
    measure_workload fan 2 25
    measure_workload scatter 3 40
    measure_spawning
    measure_idleness
    measure_crowding
    measure_serial_share
}
