/* The values that define groups, and those that refer to them by name. */
#ifndef COVEY_SIM_SCENARIO_GROUPS_H
#define COVEY_SIM_SCENARIO_GROUPS_H

#include "sim/scenario/schema.h"

#define COVEY_MAX_NAME_BYTES 200

/* Names, each with the key's section; kept in the scenario's `groups`. */
extern const covey_key_type covey_groups_type;
/* A name or a list of them; kept in a group's `flocks_with`. */
extern const covey_key_type covey_flocks_with_type;
/* One name; kept as a uint32_t, which is the group's number. */
extern const covey_key_type covey_group_type;

/* Whether it is printable, and 1 to COVEY_MAX_NAME_BYTES long. */
bool covey_is_valid_name(const char *name);

/* NULL if there is no group of that name. */
const covey_boid_group *covey_group_named(const covey_scenario *scenario, const char *name);
/* Gives the number of the group of that name, or refuses the name at `mark`. */
bool covey_find_group(covey_reader *reader, const covey_scenario *scenario, const char *name,
                      covey_location mark, uint32_t *index);
/* The same for the name that a dotted path begins with, which it then moves past. */
bool covey_take_group(covey_reader *reader, const covey_scenario *scenario, covey_location mark,
                      const char **path, uint32_t *group);

/* The places that a group heads for. */

/* A point or a list of them, inside the world, which must have been read. Its field has the layout
 * of covey_goals. */
extern const covey_key_type covey_goals_type;

#endif
