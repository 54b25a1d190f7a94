#include "sim/scenario/set_event.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/io/diagnostics.h"
#include "sim/plugin/fields.h"
#include "sim/plugin/roles.h"
#include "sim/scenario/groups.h"
#include "sim/scenario/keys.h"
#include "sim/scenario/network.h"
#include "sim/scenario/predation.h"
#include "sim/scenario/validate.h"

#define LONGEST_PATH 300
#define MOST_REPEATS_REHEARSED 20000
#define NO_GROUP UINT32_MAX

struct covey_assignment {
    const char *path;
    const covey_key *key;
    uint32_t group; /* or NO_GROUP */
    void *record;   /* a group or a covey_timing, whose field for the key holds the new value */
    /* In place of that, for `flee`, `chase` or `catch`; and what follows that key in the path. */
    covey_relation_change *quarry;
    const char *rest;
    struct covey_assignment *next;
};

/* ---- Following a dotted key ---- */

static bool refuse_fixed(covey_reader *reader, const covey_assignment *change, covey_location mark)
{
    return COVEY_REFUSE(reader, mark,
                        "%s cannot change in mid-run; set can change dt, flock.poll_every, "
                        "network, links, actors' params and how "
                        "a group steers and navigates, as in groups.NAME.max_speed, while block, "
                        "open and cost change the map and spawn adds boids",
                        covey_quote(change->path).text);
}

/* Fills in the key and the group. */
static bool follow(covey_reader *reader, const covey_scenario *scenario, covey_assignment *change,
                   covey_location mark)
{
    const char *path = change->path;
    for (const covey_section *section = &covey_top_section; section && *path;) {
        covey_short_string step = {0};
        size_t length = strcspn(path, ".");
        covey_short_string_add(&step, "%.*s", (int)length, path);
        path += length + (path[length] == '.');
        change->key = covey_section_find(section, step.text);
        if (!change->key)
            return covey_refuse_unknown(
                reader, section,
                &(covey_node){.key = step.text, .key_mark = mark, .kind = COVEY_MAPPING});
        if (change->key->type == &covey_groups_type && *path &&
            !covey_take_group(reader, scenario, mark, &path, &change->group))
            return false;
        if (covey_is_relation_key(change->key)) {
            change->rest = path;
            return true;
        }
        section = change->key->type->is_list ? NULL : change->key->section;
    }
    if (!change->key || !change->key->is_live)
        return refuse_fixed(reader, change, mark);
    return !*path || COVEY_REFUSE(reader, mark, "set cannot change a part of %s; give it whole",
                                  change->key->name);
}

/* ---- Reading ---- */

static bool append(covey_reader *reader, covey_event *event, covey_assignment *change,
                   covey_location mark)
{
    covey_assignment **last = &event->changes;
    for (; *last; last = &(*last)->next)
        if ((*last)->key == change->key && (*last)->group == change->group &&
            (!change->rest || strcmp((*last)->rest, change->rest) == 0))
            return COVEY_REFUSE(reader, mark, "this event sets %s twice; keep one of them",
                                covey_quote(change->path).text);
    *last = change;
    return true;
}

static bool read_change(covey_reader *reader, covey_binding binding, const char *path,
                        const covey_node *node)
{
    if (covey_is_tweak(path))
        return covey_tweak_read(reader, binding, path, node);
    covey_assignment *change = covey_reader_alloc(reader, sizeof *change);
    if (!change)
        return false;
    *change = (covey_assignment){.path = path, .group = NO_GROUP};
    if (!follow(reader, binding.scenario, change, node->key_mark))
        return false;
    if (change->rest) {
        change->quarry =
            covey_relation_change_read(reader, binding.scenario, change->key, change->rest, node);
        return change->quarry && append(reader, binding.record, change, node->key_mark);
    }
    bool has_group = change->group != NO_GROUP;
    change->record =
        covey_reader_alloc(reader, has_group ? sizeof(covey_boid_group) : sizeof(covey_timing));
    if (!change->record)
        return false;
    if (has_group) {
        const covey_boid_group *group = &binding.scenario->groups[change->group];
        *(covey_boid_group *)change->record =
            (covey_boid_group){group->name, .options.model = group->options.model};
    }
    bool has_default = covey_key_fits(change->key, change->record);
    const covey_node *given = covey_node_is_null(node) && has_default ? NULL : node;
    return covey_key_read(reader, (covey_binding){change->key, binding.scenario, change->record},
                          given, node->mark) &&
           append(reader, binding.record, change, node->key_mark);
}

/* A mapping within one continues its key, so that an override can add to an event's `set`. */
static bool read_entries(covey_reader *reader, covey_binding binding, const char *prefix,
                         const covey_node *mapping)
{
    for (const covey_node *entry = mapping->first; entry; entry = entry->next) {
        if (strlen(prefix) + strlen(entry->key) > LONGEST_PATH)
            return COVEY_REFUSE(reader, entry->key_mark,
                                "no key is this long; write one such as groups.NAME.max_speed");
        bool goes_on = entry->kind == COVEY_MAPPING && entry->count > 0;
        const char *path =
            covey_reader_format(reader, "%s%s%s", prefix, entry->key, goes_on ? "." : "");
        if (!path || !(goes_on ? read_entries : read_change)(reader, binding, path, entry))
            return false;
    }
    return true;
}

static bool read_changes(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    return node->kind == COVEY_MAPPING ? read_entries(reader, binding, "", node)
                                       : covey_refuse_value(reader, binding.key, node);
}

static void write_changes(covey_emitter *writer, covey_binding binding)
{
    const covey_event *event = binding.record;
    covey_emit_begin_mapping(writer);
    for (const covey_assignment *change = event->changes; change; change = change->next) {
        covey_emit_key(writer, change->path, false);
        if (change->quarry)
            covey_relation_change_write(writer, binding.scenario, change->quarry);
        else
            change->key->type->write(
                writer, (covey_binding){change->key, binding.scenario, change->record});
    }
    covey_tweaks_write(writer, binding);
    covey_emit_end_mapping(writer);
}

static covey_short_string explain_changes(const covey_key *key)
{
    (void)key;
    return (covey_short_string){"dotted keys with their values, such as `{dt: 0.5}`"};
}

const covey_key_type covey_set_key_type = {read_changes, write_changes, explain_changes, false};

/* ---- Making them ---- */

static bool assign(covey_reader *reader, covey_live_settings *settings,
                   const covey_assignment *change)
{
    if (change->quarry)
        return covey_relation_change_apply(reader, change->quarry,
                                           &settings->groups[change->group].options.targets);
    char *record = change->group == NO_GROUP ? (char *)&settings->timing
                                             : (char *)&settings->groups[change->group];
    size_t offset = change->key->offset;
    memcpy(record + offset, (const char *)change->record + offset, change->key->size);
    return true;
}

static void give_goals(covey_group_options *options, const covey_event *event)
{
    options->goals = event->goals.points;
    options->goal_count = event->goals.count;
}

static bool check_change(covey_reader *reader, const covey_scenario *scenario,
                         const covey_live_settings *settings, const covey_assignment *change,
                         const covey_node *cause)
{
    for (uint32_t group = 0; group < scenario->group_count; group++)
        if ((change->group == NO_GROUP || change->group == group) &&
            !covey_check_steering(reader, scenario, &settings->groups[group], settings->timing.dt,
                                  cause))
            return false;
    return true;
}

bool covey_apply_changes(covey_reader *reader, const covey_scenario *scenario,
                         covey_live_settings *settings, const covey_event *event, uint64_t tick)
{
    if (event->action == COVEY_GOAL_EVENT)
        give_goals(&settings->groups[event->group].options, event);
    for (const covey_assignment *change = event->changes; change; change = change->next)
        if (!assign(reader, settings, change))
            return false;
    for (const covey_assignment *change = event->changes; change; change = change->next) {
        if (!check_change(reader, scenario, settings, change, covey_given(event->node, "set"))) {
            covey_error broken = *reader->error;
            covey_error_set(reader->error, broken.status, "%s (at tick %" PRIu64 ")",
                            broken.message, tick);
            return false;
        }
    }
    return true;
}

bool covey_check_set_events(covey_reader *reader, const covey_scenario *scenario)
{
    covey_schedule schedule;
    covey_live_settings settings = {.timing = scenario->timing};
    size_t size = scenario->group_count * sizeof *scenario->groups;
    settings.groups = covey_reader_alloc(reader, size);
    if (!settings.groups || !covey_schedule_init(reader, &schedule, scenario->events,
                                                 scenario->event_count, 1U << COVEY_SET_EVENT))
        return false;
    if (size)
        memcpy(settings.groups, scenario->groups, size);

    size_t repeats = 0;
    for (uint64_t tick = covey_schedule_next(&schedule, 0);
         tick != COVEY_NEVER && repeats < MOST_REPEATS_REHEARSED;
         tick = covey_schedule_next(&schedule, tick)) {
        covey_event_cursor agenda = covey_event_cursor_at(&schedule, tick);
        for (const covey_event *event; (event = covey_event_cursor_next(&agenda));) {
            if (!covey_apply_changes(reader, scenario, &settings, event, tick))
                return false;
            repeats += tick > event->at;
        }
    }
    return true;
}

/* The rest of a path after its first step, or NULL if that is some other step. */
static const char *after(const char *path, const char *step)
{
    size_t length = strlen(step);
    if (strncmp(path, step, length) != 0 || (path[length] && path[length] != '.'))
        return NULL;
    return path + length + (path[length] == '.');
}

bool covey_is_tweak(const char *path)
{
    return after(path, "actors") || after(path, "network") || after(path, "links");
}

static bool refuse_role(covey_reader *reader, const covey_role_table *roles, const char *path,
                        covey_location mark)
{
    covey_short_string name = {0};
    covey_short_string_add(&name, "%.*s", (int)strcspn(path, "."), path);
    covey_suggestion suggestion = {.word = name.text};
    for (size_t i = 0; i < roles->entry_count; i++)
        covey_suggestion_add(&suggestion, roles->entries[i].name);
    return COVEY_REFUSE(
        reader, mark, "there are no actors called %s; %s", covey_quote(name.text).text,
        roles->entry_count ? covey_suggestion_text(&suggestion).text : "add them under actors");
}

static bool follow_to_parameter(covey_reader *reader, const covey_scenario *scenario,
                                covey_tweak *tweak, covey_location mark)
{
    const covey_role_table *roles = scenario->roles;
    const char *path = after(tweak->path, "actors");
    tweak->role_entry = covey_role_table_find(roles, path, strcspn(path, "."));
    if (!tweak->role_entry)
        return refuse_role(reader, roles, path, mark);
    const covey_checked_offer *checked_offer = tweak->role_entry->checked_offer;
    path = after(after(path, tweak->role_entry->name), "params");
    if (!path || !*path || strchr(path, '.'))
        return COVEY_REFUSE(reader, mark,
                            "%s cannot change in mid-run; set can change a parameter as a whole, "
                            "as in actors.%s.params.NAME",
                            covey_quote(tweak->path).text, tweak->role_entry->name);
    tweak->key =
        covey_field_key_find(reader, &checked_offer->parameters, checked_offer->behaviour.name,
                             "parameter", &(covey_node){.key = path, .key_mark = mark});
    if (tweak->key && !tweak->key->is_live)
        return COVEY_REFUSE(reader, mark, "%s fixes %s at the start; give it under params instead",
                            checked_offer->behaviour.name, path);
    return tweak->key &&
           (tweak->record = covey_reader_alloc(reader, checked_offer->offer.parameters_size));
}

static bool follow_to_conditions(covey_reader *reader, const covey_scenario *scenario,
                                 covey_tweak *tweak, covey_location mark)
{
    const char *path = after(tweak->path, "network");
    if (path && !covey_check_network(reader, scenario, mark))
        return false;
    if (!path) {
        path = after(tweak->path, "links");
        size_t digits = strspn(path, "0123456789");
        unsigned long long index = strtoull(path, NULL, 10);
        if (!digits || path[digits] != '.' || index >= scenario->link_count)
            return COVEY_REFUSE(
                reader, mark,
                "%s is no key of a link; write one such as links.0.loss, for one of "
                "the %zu in links, counting from 0",
                covey_quote(tweak->path).text, scenario->link_count);
        tweak->link = &scenario->links[index];
        path += digits + 1;
    }
    tweak->key =
        covey_field_key_find(reader, &covey_network_section, tweak->link ? "a link" : "network",
                             "changeable key", &(covey_node){.key = path, .key_mark = mark});
    return tweak->key && (tweak->record = covey_reader_alloc(reader, sizeof(covey_network)));
}

bool covey_tweak_read(covey_reader *reader, covey_binding binding, const char *path,
                      const covey_node *node)
{
    covey_tweak *tweak = covey_reader_alloc(reader, sizeof *tweak);
    if (!tweak)
        return false;
    tweak->path = path;
    if (!(after(path, "actors") ? follow_to_parameter : follow_to_conditions)(
            reader, binding.scenario, tweak, node->key_mark))
        return false;
    covey_tweak **last = &((covey_event *)binding.record)->tweaks;
    for (; *last; last = &(*last)->next)
        if (strcmp((*last)->path, path) == 0)
            return COVEY_REFUSE(reader, node->key_mark,
                                "this event sets %s twice; keep one of them",
                                covey_quote(path).text);
    *last = tweak;
    bool takes_default = covey_node_is_null(node) && tweak->key->fallback;
    return covey_key_read(reader, (covey_binding){tweak->key, binding.scenario, tweak->record},
                          takes_default ? NULL : node, node->mark);
}

void covey_tweaks_write(covey_emitter *writer, covey_binding binding)
{
    const covey_event *event = binding.record;
    for (const covey_tweak *tweak = event->tweaks; tweak; tweak = tweak->next) {
        covey_emit_key(writer, tweak->path, false);
        tweak->key->type->write(writer,
                                (covey_binding){tweak->key, binding.scenario, tweak->record});
    }
}
