/* The commands, and the options that each takes. */
#ifndef COVEY_SIM_CLI_COMMANDS_H
#define COVEY_SIM_CLI_COMMANDS_H

#include "sim/cli/args.h"

typedef struct command {
    const char *name;
    /* NULL for one that has a `family`. */
    exit_status (*perform)(const request *request);
    const char *usage; /* what follows its name */
    const char *help;
    const option *operand;
    const option *const *options; /* ends in NULL */
    /* For one such as `trace`, which has only these: commands whose names are two words. */
    const struct command *family;
} command;

/* Ends in one without a name. */
extern const command commands[];

exit_status perform_run(const request *request);
exit_status perform_replay(const request *request);
exit_status perform_resume(const request *request);
exit_status perform_trace_info(const request *request);
exit_status perform_trace_recover(const request *request);
exit_status perform_check(const request *request);
exit_status perform_sweep(const request *request);
exit_status perform_view(const request *request);
exit_status perform_field(const request *request);
exit_status perform_path(const request *request);
exit_status perform_serve(const request *request);
exit_status perform_keygen(const request *request);
/* What `path` does when it is given --queries. */
exit_status perform_queries(const request *request);

#endif
