/* Refuses a number of actors that clearly cannot fit in memory. The operating system overcommits
 * memory, so without this check it would kill the process later instead of failing an
 * allocation. */
#ifndef COVEY_SIM_WORLD_MEMORY_CHECK_H
#define COVEY_SIM_WORLD_MEMORY_CHECK_H

#include <stdint.h>

#include "sim/scenario/scenario.h"

/* These return COVEY_OK or COVEY_ERROR_MEMORY, and allocate nothing. */
covey_status covey_check_boids_fit(uint64_t boids, covey_error *error);
/* Checks the boids and the other actors that a scenario starts with. */
covey_status covey_check_scenario_fits(const covey_scenario *scenario, covey_error *error);

#endif
