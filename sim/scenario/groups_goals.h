/* The places that a group heads for. */
#ifndef COVEY_SIM_SCENARIO_GROUPS_GOALS_H
#define COVEY_SIM_SCENARIO_GROUPS_GOALS_H

#include "sim/scenario/schema.h"

/* A point or a list of them, inside the world, which must have been read. Its field has the layout
 * of covey_goals. */
extern const covey_key_type covey_goals_type;

#endif
