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

/* The most memory that this process could use: the machine's, or less under a cgroup or a ulimit.
 */

typedef struct covey_memory_bound {
    uint64_t bytes;
    const char *source; /* for messages, such as "the limit on this process (ulimit -v)" */
} covey_memory_bound;

/* The lowest bound, on a machine with this much RAM and swap. `root` goes before the paths in /proc
 * and /sys, and is "" except in tests. It allocates nothing. */
covey_memory_bound covey_memory_bound_under(const char *root, uint64_t ram, uint64_t swap);

/* The lowest bound on this machine, with its swap. */
covey_memory_bound covey_memory_bound_with_swap(void);

#endif
