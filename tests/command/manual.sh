#!/usr/bin/env bash
# Tests the manual page and the completion script.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/tap.bash"

# offered WORD...: prints what Tab offers at the end of `covey WORD...`.
offered() {
    covey 0 --completion
    # shellcheck source=/dev/null
    source out
    COMP_WORDS=(covey "$@") COMP_CWORD=$#
    _covey || true
    echo "${COMPREPLY[*]}"
}

test_tab_completes_commands_options_choices_and_files() {
    same "$(offered ru)" run
    same "$(offered help fie)" field
    same "$(offered run s.yaml --traj)" --trajectory
    same "$(offered check --traj)" ""
    same "$(offered path --neighbours '')" "4 8"
    same "$(offered path --neighbours =)" "4 8"
    same "$(offered path --neighbours = 4)" "4"
    same "$(offered run s.y)" s.yaml
    same "$(offered run --metrics sta)" start.csv
    same "$(offered run --threads '')" ""
}

test_the_manual_has_every_command_and_each_of_its_options() {
    local command option words
    covey 0 --manual
    tr -d '\134' <out >page
    { "$COVEY" --help && "$COVEY" trace --help; } |
        sed -nE '/^  trace  /d; s/^  ([a-z]+( [a-z]+)?)  .*/\1/p' >commands
    has commands path
    while read -r command; do
        sed -n "/^.SS covey $command/,/^.S[SH] /p" page >section
        has section ".B covey $command"
        read -ra words <<<"$command"
        covey 0 "${words[@]}" --help
        sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' out | sed '/--help/d; /--version/d' >options
        while read -r option; do has section "fB${option}fR"; done <options
    done <commands
}

run_tests
