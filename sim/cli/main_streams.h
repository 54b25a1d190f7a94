/* The standard streams, in whatever state they were handed over. */
#ifndef COVEY_SIM_CLI_MAIN_STREAMS_H
#define COVEY_SIM_CLI_MAIN_STREAMS_H

#include "sim/cli/main_exit.h"

void streams_open(void);
/* Returns the command's `status`, unless something that it printed was lost. */
exit_status streams_close(exit_status status);

#endif
