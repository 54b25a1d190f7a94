#!/usr/bin/env bash
# Plays the tower defence, which tests/integration/game.sh has built as $GAME.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../command/tap.bash"

# play MOVE...: leaves the reports in the file `said`.
play() {
    printf '%s\n' "$@" >moves
    "$GAME" --script moves --trace game.mcap >said
}

# figure NAME [LINE]: from that report, or the last.
figure() {
    sed -nE "${2:-\$}s/.*$1 ([^ ]+).*/\1/p" said
}

test_a_good_maze_wins_and_the_trace_replays_on_other_threads() {
    "$GAME" --script "$COVEY_SOURCE/examples/tower-defence/winning-game.txt" --trace game.mcap >said
    has said " won"
    covey 0 replay game.mcap --threads 2 --json
    same "$(json hash)" "$(figure hash)"
}

test_with_no_towers_the_first_wave_takes_the_keep() {
    play "wait 3000"
    has said "wave 1 lives 0 gold 220 kills 0"
    has said " lost"
}

# One of the column's 18 cells is rock, and a wall costs 3.
test_the_last_gap_in_a_wall_cannot_be_filled_until_another_is_opened() {
    local row moves=("key 1")
    for row in {0..17}; do moves+=("click 15 $row"); done
    play "${moves[@]}" report "sell 15 0" "click 15 17" "click 15 0"
    same "$(figure towers 1) $(figure gold 1)" "16 172"
    same "$(figure towers) $(figure gold)" "16 171"
}

test_rewinding_undoes_a_tower_and_leads_to_the_same_game() {
    play "click 3 5" "key N" "wait 300" report "click 5 5" "wait 120" "key R" report "wait 180"
    same "$(figure tick 2) $(figure towers 2)" "120 1"
    same "$(tail -n 1 said)" "$(head -n 1 said)"
    covey 0 replay game.mcap --json
    same "$(json hash)" "$(figure hash)"
}

test_a_picture_shows_the_creeps_and_drawing_changes_nothing() {
    play "key N" "point 9 9" "picture before.bmp" "wait 200" "picture after.bmp" "wait 10"
    local hash changed
    hash=$(figure hash)
    changed=$({ cmp -l before.bmp after.bmp || true; } | wc -l)
    ((changed > 3000)) || fail "only $changed bytes changed"
    play "key N" "wait 210"
    same "$(figure hash)" "$hash"
}

# SDL turns SIGTERM into the event of a window being closed.
test_the_window_runs_until_it_is_closed() {
    SDL_VIDEODRIVER=dummy timeout --preserve-status -k 20 2 "$GAME" >said
    has said " playing"
}

run_tests
