#include "sim/scenario/keys_models.h"

#include "actors/models/model.h"
#include "sim/scenario/keys.h"
#include "sim/io/yaml.h"

#define NAME_MODEL(name, NAME, extra) #name,

const char *const covey_model_names[] = {COVEY_EACH_MODEL(NAME_MODEL, ) NULL};

static const covey_section *group_section(void)
{
    return covey_section_find(&covey_top_section, "groups")->section;
}

bool covey_key_fits(const covey_key *key, const void *record)
{
    return !key->models || key->models >> ((const covey_boid_group *)record)->options.model & 1;
}

bool covey_refuse_misfit(covey_reader *reader, covey_binding binding, covey_mark mark)
{
    const covey_boid_group *group = binding.record;
    const covey_section *section = group_section();
    covey_phrase owners = {0}, own = {0};
    for (uint32_t model = 0; model < COVEY_MODEL_COUNT; model++)
        if (binding.key->models >> model & 1)
            covey_phrase_add(&owners, "%s%s", owners.text[0] ? " or " : "",
                             covey_model_names[model]);
    for (const covey_key *key = section->keys; key < section->keys + section->key_count; key++)
        if (key->models && covey_key_fits(key, group))
            covey_phrase_add(&own, "%s%s", own.text[0] ? ", " : "", key->name);
    return COVEY_REFUSE(reader, mark,
                        "%s needs the model %s, but group %s has the model %s, whose own keys are "
                        "%s; remove it, or change model",
                        binding.key->name, owners.text, covey_quote(group->name).text,
                        covey_model_names[group->options.model], own.text);
}

covey_node *covey_model_default(covey_reader *reader, covey_binding binding, covey_mark mark)
{
    const covey_boid_group *group = binding.record;
    return covey_parse_value(reader, binding.key->model_fallbacks[group->options.model], mark);
}

const char *covey_top_speed_key(const covey_group_options *options)
{
    const covey_key *key = group_section()->keys;
    while (key->offset != offsetof(covey_boid_group, options) + covey_model_of(options)->top_speed)
        key++;
    return key->name;
}

bool covey_settle_preference(covey_reader *reader, const covey_node *node, covey_scenario *scenario,
                             void *record)
{
    (void)record;
    return !covey_given(node, "weight") || covey_given(node, "direction") ||
           COVEY_REFUSE(reader, node->key_mark,
                        "prefer has no direction; add 'direction: [1, 0%s]'",
                        scenario->space.axes == 3 ? ", 0" : "");
}
