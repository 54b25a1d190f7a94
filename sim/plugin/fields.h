/* Structs that a host declares and a scenario fills in: parameters, and the fields of messages.
 *
 * Ids do not exist until there is a world, so in a record as it was read an id's member holds a
 * pointer to its covey_address, or NULL. */
#ifndef COVEY_SIM_PLUGIN_FIELDS_H
#define COVEY_SIM_PLUGIN_FIELDS_H

#include "sim/scenario/schema.h"

/* Makes the key that reads and writes a parameter, whose field has been checked. */
bool covey_field_key_init(covey_reader *reader, covey_key *key, const covey_parameter *parameter);

/* Refuses a key that the section lacks. `owner` and `noun` are such as "gossip" and "parameter". */
const covey_key *covey_field_key_find(covey_reader *reader, const covey_section *section,
                                      const char *owner, const char *noun, const covey_node *entry);

/* Whether a member holds only values that its key would read. */
bool covey_field_is_valid(const covey_key *key, const void *record);

/* The width of each element of a key's member. */
uint32_t covey_field_key_width(const covey_key *key);

/* Turns the addresses in a copy of a record that was read into the ids that they have in a world.
 */
void covey_fields_resolve_ids(const covey_section *section, const covey_world *world, void *record);

#endif
