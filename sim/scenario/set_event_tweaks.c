#include "sim/scenario/set_event_tweaks.h"

#include <stdlib.h>
#include <string.h>

#include "sim/world/network.h"
#include "sim/plugin/parameters.h"
#include "sim/plugin/fields.h"
#include "sim/io/diagnostics_suggestion.h"

struct covey_tweak {
    const char *path;
    const covey_casting *casting;    /* for a parameter; otherwise it is for a link */
    const covey_scenario_link *link; /* NULL for that between the boids and the flock */
    const covey_key *key;
    void *record; /* whose field for the key holds the new value */
    covey_tweak *next;
};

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

static bool refuse_role(covey_reader *reader, const covey_company *company, const char *path,
                        covey_mark mark)
{
    covey_phrase name = {0};
    covey_phrase_add(&name, "%.*s", (int)strcspn(path, "."), path);
    covey_suggestion suggestion = {.word = name.text};
    for (size_t i = 0; i < company->casting_count; i++)
        covey_suggestion_offer(&suggestion, company->castings[i].role.name);
    return COVEY_REFUSE(reader, mark, "there are no actors called %s; %s",
                        covey_quote(name.text).text,
                        company->casting_count ? covey_suggestion_phrase(&suggestion).text
                                               : "add them under actors");
}

static bool follow_to_parameter(covey_reader *reader, const covey_scenario *scenario,
                                covey_tweak *tweak, covey_mark mark)
{
    const covey_company *company = scenario->company;
    const char *path = after(tweak->path, "actors");
    tweak->casting = covey_casting_called(company, path, strcspn(path, "."));
    if (!tweak->casting)
        return refuse_role(reader, company, path, mark);
    const covey_repertoire *repertoire = tweak->casting->repertoire;
    path = after(after(path, tweak->casting->role.name), "params");
    if (!path || !*path || strchr(path, '.'))
        return COVEY_REFUSE(reader, mark,
                            "%s cannot change in mid-run; set can change a parameter as a whole, "
                            "as in actors.%s.params.NAME",
                            covey_quote(tweak->path).text, tweak->casting->role.name);
    tweak->key = covey_record_find(reader, &repertoire->parameters, repertoire->behaviour.name,
                                   "parameter", &(covey_node){.key = path, .key_mark = mark});
    if (tweak->key && !tweak->key->is_live)
        return COVEY_REFUSE(reader, mark, "%s fixes %s at the start; give it under params instead",
                            repertoire->behaviour.name, path);
    return tweak->key &&
           (tweak->record = covey_reader_take(reader, repertoire->offer.parameters_size));
}

static bool follow_to_conditions(covey_reader *reader, const covey_scenario *scenario,
                                 covey_tweak *tweak, covey_mark mark)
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
        covey_record_find(reader, &covey_network_section, tweak->link ? "a link" : "network",
                          "changeable key", &(covey_node){.key = path, .key_mark = mark});
    return tweak->key && (tweak->record = covey_reader_take(reader, sizeof(covey_network)));
}

bool covey_tweak_read(covey_reader *reader, covey_binding binding, const char *path,
                      const covey_node *node)
{
    covey_tweak *tweak = covey_reader_take(reader, sizeof *tweak);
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

void covey_tweaks_write(covey_writer *writer, covey_binding binding)
{
    const covey_event *event = binding.record;
    for (const covey_tweak *tweak = event->tweaks; tweak; tweak = tweak->next) {
        covey_write_key(writer, tweak->path, false);
        tweak->key->type->write(writer,
                                (covey_binding){tweak->key, binding.scenario, tweak->record});
    }
}

static covey_status change_conditions(const covey_tweak *tweak, covey_world *world)
{
    covey_network conditions = covey_wiring_now(world, tweak->link);
    size_t offset = tweak->key->offset;
    memcpy((char *)&conditions + offset, (const char *)tweak->record + offset, tweak->key->size);
    return covey_wiring_change(world, tweak->link, &conditions);
}

covey_status covey_tweaks_make(const covey_tweak *tweaks, covey_world *world)
{
    covey_status status = COVEY_OK;
    for (const covey_tweak *tweak = tweaks; tweak && status == COVEY_OK; tweak = tweak->next)
        status = tweak->casting ? covey_parameters_change(tweak->casting, tweak->key, tweak->record)
                                : change_conditions(tweak, world);
    return status;
}
