/* The commands, and the options that each takes. */
#ifndef COVEY_SIM_CLI_COMMANDS_H
#define COVEY_SIM_CLI_COMMANDS_H

#include "sim/cli/common/args.h"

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

#endif
