#!/usr/bin/env bash
# Tests commands, options and help.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/tap.bash"

test_help_goes_to_standard_output_and_lists_what_there_is() {
    covey 0 --help
    has out "  run "
    has out "  check "
    has out sweep
    covey 0 run -h
    has out "--trajectory FILE"
    mv out first
    covey 0 help run
    cmp out first
}

test_the_headers_have_the_version_of_the_library() {
    covey 0 --version
    same "$(cat out)" "covey $(sed -n 's/^#define COVEY_VERSION_[A-Z]* //p' \
        "$COVEY_SOURCE/include/covey/version.h" | paste -sd.)"
}

test_the_version_is_printed() {
    covey 0 --version
    grep -qxE 'covey [0-9]+\.[0-9]+\.[0-9]+' out
    covey 0 run --version
    has out "covey "
}

test_every_option_is_in_the_reference() {
    local command option
    for command in run check field path; do
        covey 0 "$command" --help
        grep -oE -- '--[a-z]+' out >options
        while read -r option; do
            has "$COVEY_SOURCE/docs/reference/command.md" "\`$option"
        done <options
    done
}

test_bad_usage_is_status_2_with_a_remedy() {
    refused "Usage: covey COMMAND"
    refused "see 'covey --help'" fly
    refused "did you mean 'covey run s.yaml'?" s.yaml
    refused "run needs a scenario" run
    refused "check needs a scenario" check
    refused "one scenario" run s.yaml s.yaml
    refused "its own --set" run s.yaml --set seed=1 ticks=2
    refused "did you mean --threads?" run s.yaml --thread 2
    refused "check has no option --metrics" check s.yaml --metrics m.csv
    refused "--json takes no value" run s.yaml --json=yes
    refused "--metrics needs a value" run s.yaml --metrics
    refused "--metrics needs a value" run s.yaml --metrics --json
    refused "--keys stands alone" check --keys s.yaml
}

test_a_number_out_of_range_is_told_the_range() {
    refused "--threads must be a whole number from 1 to 64, not '0'" run s.yaml --threads 0
    refused "--threads must be" run s.yaml --threads 65
    refused "--every must be" run s.yaml --every 0
    refused "--ticks must be" run s.yaml --ticks -1
    refused "--ticks must be" run s.yaml --ticks 2.5
    refused "--ticks must be" run s.yaml --ticks 1e99999999999
    refused "--seed must be" run s.yaml --seed 18446744073709551616
}

test_options_may_be_joined_to_their_values_and_come_in_any_order() {
    covey 0 check --ticks=1e3 --seed 18_446_744_073_709_551_615 s.yaml --set=dt=2 --set ticks=5
    same "$(head -n 3 out)" $'seed: 18446744073709551615\nticks: 1000\ndt: 2'
    cp s.yaml ./--odd
    covey 0 check -- --odd
}

test_an_unknown_kernel_is_status_2() {
    COVEY_SIMD=abacus refused abacus run s.yaml
}

run_tests
