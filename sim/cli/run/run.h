/* What `run`, `replay` and `resume` do once they have a world. */
#ifndef COVEY_SIM_CLI_RUN_RUN_H
#define COVEY_SIM_CLI_RUN_RUN_H

#include "sim/cli/args.h"

/* Steps it to its end with the outputs that were asked for, and prints the summary. If the world
 * fails, that is for the caller to report, and is left in `failure`; with NULL it is reported here.
 */
exit_status run_world(const request *request, covey_world *world, covey_error *failure);

#endif
