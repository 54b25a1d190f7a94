/* Reads and writes a scenario's `actors`, with each role's parameters. */
#include "sim/plugin/roles.h"

#include <stdalign.h>
#include <string.h>

#include "sim/plugin/address.h"
#include "sim/plugin/fields.h"
#include "sim/scenario/groups.h"
#include "sim/scenario/value_types.h"

#define EXAMPLE "node: {behaviour: gossip, count: 100}"

covey_role_entry *covey_role_table_find(const covey_role_table *roles, const char *name,
                                        size_t length)
{
    for (size_t i = 0; i < roles->entry_count; i++) {
        const char *own = roles->entries[i].name;
        if (strncmp(own, name, length) == 0 && !own[length])
            return &roles->entries[i];
    }
    return NULL;
}

/* ---- One role's keys ---- */

static bool read_behaviour(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    const covey_role_table *roles = binding.scenario->roles;
    if (!node->text[0])
        return covey_refuse_value(reader, binding.key, node);
    covey_suggestion suggestion = {.word = node->text};
    for (size_t i = 0; i < roles->offer_count; i++) {
        if (strcmp(roles->offers[i].behaviour.name, node->text) == 0) {
            ((covey_role_entry *)binding.record)->checked_offer = &roles->offers[i];
            return true;
        }
        covey_suggestion_add(&suggestion, roles->offers[i].behaviour.name);
    }
    covey_short_string others = {0};
    if (roles->offer_count)
        covey_short_string_add(&others, ", or %s", covey_suggestion_text(&suggestion).text);
    return COVEY_REFUSE(reader, node->location,
                        "nothing offers the behaviour %s; pass --plugin FILE with the plugin that "
                        "has it (a host puts it in covey_options.offers)%s",
                        covey_quote(node->text).text, others.text);
}

/* A parameter may name any role, so read_parameters reads them once all the roles are known. */
static bool check_parameters(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    return node->kind == COVEY_MAPPING || covey_node_is_blank(node) ||
           covey_refuse_value(reader, binding.key, node);
}

/* These types need no `write`, because write_role writes both keys. */
static const covey_key_type behaviour_type = {read_behaviour, NULL,
                                              .description = "a behaviour's name"};
static const covey_key_type parameters_type = {
    check_parameters, NULL, .description = "names with their values, such as `{fanout: 3}`"};

/* clang-format off */
static const covey_key role_keys[] = {
    {"behaviour", &behaviour_type,
     .help = "The behaviour of these actors, which a plugin or the host must offer. Required."},
    {"count", &covey_whole_type, COVEY_KEY_FIELD(covey_role_entry, count),
     .fallback = "1", .high = COVEY_MAX_ROLE_COUNT,
     .help = "How many actors there are at the start. They are called NAME/0, NAME/1 and so on."},
    {"params", &parameters_type, .fallback = "{}",
     .help = "The behaviour's parameters. `covey check --keys --plugin FILE` lists them."},
};
/* clang-format on */

const covey_section covey_role_section = {
    .path = "actors.NAME", .keys = role_keys, .key_count = COVEY_COUNT(role_keys)};

static bool read_parameter(covey_reader *reader, covey_binding binding,
                           const covey_role_entry *role_entry, const covey_node *given)
{
    const covey_key *key = binding.key;
    const char *behaviour = role_entry->checked_offer->behaviour.name;
    if (!given && !key->fallback)
        return COVEY_REFUSE(reader, role_entry->node->key_location,
                            "%s needs the parameter %s; add it under params, as %s", behaviour,
                            key->name, covey_key_describe(key).text);
    covey_location declared = {
        .origin = covey_reader_format(reader, "%s's default %s", behaviour, key->name)};
    return declared.origin && covey_key_read(reader, binding, given, declared);
}

static bool read_parameters(covey_reader *reader, covey_scenario *scenario,
                            covey_role_entry *role_entry)
{
    const covey_checked_offer *checked_offer = role_entry->checked_offer;
    const covey_section *section = &checked_offer->parameters;
    const covey_node *node = covey_given(role_entry->node, "params");
    for (const covey_node *entry = node ? node->first : NULL; entry; entry = entry->next)
        if (!covey_field_key_find(reader, section, checked_offer->behaviour.name, "parameter",
                                  entry))
            return false;
    size_t size = checked_offer->offer.parameters_size, alignment = alignof(max_align_t);
    role_entry->offset = scenario->roles->parameters_size;
    scenario->roles->parameters_size += (size + alignment - 1) / alignment * alignment;
    if (!(role_entry->written = covey_reader_alloc(reader, size)))
        return false;
    for (const covey_key *key = section->keys; key < section->keys + section->key_count; key++)
        if (!read_parameter(reader, (covey_binding){key, scenario, role_entry->written}, role_entry,
                            covey_given(node, key->name)))
            return false;
    return true;
}

/* ---- The roles ---- */

static bool check_name(covey_reader *reader, const covey_scenario *scenario,
                       const covey_node *entry)
{
    if (!covey_is_valid_name(entry->key) || strpbrk(entry->key, "/."))
        return COVEY_REFUSE(reader, entry->key_location,
                            "%s cannot name actors; use 1 to %d bytes of printable text, with no "
                            "'/' or '.'",
                            covey_quote(entry->key).text, COVEY_MAX_NAME_BYTES);
    if (covey_is_built_in_name(entry->key) || covey_group_named(scenario, entry->key))
        return COVEY_REFUSE(reader, entry->key_location, "%s already names %s; choose another name",
                            covey_quote(entry->key).text,
                            covey_is_built_in_name(entry->key) ? "one of covey's own actors"
                                                               : "a group of boids");
    return entry->kind == COVEY_MAPPING ||
           COVEY_REFUSE(reader, entry->location, "%s must hold keys, as in '" EXAMPLE "', not %s",
                        covey_quote(entry->key).text, covey_node_describe(entry).text);
}

/* A role with no behaviour often comes from a misspelt name in an override's path. */
static bool refuse_missing_behaviour(covey_reader *reader, const covey_node *roles,
                                     const covey_node *entry)
{
    covey_suggestion suggestion = {.word = entry->key};
    for (const covey_node *other = roles->first; other; other = other->next)
        if (covey_given(other, "behaviour"))
            covey_suggestion_add(&suggestion, other->key);
    if (entry->implied && suggestion.known.text[0])
        return COVEY_REFUSE(reader, entry->key_location, "there are no actors called %s; %s",
                            covey_quote(entry->key).text, covey_suggestion_text(&suggestion).text);
    return COVEY_REFUSE(reader, entry->key_location,
                        "%s has no behaviour; add one, as in '" EXAMPLE "'",
                        covey_quote(entry->key).text);
}

static bool read_roles(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    covey_scenario *scenario = binding.scenario;
    covey_role_table *roles = scenario->roles;
    if ((node->kind != COVEY_MAPPING && !covey_node_is_blank(node)) ||
        node->count > COVEY_MAX_ROLES)
        return COVEY_REFUSE(reader, node->location,
                            "actors must map up to %d names to their keys, as in '" EXAMPLE
                            "', but is %s",
                            COVEY_MAX_ROLES, covey_node_describe(node).text);
    if (!(roles->entries = covey_reader_alloc(reader, node->count * sizeof(covey_role_entry))))
        return false;
    for (const covey_node *entry = node->first; entry; entry = entry->next) {
        covey_role_entry *role_entry = &roles->entries[roles->entry_count++];
        *role_entry = (covey_role_entry){.name = entry->key, .node = entry};
        if (!check_name(reader, scenario, entry) ||
            !covey_section_read(reader, &covey_role_section, entry, scenario, role_entry))
            return false;
        if (!role_entry->checked_offer)
            return refuse_missing_behaviour(reader, node, entry);
    }
    for (size_t i = 0; i < roles->entry_count; i++)
        if (!read_parameters(reader, scenario, &roles->entries[i]))
            return false;
    return true;
}

static void write_role(covey_emitter *writer, covey_scenario *scenario,
                       const covey_role_entry *role_entry)
{
    const covey_checked_offer *checked_offer = role_entry->checked_offer;
    covey_emit_begin_mapping(writer);
    covey_emit_key(writer, "behaviour", false);
    covey_emit_string(writer, checked_offer->behaviour.name);
    covey_emit_key(writer, "count", false);
    covey_emit(writer, "%u", role_entry->count);
    if (checked_offer->parameters.key_count) {
        covey_emit_key(writer, "params", true);
        covey_section_write(writer, &checked_offer->parameters, scenario, role_entry->written);
    }
    covey_emit_end_mapping(writer);
}

static void write_roles(covey_emitter *writer, covey_binding binding)
{
    const covey_role_table *roles = binding.scenario->roles;
    covey_emit_begin_mapping(writer);
    for (size_t i = 0; i < roles->entry_count; i++) {
        covey_emit_key(writer, roles->entries[i].name, true);
        write_role(writer, binding.scenario, &roles->entries[i]);
    }
    covey_emit_end_mapping(writer);
}

static covey_short_string describe_roles(const covey_key *key)
{
    return covey_short_printf("up to %d names, each with the keys of `%s`", COVEY_MAX_ROLES,
                              key->section->path);
}

const covey_key_type covey_roles_type = {read_roles, write_roles, .describe = describe_roles};
