/* The keys of `world` that say how to read its map file. */
#include "sim/scenario/world_map_keys.h"

#include "sim/io/number.h"
#include "sim/scenario/value_types.h"

static bool check_has_map(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    return binding.scenario->map_path ||
           COVEY_REFUSE(reader, node->mark,
                        "%s says how to read a map file, but the world has no map; add one, or "
                        "remove %s",
                        binding.key->name, binding.key->name);
}

/* ---- open_above ---- */

static bool read_threshold(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    binding.scenario->has_open_above = true;
    return check_has_map(reader, binding, node) && covey_number_type.read(reader, binding, node);
}

static void write_threshold(covey_writer *writer, covey_binding binding)
{
    covey_number_type.write(writer, binding);
}

static covey_phrase explain_threshold(const covey_key *key)
{
    return covey_number_type.explain(key);
}

const covey_key_type covey_open_above_type = {read_threshold, write_threshold, explain_threshold,
                                              false};

/* ---- open_values ---- */

static bool read_values(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    bool is_list = node->kind == COVEY_LIST;
    size_t count = is_list ? node->count : 1;
    if (count == 0 || count > COVEY_MAX_OPEN_VALUES)
        return covey_refuse_value(reader, binding.key, node);
    double *values = covey_reader_take(reader, count * sizeof *values);
    if (!values || !check_has_map(reader, binding, node))
        return false;
    const covey_node *item = is_list ? node->first : node;
    for (size_t i = 0; i < count; i++, item = item->next)
        if (!covey_number_read(item->text, &values[i]))
            return covey_refuse_value(reader, binding.key, item);
    binding.scenario->open_values = values;
    binding.scenario->open_value_count = count;
    return true;
}

static void write_values(covey_writer *writer, covey_binding binding)
{
    for (size_t i = 0; i < binding.scenario->open_value_count; i++)
        covey_write(writer, "%s%s", i ? ", " : "[",
                    covey_number_phrase(binding.scenario->open_values[i]).text);
    covey_write(writer, "]");
}

static covey_phrase explain_values(const covey_key *key)
{
    (void)key;
    covey_phrase phrase = {0};
    covey_phrase_add(&phrase, "a number, or a list of up to %d", COVEY_MAX_OPEN_VALUES);
    return phrase;
}

const covey_key_type covey_open_values_type = {read_values, write_values, explain_values, true};

covey_map_options covey_map_options_of(const covey_scenario *scenario)
{
    return (covey_map_options){sizeof(covey_map_options),
                               scenario->has_open_above ? &scenario->open_above : NULL,
                               scenario->open_values, scenario->open_value_count};
}
