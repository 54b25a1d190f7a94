/* Checks the rules that involve several keys, after each key has been checked by itself. */
#ifndef COVEY_SIM_SCENARIO_VALIDATE_H
#define COVEY_SIM_SCENARIO_VALIDATE_H

#include "sim/scenario/scenario.h"

bool covey_check_groups(covey_reader *reader, const covey_scenario *scenario);
/* Checks that each `spawn` event has somewhere to put its boids. */
bool covey_check_spawns(covey_reader *reader, const covey_scenario *scenario);
/* Checks, for one group, the rules that a change in mid-run could break. An error is reported at
 * `cause`. */
bool covey_check_steering(covey_reader *reader, const covey_scenario *scenario,
                          const covey_boid_group *group, double dt, const covey_node *cause);
/* Checks the total number of boids. The start files must have been read. */
bool covey_check_population(covey_reader *reader, const covey_scenario *scenario);

/* Returns whichever of two conflicting values is likelier to be the mistake: one that an override
 * set, or else the first. Either may be NULL, which stands for a default. */
const covey_node *covey_node_to_blame(const covey_node *first, const covey_node *second);

/* Returns whether a boid may start at this coordinate. The far edge is allowed, since it wraps to
 * the near one. */
bool covey_may_start_at(const covey_scenario *scenario, int axis, double position);
/* Describes those coordinates, as in "from 0 to 400". */
covey_short_string covey_start_range(const covey_scenario *scenario, int axis);

/* Returns the greatest speed that the arithmetic can handle in this world. */
double covey_speed_limit(const covey_scenario *scenario, double dt);

#endif
