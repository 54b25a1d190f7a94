/* The part of a boid that catches, or is caught.
 *
 * A predator whose answer names a prey sends that boid "catch". The prey gives in to the first that
 * it hears, which is the lowest by number, and stops. So it is caught once, and only the predator
 * that is told "fed" has to wait for its cooldown. */
#ifndef COVEY_ACTORS_BOID_PREDATION_H
#define COVEY_ACTORS_BOID_PREDATION_H

#include "actors/params.h"

/* Part of the handler for wide answers. */
void covey_boid_send_catches(covey_context *context, const covey_params *params,
                             const covey_run *run);

/* The handlers for "catch" and "fed". */
void covey_boid_on_catch(covey_context *context, void *state, const covey_message *message);
void covey_boid_on_fed(covey_context *context, void *state, const covey_message *message);

#endif
