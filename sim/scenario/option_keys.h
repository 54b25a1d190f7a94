/* Turns the rows of the tables of options (actors/options.h) into keys of a group. Such a key may
 * belong to only some models, and its default may differ between them. */
#ifndef COVEY_SIM_SCENARIO_OPTION_KEYS_H
#define COVEY_SIM_SCENARIO_OPTION_KEYS_H

#include "sim/scenario/schema.h"

/* Makes the key for the cursor's option. The key's record is a covey_boid_group. */
covey_key covey_key_of_option(const covey_option_cursor *cursor);

/* Returns false if `record` is a group whose model does not have the key. */
bool covey_key_fits(const covey_key *key, const void *record);
/* Reports such a key. The message names the models that have it, and the group's own keys. */
bool covey_refuse_other_models_key(covey_reader *reader, covey_binding binding,
                                   covey_location mark);
/* Returns the default, as YAML, that the binding's group has for a key that fits it. */
const char *covey_model_default(covey_binding binding);

/* These write the parts of a key's row in `covey check --keys` that depend on the models. */
void covey_document_option_defaults(covey_emitter *writer, const covey_option *option);
void covey_document_option_models(covey_emitter *writer, const covey_option *option);

#endif
