/* The roles' parameters during a run. Once an event has changed them they are a bulletin, so they
 * are hashed, saved and restored with the rest of the state. Any error is left in the runtime. */
#ifndef COVEY_SIM_PLUGIN_PARAMETERS_H
#define COVEY_SIM_PLUGIN_PARAMETERS_H

#include "sim/plugin/spawn.h"

/* Fills in the roles' `bulletin_owner`, and allocates their `parameters`. */
covey_status covey_parameters_register(covey_live_roles *roles, covey_read_arena *arena);

/* Gives one parameter of a role its new value, from the next tick on. */
covey_status covey_parameters_change(const covey_live_roles *roles, const covey_assignment *change);

#endif
