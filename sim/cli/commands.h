/* The table of commands. */
#ifndef COVEY_SIM_CLI_COMMANDS_H
#define COVEY_SIM_CLI_COMMANDS_H

#include "sim/cli/common/command.h"

/* Points to each command, and ends in NULL. */
extern const command *const commands[];

#endif
