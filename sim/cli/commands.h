/* The commands, and the options that each takes. */
#ifndef COVEY_SIM_CLI_COMMANDS_H
#define COVEY_SIM_CLI_COMMANDS_H

#include "sim/cli/args.h"

typedef struct command {
    const char *name;
    /* NULL for one that has a `family`. */
    exit_status (*perform)(const args *args);
    const char *usage; /* what follows its name */
    const char *help;
    const option *operand;
    const option *const *options; /* ends in NULL */
    /* For one such as `trace`, which has only these: commands whose names are two words. */
    const struct command *family;
} command;

/* Ends in one without a name. */
extern const command commands[];

exit_status perform_run(const args *args);
exit_status perform_replay(const args *args);
exit_status perform_resume(const args *args);
exit_status perform_trace_info(const args *args);
exit_status perform_trace_recover(const args *args);
exit_status perform_check(const args *args);
exit_status perform_sweep(const args *args);
exit_status perform_view(const args *args);
exit_status perform_field(const args *args);
exit_status perform_path(const args *args);
exit_status perform_serve(const args *args);
exit_status perform_keygen(const args *args);
/* What `path` does when it is given --queries. */
exit_status perform_queries(const args *args);

#endif
