/* What the host's calls on a world share: their checks, and their ways of failing. Each of these
 * leaves any error in the world. */
#ifndef COVEY_SIM_HOST_API_H
#define COVEY_SIM_HOST_API_H

#include "sim/world/world.h"

/* A macro, so that static analysis sees what it gives. */
#define COVEY_BAD_CALL(world, ...)                                                                 \
    (covey_error_set(&(world)->error, COVEY_ERROR_ARGUMENT, __VA_ARGS__), COVEY_ERROR_ARGUMENT)

typedef covey_status covey_host_call(covey_world *world, void *task);

/* These catch up the desk, and do the work in the standard conventions. A replay takes no change.
 */
covey_status covey_host_query(covey_world *world, covey_host_call *work, void *task);
covey_status covey_host_change(covey_world *world, covey_host_call *work, void *task);

/* Fills in a struct that starts with its struct_size, as far as the host's goes. */
covey_status covey_copy_to_host(covey_world *world, void *hosts, const void *own, size_t size,
                                const char *type);

covey_status covey_check_group(covey_world *world, uint32_t group);
/* `what` is its name in the message. */
covey_status covey_check_position(covey_world *world, const double *position, const char *what);
covey_status covey_check_map(covey_world *world);
/* That there is a map too. */
covey_status covey_check_area(covey_world *world, covey_rectangle area);

/* Finds a boid, or says that its id is stale or wrong. */
covey_status covey_find_pending_boid(covey_world *world, covey_id id,
                                     covey_pending_boid *pending_boid);
/* Why an id is not that of a living actor of a kind, each of which is called a `noun`. */
covey_status covey_refuse_id(covey_world *world, covey_id id, covey_id kind, const char *noun);

#endif
