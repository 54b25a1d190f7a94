/* Prints the manual page and the bash completion script on standard output. Both are made from the
 * table of commands, so neither can fall behind it. */
#ifndef COVEY_SIM_CLI_MANUAL_H
#define COVEY_SIM_CLI_MANUAL_H

#include "sim/cli/common/process.h"

exit_status print_manual(void);
exit_status print_completion(void);

#endif
