/* The manual page and the completion script, made from the table of commands so that neither can
 * fall behind it. Both go to standard output. */
#ifndef COVEY_SIM_CLI_MANUAL_H
#define COVEY_SIM_CLI_MANUAL_H

#include "sim/cli/common/process.h"

exit_status print_manual(void);
exit_status print_completion(void);

#endif
