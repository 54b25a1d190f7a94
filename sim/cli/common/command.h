/* How a command describes itself, and the options that several commands share.
 *
 * Each command is described by a `command` in its own file, and sim/cli/check.c is a small example.
 * Parsing, --help, the manual page and the completion script all come from those descriptions. To
 * add a command, write such a file and add a line to sim/cli/commands.c. */
#ifndef COVEY_SIM_CLI_COMMON_COMMAND_H
#define COVEY_SIM_CLI_COMMON_COMMAND_H

#include "sim/cli/common/args.h"

typedef struct command {
    const char *name; /* two words for a subcommand, such as "trace info" */
    exit_status (*perform)(const args *args);
    const char *usage; /* what follows the name in the usage line */
    const char *help;
    const option *operand;        /* takes the arguments that are not options */
    const option *const *options; /* ends in NULL */
    /* A command such as `trace` has a list of subcommands, which ends in NULL, instead of
     * `perform`, `operand` and `options`. */
    const struct command *const *subcommands;
} command;

/* ---- Describing options ---- */

/* OPTIONS() makes a command's list of options. An item is either the address of a shared option, or
 * an OPTION() with the members of `struct option`. INTO() names the member of `args` to fill. */
#define OPTIONS(...) ((const option *const[]){__VA_ARGS__, NULL})
#define OPTION(...) (&(const option){__VA_ARGS__})
#define INTO(member) .offset = offsetof(args, member)

/* Every command's list of options ends with these. */
#define COMMON_OPTIONS &quiet_option, &help_option, &version_option

#define MAX_OPTION_TICKS 1000000000000000

/* ---- Shared options, grouped as in command.c ---- */

extern const option scenario_operand, map_operand, trace_operand;
extern const option set_option, plugin_option, seed_option, ticks_option, threads_option;
extern const option realtime_option, trajectory_option, metrics_option, measure_option,
    every_option, trace_option, capture_option, snapshot_every_option, stats_option;
extern const option from_tick_option, until_tick_option, filter_actor_option, filter_type_option,
    text_out_option;
extern const option neighbours_option, clearance_option, open_above_option, open_values_option,
    size_option, theme_option;
extern const option log_option, json_option, always_json_option, quiet_option, help_option,
    version_option;

#endif
