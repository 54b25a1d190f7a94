/* Refuses a crowd that plainly cannot fit in memory. The kernel lends more than it has, and would
 * kill the process later rather than fail an allocation. */
#ifndef COVEY_SIM_WORLD_MEMORY_CHECK_H
#define COVEY_SIM_WORLD_MEMORY_CHECK_H

#include <stdint.h>

#include "sim/scenario/scenario.h"

/* Each gives COVEY_OK or COVEY_ERROR_MEMORY, and allocates nothing. */
covey_status covey_check_boids_fit(uint64_t boids, covey_error *error);
/* The boids and the actors that a scenario starts with. */
covey_status covey_check_scenario_fits(const covey_scenario *scenario, covey_error *error);

#endif
