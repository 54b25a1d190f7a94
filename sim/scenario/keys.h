/* Every key that a scenario may have. */
#ifndef COVEY_SIM_SCENARIO_KEYS_H
#define COVEY_SIM_SCENARIO_KEYS_H

#include "sim/scenario/schema.h"

/* Its record is the covey_scenario, and the other sections are reached through it. */
extern const covey_section covey_top_section;

/* The keys that only some models have, and the defaults that differ between them. */

/* For a key's `models`. */
#define COVEY_OF(NAME) (1U << COVEY_MODEL_##NAME)

/* In the order of their numbers; ends in NULL. */
extern const char *const covey_model_names[];

/* False for a key of another model than that of the group in `record`. */
bool covey_key_fits(const covey_key *key, const void *record);
/* Says whose key it is, and what the group's own are. */
bool covey_refuse_other_models_key(covey_reader *reader, covey_binding binding,
                                   covey_location mark);

/* A key's `derive`, for one that has `model_fallbacks`. */
covey_node *covey_model_default(covey_reader *reader, covey_binding binding, covey_location mark);

/* The key that gives a group its top speed. */
const char *covey_top_speed_key(const covey_group_options *options);

/* A section's `settle`, for `prefer`. */
bool covey_finish_preference(covey_reader *reader, const covey_node *node, covey_scenario *scenario,
                             void *record);

#endif
