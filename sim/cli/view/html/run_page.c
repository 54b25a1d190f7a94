/* `covey view --out FILE.html`, for a scenario or a trace. */
#include "sim/cli/view/html/run_page.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "sim/cli/format/number.h"
#include "sim/cli/view/html/frames.h"
#include "sim/cli/view/html/series.h"
#include "sim/cli/view/view.h"

/* The camera's reach in an open world is the mean over this many frames on each side. */
#define STEADYING_FRAMES 10

typedef struct take {
    showing *showing;
    reel reel;
    series series;
} take;

static exit_status watch(void *user, bool is_last)
{
    take *take = user;
    if (reel_watch(&take->reel, is_last) && series_watch(&take->series, take->reel.world, is_last))
        return STATUS_DONE;
    return complain(STATUS_FAILED, "out of memory for the page; lower --budget");
}

/* ---- The data ---- */

static double steady_reach(const reel *reel, size_t index)
{
    size_t first = index > STEADYING_FRAMES ? index - STEADYING_FRAMES : 0, count = 0;
    double sum = 0;
    for (; first + count < reel->count && first + count <= index + STEADYING_FRAMES; count++)
        sum += reel->frames[first + count].focus.reach;
    return sum / (double)count;
}

static void write_frames(const reel *reel, bool is_exact, page *page)
{
    json_text *data = &page->data, rules = {0};
    size_t roster = 0, rule_count = 0;
    json_text_raw(&rules, "[");
    write_raw(data, "frames", "[");
    for (size_t i = 0; i < reel->count; i++) {
        const frame *frame = &reel->frames[i], *before = i ? frame - 1 : NULL;
        write_raw(data, NULL, "\n{");
        write_number(data, "tick", (double)frame->tick);
        write_numbers(data, "centre", frame->focus.centre, frame->sample.dimensions);
        write_number(data, "reach", steady_reach(reel, i));
        write_numbers(data, "sent", frame->sent, frame->flow_count);
        sample_write(&frame->sample, before ? &before->sample : NULL, &roster, is_exact, page);
        backdrop_write(&reel->workshop, &frame->backdrop, before ? &before->backdrop : NULL, page,
                       &rules, &rule_count);
        json_text_raw(data, "}");
    }
    json_text_raw(data, "]");
    write_raw(data, "rules", json_text_view(&rules));
    json_text_raw(data, "]");
    data->has_failed |= rules.has_failed;
    json_text_release(&rules);
}

static void write_world(const reel *reel, json_text *data)
{
    const covey_world_info *info = &reel->workshop.info;
    write_numbers(data, "size", info->size, info->dimensions);
    write_string(data, "edges", info->edges);
    write_raw(data, "grid", info->map_width ? "" : "null");
    if (info->map_width)
        relief_write_grid(&reel->workshop.relief, data);
    write_raw(data, "groups", "[");
    for (uint32_t group = 0; group < info->group_count; group++)
        write_string(data, NULL, covey_world_group_name(reel->world, group));
    json_text_raw(data, "],\"gates\":[");
    double line[4];
    const char *name;
    for (size_t i = 0; (name = covey_world_gate(reel->world, i, line)); i++) {
        write_raw(data, NULL, "{");
        write_string(data, "name", name);
        write_numbers(data, "line", line, COVEY_COUNT(line));
        json_text_raw(data, "}");
    }
    json_text_raw(data, "]");
}

/* ---- In words ---- */

COVEY_PRINTF(2, 3) static void say(json_text *text, const char *format, ...)
{
    char words[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    json_text_raw(text, words);
}

static void tell_world(const reel *reel, json_text *facts)
{
    const covey_world_info *info = &reel->workshop.info;
    size_t most = 0;
    bool varies = false;
    for (size_t i = 0; i < reel->count; i++) {
        most = reel->frames[i].alive > most ? reel->frames[i].alive : most;
        varies |= reel->frames[i].alive != reel->frames[0].alive;
    }
    say(facts, "%s%s boid%s · ", varies ? "Up to " : "", grouped(most).text, plural(most));
    if (strcmp(info->edges, "open") == 0)
        say(facts, "an open %" PRIu32 "-D world", info->dimensions);
    else
        for (uint32_t axis = 0; axis < info->dimensions; axis++)
            say(facts, "%s%g", axis ? " × " : "", info->size[axis]);
    say(facts, "%s", strcmp(info->edges, "wrap") == 0 ? ", wrapped" : "");
}

static void tell_facts(const reel *reel, json_text *facts)
{
    if (reel->workshop.info.group_count || reel->workshop.info.map_width)
        tell_world(reel, facts);
    else
        say(facts, "Actors with no place in a world");
    say(facts, " · ticks %s to %s", grouped(reel->frames[0].tick).text,
        grouped(reel->frames[reel->count - 1].tick).text);
}

static void tell_thinning(const take *take, bool is_exact, json_text *notes)
{
    const reel *reel = &take->reel;
    uint32_t scale = reel->workshop.relief.scale;
    whole_number asked = take->showing->request->every;
    bool fits = is_exact && reel->every == (asked.given ? asked.value : 1) &&
                reel->boid_every == 1 && !reel->routes.is_full;
    if (fits && reel->every == 1)
        say(notes, reel->workshop.info.group_count ? "Every boid is here at every tick."
                                                   : "Every tick is here.");
    else if (fits)
        say(notes, "Thinned by --every:");
    else
        say(notes, "Thinned, for a budget of %g MB:", (double)take->showing->look->budget / 1e6);
    if (reel->every > 1)
        say(notes, " one tick in %s is kept, and motion between them is interpolated;",
            grouped(reel->every).text);
    if (reel->boid_every > 1)
        say(notes, " one boid in %s is kept, by number, but all of any group of up to %d;",
            grouped(reel->boid_every).text, SMALL_GROUP);
    if (!is_exact)
        say(notes, " positions are rounded to 16 bits and velocities to 8;");
    if (reel->routes.is_full)
        say(notes, " the later paths are left out;");
    if (notes->size && notes->bytes[notes->size - 1] == ';')
        notes->bytes[notes->size - 1] = '.';
    if (scale > 1)
        say(notes, " The map is shown in blocks of %" PRIu32 " × %" PRIu32 " cells.", scale, scale);
    if (take->series.every > 1 && reel->every > 1)
        say(notes, " Metrics are %sat every frame and at one tick in %s.",
            reel->workshop.info.group_count ? "of all the boids, " : "",
            grouped(take->series.every).text);
}

static void compose(const take *take, bool is_exact, page *page)
{
    const look *look = take->showing->look;
    const reel *reel = &take->reel;
    json_text *data = &page->data, facts = {0}, notes = {0};
    page_begin(page, look, "run", take->showing->request->scenario);
    write_raw(data, "exact", is_exact ? "true" : "false");
    write_string(data, "colour", look->by_heading ? "heading" : "group");
    write_string(data, "field", take->showing->request->viewing.field);
    write_number(data, "trail", (double)look->trail);
    write_numbers(data, "turn", (double[]){look->yaw, look->pitch}, 2);
    write_world(reel, data);
    write_frames(reel, is_exact, page);
    write_number(
        data, "routes",
        (double)page_add_deflated(page, reel->routes.notes.bytes, reel->routes.notes.size));
    write_key(data, "flows");
    flows_write(&reel->flows, covey_world_runtime(reel->world), data);
    write_key(data, "metrics");
    series_write(&take->series, reel, data);
    tell_facts(reel, &facts);
    tell_thinning(take, is_exact, &notes);
    page_end(page, json_text_view(&facts), json_text_view(&notes));
    data->has_failed |= facts.has_failed || notes.has_failed;
    json_text_release(&facts);
    json_text_release(&notes);
}

/* The reel's own size is an estimate, so it is the page that decides. */
static exit_status publish(take *take)
{
    uint64_t budget = take->showing->look->budget;
    page page;
    for (bool is_exact = reel_size(&take->reel, true) <= budget;; is_exact = false) {
        compose(take, is_exact, &page);
        if (page_size(&page) <= budget || (!is_exact && !reel_thin(&take->reel)))
            break;
        page_release(&page);
    }
    exit_status status = page_size(&page) <= budget ? page_write(&page, &take->showing->out)
                                                    : complain_of_budget(&page);
    page_release(&page);
    return status;
}

exit_status show_as_page(showing *showing, bool *is_made)
{
    uint32_t field;
    exit_status status = showing_field(showing, &field);
    if (status != STATUS_DONE)
        return status;
    whole_number every = showing->request->every;
    uint64_t budget = showing->look->budget;
    take take = {.showing = showing};
    status = reel_open(&take.reel, showing->world, showing->first, every.given ? every.value : 1,
                       budget) &&
                     series_open(&take.series, showing->world, showing->first, budget)
                 ? showing_run(showing, watch, &take)
                 : complain(STATUS_FAILED, "out of memory");
    /* What led up to a failure is worth seeing too. */
    if (take.reel.count) {
        exit_status published = publish(&take);
        *is_made = published == STATUS_DONE;
        status = status == STATUS_DONE ? published : status;
    }
    reel_close(&take.reel);
    series_close(&take.series);
    return status;
}

struct scenery {
    size_t holders;
    size_t number;   /* on the page that is being written */
    double farthest; /* in a field */
    size_t size;
    unsigned char bytes[];
};

static scenery *hold(scenery *part)
{
    if (part)
        part->holders++;
    return part;
}

static void drop(workshop *workshop, scenery **part)
{
    if (*part && --(*part)->holders == 0) {
        workshop->bytes -= (*part)->size;
        free(*part);
    }
    *part = NULL;
}

/* Leaves the part as it is if it already has those bytes. NULL bytes are a failure. */
static bool renew(workshop *workshop, scenery **part, const void *bytes, size_t size,
                  double farthest)
{
    if (!bytes)
        return false;
    if (*part && (*part)->size == size && (*part)->farthest == farthest &&
        memcmp((*part)->bytes, bytes, size) == 0)
        return true;
    drop(workshop, part);
    *part = malloc(sizeof **part + size);
    if (!*part)
        return false;
    **part = (scenery){.holders = 1, .farthest = farthest, .size = size};
    memcpy((*part)->bytes, bytes, size);
    workshop->bytes += size;
    return true;
}

static bool renew_deflated(workshop *workshop, scenery **part, const void *bytes, size_t size,
                           double farthest)
{
    unsigned char *packed = deflated(bytes, size, &size);
    bool is_renewed = renew(workshop, part, packed, size, farthest);
    free(packed);
    return is_renewed;
}

static bool renew_rules(workshop *workshop)
{
    uint32_t dimensions = workshop->info.dimensions;
    json_text text = {0};
    json_text_raw(&text, "[");
    for (uint32_t number = 0; number < workshop->info.group_count; number++) {
        covey_group_info group = {.struct_size = sizeof group};
        (void)covey_world_describe_group(workshop->world, number, &group);
        write_raw(&text, NULL, "{");
        write_number(&text, "radius", group.radius);
        write_number(&text, "view", group.field_of_view);
        write_number(&text, "goalRadius", group.goal_radius);
        write_raw(&text, "goals", "[");
        for (size_t i = 0; i < group.goal_count; i++)
            write_numbers(&text, NULL, &group.goals[i * dimensions], dimensions);
        json_text_raw(&text, "]}");
    }
    json_text_raw(&text, "]");
    bool is_renewed =
        !text.has_failed && renew(workshop, &workshop->latest.rules, text.bytes, text.size, 0);
    json_text_release(&text);
    return is_renewed;
}

static bool renew_fields(workshop *workshop)
{
    relief *relief = &workshop->relief;
    for (uint32_t group = 0; group < workshop->info.group_count; group++) {
        scenery **part = &workshop->latest.fields[group];
        if (!has_field(workshop->world, group))
            drop(workshop, part);
        else if (!relief_take_field_of(relief, workshop->world, group) ||
                 !renew_deflated(workshop, part, relief->field, 3 * relief->count,
                                 relief->farthest))
            return false;
    }
    return true;
}

static bool renew_ground(workshop *workshop, uint64_t old_version)
{
    relief *relief = &workshop->relief;
    backdrop *latest = &workshop->latest;
    uint64_t digest = fields_digest(workshop->world), old_digest = workshop->fields_digest;
    workshop->fields_digest = digest;
    if ((!latest->map || workshop->info.map_version != old_version) &&
        !(relief_take_map_of(relief, workshop->world) &&
          renew_deflated(workshop, &latest->map, relief->cells, relief->count, 0)))
        return false;
    return digest == old_digest || renew_fields(workshop);
}

bool workshop_open(workshop *workshop, covey_world *world)
{
    *workshop = (struct workshop){.world = world, .info.struct_size = sizeof workshop->info};
    const covey_world_info *info = &workshop->info;
    if (covey_world_describe(world, &workshop->info) != COVEY_OK)
        return false;
    if (!info->map_width)
        return true;
    workshop->latest.fields = calloc(info->group_count + 1, sizeof(scenery *));
    return workshop->latest.fields &&
           relief_open(&workshop->relief, info->map_width, info->map_height, info->cell_size);
}

bool workshop_take(workshop *workshop, backdrop *backdrop)
{
    uint64_t old_version = workshop->info.map_version;
    const struct backdrop *latest = &workshop->latest;
    *backdrop = (struct backdrop){0};
    if (covey_world_describe(workshop->world, &workshop->info) != COVEY_OK ||
        !renew_rules(workshop) || (latest->fields && !renew_ground(workshop, old_version)))
        return false;
    *backdrop = (struct backdrop){.rules = hold(latest->rules), .map = hold(latest->map)};
    if (!latest->fields)
        return true;
    backdrop->fields = calloc(workshop->info.group_count + 1, sizeof(scenery *));
    for (uint32_t group = 0; backdrop->fields && group < workshop->info.group_count; group++)
        backdrop->fields[group] = hold(latest->fields[group]);
    return backdrop->fields;
}

void workshop_release(workshop *workshop, backdrop *backdrop)
{
    drop(workshop, &backdrop->rules);
    drop(workshop, &backdrop->map);
    for (uint32_t group = 0; backdrop->fields && group < workshop->info.group_count; group++)
        drop(workshop, &backdrop->fields[group]);
    free(backdrop->fields);
}

void workshop_close(workshop *workshop)
{
    workshop_release(workshop, &workshop->latest);
    relief_close(&workshop->relief);
}

static double layer_of(scenery *part, const scenery *before, page *page)
{
    if (part && part != before)
        part->number = page_add_layer(page, part->bytes, part->size);
    return part ? (double)part->number : NAN;
}

void backdrop_write(const workshop *workshop, const backdrop *backdrop,
                    const struct backdrop *before, page *page, json_text *rules, size_t *rule_count)
{
    json_text *data = &page->data;
    if (!before || backdrop->rules != before->rules) {
        write_key(rules, NULL);
        json_text_bytes(rules, (const char *)backdrop->rules->bytes, backdrop->rules->size);
        backdrop->rules->number = (*rule_count)++;
    }
    write_number(data, "rules", (double)backdrop->rules->number);
    write_number(data, "map", layer_of(backdrop->map, before ? before->map : NULL, page));
    write_raw(data, "fields", "[");
    for (uint32_t group = 0; backdrop->fields && group < workshop->info.group_count; group++) {
        scenery *field = backdrop->fields[group];
        if (!field)
            continue;
        write_raw(data, NULL, "{");
        write_number(data, "group", group);
        write_number(data, "layer", layer_of(field, before ? before->fields[group] : NULL, page));
        write_number(data, "farthest", field->farthest);
        json_text_raw(data, "}");
    }
    json_text_raw(data, "]");
}
