/* `covey check` validates a scenario and prints it with its defaults, or lists all the keys. */
#include <stdio.h>

#include "sim/cli/common/command.h"

static exit_status perform_check(const args *args)
{
    if (args->keys && (args->scenario || args->override_count || args->json))
        return report_error(STATUS_BAD_INPUT, "--keys stands alone: 'covey check --keys'");
    if (!args->keys && !args->scenario)
        return report_error(STATUS_BAD_INPUT,
                            "check needs a scenario, as in 'covey check flock.yaml'");

    covey_options options = args_world_options(args);
    covey_format format = args->json ? COVEY_FORMAT_JSON : COVEY_FORMAT_YAML;
    covey_error error;
    char *text;
    covey_status status =
        args->keys ? covey_scenario_keys(&text, &options, &error)
                   : covey_scenario_check(&text, args->scenario, format, &options, &error);
    if (status != COVEY_OK)
        return report_library_error(&error);
    if (!args->quiet || args->json || args->keys)
        (void)fputs(text, stdout);
    covey_release(&options.allocator, text);
    return STATUS_DONE;
}

/* clang-format off */
const command check_command = {
    .name = "check",
    .perform = perform_check,
    .usage = "SCENARIO [OPTION...]",
    .help = "Validate a scenario, and print it with the defaults filled in",
    .operand = &scenario_operand,
    .options = OPTIONS(
        &set_option, &plugin_option, &seed_option, &ticks_option,
        OPTION("keys", 0, NULL, take_flag, INTO(keys),
            .help = "list every key that a scenario may have, instead"),
        &json_option,
        COMMON_OPTIONS),
};
/* clang-format on */
