/* What a world lets in from a snapshot or a trace.
 *
 * A host may send any message, so actors trust no message, nor any state that one can set. This
 * guards the rest: what no run can bring about, and hosts and outputs therefore rely on. */
#ifndef COVEY_SIM_WORLD_VALIDATE_H
#define COVEY_SIM_WORLD_VALIDATE_H

#include <covey/covey.h>

#include "runtime/snapshot/validator.h"

covey_validator covey_world_validator(const covey_world *world);

/* Restores a snapshot of the world's runtime, and leaves any error there. */
covey_status covey_world_restore_checked(covey_world *world, const void *bytes, size_t size);

/* For cell words that came by mail, before a host sees them. */
bool covey_cells_are_on_map(const covey_world *world, const uint32_t *cells, size_t count);

#endif
