/* Overrides are KEY=VALUE changes, as from --set. They are made to a scenario's YAML tree before
 * any of it is interpreted. */
#ifndef COVEY_SIM_SCENARIO_OVERRIDE_H
#define COVEY_SIM_SCENARIO_OVERRIDE_H

#include "sim/io/yaml_tree.h"

/* Applies one override. KEY is a dotted path and VALUE is YAML. A step of the path that is missing
 * becomes a mapping marked `implied`, since it is not yet known whether it stands for a list. */
bool covey_override(covey_reader *reader, covey_node *root, const char *assignment);

/* Applies an implied mapping, whose keys are indexes, to the items of a key's default list. */
bool covey_override_items(covey_reader *reader, covey_node *list, const covey_node *implied);

/* Returns a copy of the KEY of KEY=VALUE, and points `value` at the rest, or sets it to NULL if
 * there is no '='. A name that contains '=' or ',' may be in double quotes, which the copy leaves
 * out. */
char *covey_assignment_key(covey_reader *reader, const char *assignment, const char **value);

#endif
