/* Rows that several threads compose at once, and that reach their file in order. */
#ifndef COVEY_SIM_CLI_RUN_TRAJECTORY_RELAY_H
#define COVEY_SIM_CLI_RUN_TRAJECTORY_RELAY_H

#include "sim/cli/format/output_file.h"

/* Puts one leg's rows in `draft`, by output_room and output_reach alone. */
typedef void relay_leg(const void *user, size_t leg, output *draft);

/* On the calling thread, and as many more as can be had up to `threads`. */
void relay_run(output *output, size_t legs, uint32_t threads, relay_leg *compose, const void *user);

#endif
