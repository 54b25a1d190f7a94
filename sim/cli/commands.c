/* The list of commands, in the order in which help shows them. Each is defined in its own file. */
#include "sim/cli/commands.h"

/* clang-format off */
#define COMMANDS(X) \
    X(run_command) \
    X(check_command) \
    X(view_command) \
    X(field_command) \
    X(path_command) \
    X(replay_command) \
    X(resume_command) \
    X(trace_command) \
    X(sweep_command) \
    X(serve_command) \
    X(keygen_command)

#define TRACE_SUBCOMMANDS(X) \
    X(trace_info_command) \
    X(trace_recover_command) \
    X(trace_dump_command) \
    X(trace_state_command) \
    X(trace_diff_command) \
    X(trace_export_command)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const command name;
COMMANDS(DECLARE_COMMAND)
TRACE_SUBCOMMANDS(DECLARE_COMMAND)

#define ADDRESS_OF(name) &(name),

const command *const commands[] = {COMMANDS(ADDRESS_OF) NULL};

const command trace_command = {
    .name = "trace",
    .usage = "COMMAND TRACE [OPTION...]",
    .help = "Look into a trace",
    .subcommands = (const command *const[]){TRACE_SUBCOMMANDS(ADDRESS_OF) NULL},
};
