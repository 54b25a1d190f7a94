/* They are all strict. A built-in actor fails by itself only when the model or its input is wrong,
 * which a restart would hide and not mend. */
#include "actors/setup_supervised.h"

#include <covey/supervision.h>

#include "actors/boid/goals.h"

/* A boid is still where it was, but has lost its way. An arrival must not be counted twice. */
static void forget_route(void *state, const void *wreck, covey_id boid, const void *settings)
{
    (void)wreck, (void)boid, (void)settings;
    ((covey_boid *)state)->route &= COVEY_ROUTE_LASTING_BITS;
}

covey_status covey_flocking_supervise(const covey_flocking *flocking, covey_id supervisor)
{
    const covey_cast *cast = &flocking->cast;
    /* The states of the tally, the keeper and a courier are what others have entrusted to them:
     * counts, edits that are still to be made, and the host's request. */
    const covey_child children[] = {
        {cast->boids, .salvage = forget_route, .keeps_state = true, .keeps_annex = true},
        {covey_kind_of(cast->tally), .keeps_state = true},
        {covey_kind_of(cast->keeper), .keeps_state = true},
        {cast->couriers, .keeps_state = true},
        {.id = cast->navigators},
        {.id = cast->flock},
        {.id = cast->flood},
        {.id = cast->paths},
    };
    covey_status status = COVEY_OK;
    for (size_t i = 0; status == COVEY_OK && i < COVEY_COUNT(children); i++) {
        covey_child child = children[i];
        child.restart = COVEY_STRICT;
        if (child.id != COVEY_NOBODY)
            status = covey_runtime_supervise(cast->runtime, supervisor, &child, sizeof child);
    }
    return status;
}
