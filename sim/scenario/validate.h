/* What must hold between keys, once each has been found right by itself. */
#ifndef COVEY_SIM_SCENARIO_VALIDATE_H
#define COVEY_SIM_SCENARIO_VALIDATE_H

#include "sim/scenario/scenario.h"

bool covey_check_groups(covey_reader *reader, const covey_scenario *scenario);
/* That each `spawn` event has somewhere to put its boids. */
bool covey_check_spawns(covey_reader *reader, const covey_scenario *scenario);
/* The rules that a change in mid-run could break, for one group. `cause` takes the blame. */
bool covey_check_steering(covey_reader *reader, const covey_scenario *scenario,
                          const covey_boid_group *group, double dt, const covey_node *cause);
/* After the start files have been read. */
bool covey_check_population(covey_reader *reader, const covey_scenario *scenario);

/* Of two values that conflict, either of which may be a default and so NULL, the likelier to be the
 * mistake: what an override set, or else the first. */
const covey_node *covey_likelier_mistake(const covey_node *first, const covey_node *second);

/* Whether a boid may start at this coordinate. The far edge counts, since it wraps to the near. */
bool covey_may_start_at(const covey_scenario *scenario, int axis, double position);
/* Those coordinates, as "from 0 to 400". */
covey_short_string covey_start_range(const covey_scenario *scenario, int axis);

/* The greatest speed that the arithmetic can follow in this world. */
double covey_speed_limit(const covey_scenario *scenario, double dt);

#endif
