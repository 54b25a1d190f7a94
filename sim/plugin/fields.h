/* Keys for the structs that a host declares and a scenario fills in, which are a role's parameters
 * and the fields of a message.
 *
 * Ids do not exist until there is a world. So in a record that has only been read, a member that is
 * an id holds a pointer to its covey_address, or NULL. */
#ifndef COVEY_SIM_PLUGIN_FIELDS_H
#define COVEY_SIM_PLUGIN_FIELDS_H

#include "sim/scenario/schema.h"

/* Makes the key that reads and writes a parameter. The parameter's field must have been checked. */
bool covey_field_key_init(covey_reader *reader, covey_key *key, const covey_parameter *parameter);

/* Returns the section's key for `entry`, or sets an error and returns NULL. The error uses `owner`
 * and `noun`, as in "gossip has no parameter". The section must not have rows that stand for
 * options. */
const covey_key *covey_field_key_find(covey_reader *reader, const covey_section *section,
                                      const char *owner, const char *noun, const covey_node *entry);

/* Returns whether every element of the key's member is in the key's range. */
bool covey_field_is_valid(const covey_key *key, const void *record);

/* Returns the width in bytes of each element of the key's member. */
uint32_t covey_field_key_width(const covey_key *key);

/* Replaces the addresses in a record with the ids that they have in a world. Give it a copy of the
 * record that was read. */
void covey_fields_resolve_ids(const covey_section *section, const covey_world *world, void *record);

#endif
