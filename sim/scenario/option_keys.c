/* Makes a group's keys from the tables of options, and handles what differs between models. */
#include "sim/scenario/option_keys.h"

#include "actors/models/model.h"
#include "sim/scenario/value_types.h"

static const covey_key_type *type_of(const covey_option *option)
{
    switch (option->form) {
    case COVEY_DISTANCE_OPTION:
        return &covey_distance_type;
    case COVEY_RADIUS_OPTION:
        return &covey_radius_type;
    case COVEY_LIMIT_OPTION:
        return &covey_limit_type;
    case COVEY_VECTOR_OPTION:
        return &covey_direction_type;
    default:
        if (option->parameter.words)
            return &covey_choice_type;
        return option->parameter.field.type == COVEY_U32 ? &covey_whole_type : &covey_number_type;
    }
}

/* Returns the default in the first model that has one, or NULL. */
static const char *first_default(const covey_option *option)
{
    const char *fallback = NULL;
    for (uint32_t model = 0; !fallback && model < COVEY_MODEL_COUNT; model++)
        fallback = covey_option_default(option, model);
    return fallback;
}

covey_key covey_key_of_option(const covey_option_cursor *cursor)
{
    const covey_option *option = cursor->option;
    const covey_parameter *parameter = &option->parameter;
    return (covey_key){.name = parameter->field.name,
                       .type = type_of(option),
                       .offset = offsetof(covey_boid_group, options) + cursor->offset,
                       .size = parameter->field.size,
                       .fallback =
                           parameter->fallback ? parameter->fallback : first_default(option),
                       .low = parameter->low,
                       .high = parameter->high,
                       .words = parameter->words,
                       .omits_zero = option->form == COVEY_LIMIT_OPTION,
                       .option = option,
                       .is_live = true,
                       .help = parameter->help};
}

static uint32_t model_of(const void *record)
{
    return ((const covey_boid_group *)record)->options.model;
}

bool covey_key_fits(const covey_key *key, const void *record)
{
    const uint32_t models = key->option ? covey_option_models(key->option) : 0;
    return !models || models >> model_of(record) & 1;
}

bool covey_refuse_other_models_key(covey_reader *reader, covey_binding binding, covey_location mark)
{
    const covey_boid_group *group = binding.record;
    covey_short_string owners = {0}, own_keys = {0};
    for (uint32_t model = 0; model < COVEY_MODEL_COUNT; model++)
        if (covey_option_models(binding.key->option) >> model & 1)
            covey_short_string_add(&owners, "%s%s", owners.text[0] ? " or " : "",
                                   covey_model_names[model]);
    for (covey_option_cursor at = {0}; covey_option_next(&at);)
        if (covey_option_models(at.option) >> model_of(group) & 1)
            covey_short_string_add(&own_keys, "%s%s", own_keys.text[0] ? ", " : "",
                                   at.option->parameter.field.name);
    return COVEY_REFUSE(reader, mark,
                        "%s needs the model %s, but group %s has the model %s, whose own keys are "
                        "%s; remove it, or change model",
                        binding.key->name, owners.text, covey_quote(group->name).text,
                        covey_model_names[model_of(group)], own_keys.text);
}

const char *covey_model_default(covey_binding binding)
{
    return covey_option_default(binding.key->option, model_of(binding.record));
}

void covey_document_option_defaults(covey_emitter *writer, const covey_option *option)
{
    const char *usual = first_default(option);
    covey_emit(writer, "`%s`", usual);
    for (uint32_t model = 0; model < COVEY_MODEL_COUNT; model++) {
        const char *fallback = covey_option_default(option, model);
        if (fallback && strcmp(fallback, usual) != 0)
            covey_emit(writer, "; for `%s`, `%s`", covey_model_names[model], fallback);
    }
}

void covey_document_option_models(covey_emitter *writer, const covey_option *option)
{
    for (uint32_t model = 0, left = covey_option_models(option); left; model++, left >>= 1)
        if (left & 1)
            covey_emit(writer, "`%s`%s", covey_model_names[model], left > 1 ? ", " : ": ");
}
