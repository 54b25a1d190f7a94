/* KEY=VALUE changes to a scenario's tree, made before any of it is interpreted. */
#ifndef COVEY_SIM_SCENARIO_OVERRIDE_H
#define COVEY_SIM_SCENARIO_OVERRIDE_H

#include "sim/io/yaml_tree.h"

/* KEY is a dotted path and VALUE is YAML. Steps of the path that are missing become implied
 * mappings, since it is not yet known which of them stand for lists. */
bool covey_override(covey_reader *reader, covey_node *root, const char *assignment);

/* Sets the items of a default list from an implied mapping, whose keys are indexes. */
bool covey_override_items(covey_reader *reader, covey_node *list, const covey_node *implied);

/* Copies the key of KEY=VALUE, and points `value` at the rest; or at NULL, if there is no '='. A
 * name that holds '=' or ',' may be in double quotes, which the copy leaves out. */
char *covey_assignment_key(covey_reader *reader, const char *assignment, const char **value);

#endif
