/* The roles' parameters in mid-run. Those that events have changed are a bulletin, so they are
 * hashed, saved and restored with the rest of the state. */
#ifndef COVEY_SIM_PLUGIN_PARAMETERS_H
#define COVEY_SIM_PLUGIN_PARAMETERS_H

#include "sim/plugin/spawn.h"

/* These leave any error in the company's runtime. */

/* Fills in the company's `noticeboard`, and makes room for its `parameters`. */
covey_status covey_parameters_register(covey_live_roles *roles, covey_read_arena *store);

/* Gives one parameter of a role the value that it has in `record`, from the next tick on. */
covey_status covey_parameters_change(const covey_live_roles *roles, const covey_assignment *change);

#endif
