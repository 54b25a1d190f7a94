/* The supervisor that every world has, over its built-in actors and its scenario's `actors`. */
#ifndef COVEY_SIM_WORLD_WORLD_SUPERVISOR_H
#define COVEY_SIM_WORLD_WORLD_SUPERVISOR_H

#include <covey/covey.h>

/* The roles must have been staged. */
covey_status covey_world_supervise(covey_world *world, covey_error *error);

#endif
