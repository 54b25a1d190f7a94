/* The keys `flee`, `chase` and `catch`. Each is a mapping from the names of groups to the options
 * of that relation with them. */
#ifndef COVEY_SIM_SCENARIO_PREDATION_H
#define COVEY_SIM_SCENARIO_PREDATION_H

#include "sim/scenario/schema.h"

/* All three are read into a group's `targets`. */
extern const covey_key_type covey_flee_type, covey_chase_type, covey_catch_key_type;
/* The keys under each group's name. `chase` has the same keys as `flee`. */
extern const covey_section covey_flee_section, covey_catch_section;

bool covey_is_relation_key(const covey_key *key);

/* A change that an event's `set` makes to `flee`, `chase` or `catch`. */
typedef struct covey_relation_change covey_relation_change;

/* `path` is what follows the key in the dotted path, such as "", "hawks" or "hawks.weight". Returns
 * NULL after a failure. */
covey_relation_change *covey_relation_change_read(covey_reader *reader, covey_scenario *scenario,
                                                  const covey_key *key, const char *path,
                                                  const covey_node *node);
void covey_relation_change_write(covey_emitter *writer, covey_scenario *scenario,
                                 covey_relation_change *change);
bool covey_relation_change_apply(covey_reader *reader, const covey_relation_change *change,
                                 covey_target_groups *targets);

#endif
