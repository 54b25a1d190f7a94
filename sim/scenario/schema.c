#include "sim/scenario/schema.h"

#include <string.h>

#include "sim/io/diagnostics.h"
#include "sim/io/yaml.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/option_keys.h"
#include "sim/scenario/override.h"
#include "sim/scenario/predation.h"

bool covey_key_next(covey_key_cursor *cursor)
{
    while (cursor->row < cursor->section->key_count) {
        const covey_key *row = &cursor->section->keys[cursor->row];
        if (row->name) {
            cursor->key = *row;
            cursor->row++;
            return true;
        }
        while (covey_option_next(&cursor->options)) {
            if (cursor->options.option->category == row->category) {
                cursor->key = covey_key_of_option(&cursor->options);
                return true;
            }
        }
        cursor->options = (covey_option_cursor){0};
        cursor->row++;
    }
    return false;
}

covey_key covey_section_find(const covey_section *section, const char *name)
{
    for (covey_key_cursor at = {.section = section}; covey_key_next(&at);)
        if (strcmp(at.key.name, name) == 0)
            return at.key;
    return (covey_key){0};
}

bool covey_refuse_value(covey_reader *reader, const covey_key *key, const covey_node *node)
{
    return COVEY_REFUSE(reader, node->mark, "%s must be %s, not %s", key->name,
                        key->type->explain(key).text, covey_node_describe(node).text);
}

/* ---- Unknown keys ---- */

/* The section, this one or one inside it, that has a key of this name. */
static const covey_section *home_of(const covey_section *section, const char *name)
{
    if (covey_section_find(section, name).name)
        return section;
    const covey_section *home = NULL;
    for (size_t i = 0; i < section->key_count && !home; i++)
        if (section->keys[i].section)
            home = home_of(section->keys[i].section, name);
    return home;
}

static covey_short_string place_of(const covey_section *section)
{
    covey_short_string place = {0};
    covey_short_string_add(&place, "%s%s", section->path[0] ? "under " : "at the top level",
                           section->path);
    return place;
}

static covey_short_string remedy_for(const covey_section *section, const covey_node *entry)
{
    covey_suggestion suggestion = {.word = entry->key};
    for (covey_key_cursor at = {.section = section}; covey_key_next(&at);)
        covey_suggestion_add(&suggestion, at.key.name);

    covey_short_string remedy = {0};
    const covey_section *home = home_of(&covey_top_section, entry->key);
    /* 'group' is likelier to be 'groups' here than an event's key astray. */
    bool lacks_plural = suggestion.nearest && suggestion.distance == 1 &&
                        strncmp(suggestion.nearest, entry->key, strlen(entry->key)) == 0;
    if (home && !lacks_plural)
        covey_short_string_add(&remedy, "it belongs %s", place_of(home).text);
    else if (entry->anchored && section == &covey_top_section && !suggestion.nearest)
        covey_short_string_add(&remedy, "a key that only holds an anchor must start with '%s'",
                               COVEY_EXTENSION_PREFIX);
    else if (strpbrk(entry->key, ":=") && covey_node_is_blank(entry))
        covey_short_string_add(&remedy, "write 'key: value', with a space after the colon");
    else
        remedy = covey_suggestion_text(&suggestion);
    return remedy;
}

bool covey_refuse_unknown(covey_reader *reader, const covey_section *section,
                          const covey_node *entry)
{
    return COVEY_REFUSE(reader, entry->key_mark, "unknown key %s %s; %s",
                        covey_quote(entry->key).text, place_of(section).text,
                        remedy_for(section, entry).text);
}

static bool check_keys(covey_reader *reader, const covey_section *section, const covey_node *node)
{
    for (const covey_node *entry = node->first; entry; entry = entry->next) {
        bool is_holder =
            section == &covey_top_section &&
            strncmp(entry->key, COVEY_EXTENSION_PREFIX, strlen(COVEY_EXTENSION_PREFIX)) == 0;
        if (!is_holder && !covey_section_find(section, entry->key).name)
            return covey_refuse_unknown(reader, section, entry);
    }
    return true;
}

/* ---- Reading ---- */

/* A list that has no default starts empty, for overrides to add to. */
static covey_node *default_of(covey_reader *reader, covey_binding binding, covey_location mark)
{
    const covey_key *key = binding.key;
    if (!key->fallback)
        return covey_node_new(reader, COVEY_LIST, mark);
    if (key->derive)
        return key->derive(reader, binding, mark);
    return covey_yaml_parse_value(reader,
                                  key->option ? covey_model_default(binding) : key->fallback, mark);
}

bool covey_key_read(covey_reader *reader, covey_binding binding, const covey_node *given,
                    covey_location mark)
{
    const covey_key *key = binding.key;
    if (!covey_key_fits(key, binding.record))
        return !given || covey_refuse_other_models_key(reader, binding, given->key_mark);
    if (given && !(given->implied && key->type->is_list))
        return key->type->read(reader, binding, given);
    if (!key->fallback && !given)
        return true;

    /* The limit is on what was written. */
    size_t written = reader->node_count;
    reader->node_count = 0;
    covey_node *value = default_of(reader, binding, given ? given->mark : mark);
    reader->node_count = written;
    return value && (!given || covey_override_items(reader, value, given)) &&
           key->type->read(reader, binding, value);
}

bool covey_section_read(covey_reader *reader, const covey_section *section, const covey_node *node,
                        covey_scenario *scenario, void *record)
{
    covey_key_cursor at = {.section = section};
    if (node->kind != COVEY_MAPPING && !covey_node_is_blank(node) && !covey_node_is_null(node)) {
        (void)covey_key_next(&at);
        return COVEY_REFUSE(reader, node->mark, "%s must hold keys such as '%s: %s', not %s",
                            covey_quote(node->key).text, at.key.name, at.key.fallback,
                            covey_node_describe(node).text);
    }
    if (!check_keys(reader, section, node))
        return false;
    while (covey_key_next(&at))
        if (!covey_key_read(reader, (covey_binding){&at.key, scenario, record},
                            covey_given(node, at.key.name), node->key_mark))
            return false;
    return !section->settle || section->settle(reader, node, scenario, record);
}

/* ---- Writing ---- */

static bool is_written(const covey_key *key, const void *record)
{
    if (!covey_key_fits(key, record) || (key->applies && !key->applies(record)))
        return false;
    const unsigned char *field = (const unsigned char *)record + key->offset;
    bool is_zero = key->omits_zero;
    for (size_t i = 0; is_zero && i < key->size; i++)
        is_zero = field[i] == 0;
    return !is_zero;
}

void covey_section_write(covey_emitter *writer, const covey_section *section,
                         covey_scenario *scenario, void *record)
{
    covey_emit_begin_mapping(writer);
    for (covey_key_cursor at = {.section = section}; covey_key_next(&at);) {
        const covey_key *key = &at.key;
        if (!is_written(key, record))
            continue;
        if (writer->keeps_key && !writer->keeps_key(writer->user, key->name))
            continue;
        covey_emit_key(writer, key->name, key->section || covey_is_relation_key(key));
        key->type->write(writer, (covey_binding){key, scenario, record});
    }
    covey_emit_end_mapping(writer);
}

static void document_key(covey_emitter *writer, const covey_key *key)
{
    covey_emit(writer, "| `%s` | %s | ", key->name, key->type->explain(key).text);
    if (!key->fallback)
        covey_emit(writer, "none");
    else if (key->option)
        covey_document_option_defaults(writer, key->option);
    else if (key->derive)
        covey_emit(writer, "%s", key->fallback);
    else
        covey_emit(writer, "`%s`", key->fallback);
    covey_emit(writer, " | ");
    if (key->option)
        covey_document_option_models(writer, key->option);
    covey_emit(writer, "%s |\n", key->help);
}

static void document_live_keys(covey_emitter *writer, const covey_section *section)
{
    size_t listed = 0;
    for (covey_key_cursor at = {.section = section}; covey_key_next(&at);)
        if (at.key.is_live)
            covey_emit(writer, "%s`%s`", listed++ ? ", " : "\nAn event's `set` can change ",
                       at.key.name);
    covey_emit(writer, "%s", listed ? ".\n" : "");
}

void covey_section_document(covey_emitter *writer, const covey_section *section)
{
    if (section->path[0])
        covey_emit(writer, "\n### `%s`\n\n", section->path);
    else
        covey_emit(writer, "### Top level\n\n");
    covey_emit(writer, "| Key | Value | Default | Meaning |\n| --- | --- | --- | --- |\n");
    for (covey_key_cursor at = {.section = section}; covey_key_next(&at);)
        document_key(writer, &at.key);
    document_live_keys(writer, section);
    for (size_t i = 0; i < section->key_count; i++)
        if (section->keys[i].section)
            covey_section_document(writer, section->keys[i].section);
}

/* ---- A section as a value ---- */

static bool read_inner(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    return covey_section_read(reader, binding.key->section, node, binding.scenario, binding.record);
}

static void write_inner(covey_emitter *writer, covey_binding binding)
{
    covey_section_write(writer, binding.key->section, binding.scenario, binding.record);
}

static covey_short_string explain_inner(const covey_key *key)
{
    covey_short_string phrase = {0};
    covey_short_string_add(&phrase, "the keys of `%s`", key->section->path);
    return phrase;
}

const covey_key_type covey_section_type = {read_inner, write_inner, explain_inner, false};
