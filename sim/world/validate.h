/* Checks the state that a snapshot or a trace brings into a world.
 *
 * A host may send any message, so actors already distrust every message, and any state that a
 * message can set. This module checks the rest: the things that no run can bring about, such as a
 * boid outside the world, and that hosts and outputs therefore rely on. */
#ifndef COVEY_SIM_WORLD_VALIDATE_H
#define COVEY_SIM_WORLD_VALIDATE_H

#include <covey/covey.h>

#include "runtime/snapshot/validator.h"

/* Returns the callbacks that the runtime uses to check each record and bulletin that it reads. */
covey_validator covey_world_validator(const covey_world *world);

/* Restores a snapshot of the world's runtime with those checks. Any error is left in the
 * runtime. */
covey_status covey_world_restore_checked(covey_world *world, const void *bytes, size_t size);

/* Checks packed cell coordinates that came in a message, before a host is shown them. */
bool covey_cells_are_on_map(const covey_world *world, const uint32_t *cells, size_t count);

#endif
