/* `covey view --out FILE.html`, for a scenario or a trace. */
#include "sim/cli/view/html/run_page.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "sim/cli/common/number.h"
#include "sim/cli/view/html/frames.h"
#include "sim/cli/view/html/series.h"
#include "sim/cli/view/viewer.h"

/* The camera's reach in an open world is the mean over this many frames on each side. */
#define STEADYING_FRAMES 10

typedef struct take {
    viewer *viewer;
    frame_store frame_store;
    series series;
} take;

static exit_status watch(void *user, bool is_last)
{
    take *take = user;
    if (frame_store_on_tick(&take->frame_store, is_last) &&
        series_on_tick(&take->series, take->frame_store.world, is_last))
        return STATUS_DONE;
    return report_error(STATUS_FAILED, "out of memory for the page; lower --budget");
}

/* ---- The data ---- */

static double steady_reach(const frame_store *frame_store, size_t index)
{
    size_t first = index > STEADYING_FRAMES ? index - STEADYING_FRAMES : 0, count = 0;
    double sum = 0;
    for (; first + count < frame_store->count && first + count <= index + STEADYING_FRAMES; count++)
        sum += frame_store->frames[first + count].focus.reach;
    return sum / (double)count;
}

static void write_frames(const frame_store *frame_store, bool is_exact, page *page)
{
    covey_json *data = &page->data, rules = {0};
    size_t roster = 0, rule_count = 0;
    covey_json_begin_array(&rules, NULL);
    covey_json_begin_array(data, "frames");
    for (size_t i = 0; i < frame_store->count; i++) {
        const frame *frame = &frame_store->frames[i], *before = i ? frame - 1 : NULL;
        covey_json_new_line(data);
        covey_json_begin_object(data, NULL);
        covey_json_whole(data, "tick", frame->tick);
        covey_json_doubles(data, "centre", frame->focus.centre, frame->sample.dimensions);
        covey_json_double(data, "reach", steady_reach(frame_store, i));
        covey_json_doubles(data, "sent", frame->sent, frame->flow_count);
        sample_write(&frame->sample, before ? &before->sample : NULL, &roster, is_exact, page);
        backdrop_write(&frame_store->backdrop_cache, &frame->backdrop,
                       before ? &before->backdrop : NULL, page, &rules, &rule_count);
        covey_json_end(data);
    }
    covey_json_end(data);
    covey_json_end(&rules);
    covey_json_raw(data, "rules", covey_json_text(&rules));
    data->text.failed |= rules.text.failed;
    covey_json_clear(&rules);
}

static void write_world(const frame_store *frame_store, covey_json *data)
{
    const covey_world_info *info = &frame_store->backdrop_cache.info;
    covey_json_doubles(data, "size", info->size, info->dimensions);
    covey_json_string(data, "edges", info->edges);
    covey_json_key(data, "grid");
    if (info->map_width)
        map_image_write_grid(&frame_store->backdrop_cache.map_image, data);
    else
        covey_json_null(data, NULL);
    covey_json_begin_array(data, "groups");
    for (uint32_t group = 0; group < info->group_count; group++)
        covey_json_string(data, NULL, covey_world_group_name(frame_store->world, group));
    covey_json_end(data);
    covey_json_begin_array(data, "gates");
    double line[4];
    const char *name;
    for (size_t i = 0; (name = covey_world_gate(frame_store->world, i, line)); i++) {
        covey_json_begin_object(data, NULL);
        covey_json_string(data, "name", name);
        covey_json_doubles(data, "line", line, COVEY_COUNT(line));
        covey_json_end(data);
    }
    covey_json_end(data);
}

/* ---- In words ---- */

static void tell_world(const frame_store *frame_store, covey_buffer *facts)
{
    const covey_world_info *info = &frame_store->backdrop_cache.info;
    size_t most = 0;
    bool varies = false;
    for (size_t i = 0; i < frame_store->count; i++) {
        most = frame_store->frames[i].alive > most ? frame_store->frames[i].alive : most;
        varies |= frame_store->frames[i].alive != frame_store->frames[0].alive;
    }
    covey_buffer_printf(facts, "%s%s boid%s · ", varies ? "Up to " : "", format_grouped(most).text,
                        plural(most));
    if (strcmp(info->edges, "open") == 0)
        covey_buffer_printf(facts, "an open %" PRIu32 "-D world", info->dimensions);
    else
        for (uint32_t axis = 0; axis < info->dimensions; axis++)
            covey_buffer_printf(facts, "%s%g", axis ? " × " : "", info->size[axis]);
    covey_buffer_printf(facts, "%s", strcmp(info->edges, "wrap") == 0 ? ", wrapped" : "");
}

static void tell_facts(const frame_store *frame_store, covey_buffer *facts)
{
    if (frame_store->backdrop_cache.info.group_count || frame_store->backdrop_cache.info.map_width)
        tell_world(frame_store, facts);
    else
        covey_buffer_printf(facts, "Actors with no place in a world");
    covey_buffer_printf(facts, " · ticks %s to %s",
                        format_grouped(frame_store->frames[0].tick).text,
                        format_grouped(frame_store->frames[frame_store->count - 1].tick).text);
}

static void tell_thinning(const take *take, bool is_exact, covey_buffer *notes)
{
    const frame_store *frame_store = &take->frame_store;
    uint32_t scale = frame_store->backdrop_cache.map_image.scale;
    whole_arg asked = take->viewer->args->every;
    bool fits = is_exact && frame_store->every == (asked.given ? asked.value : 1) &&
                frame_store->boid_every == 1 && !frame_store->routes.is_full;
    if (fits && frame_store->every == 1)
        covey_buffer_printf(notes, frame_store->backdrop_cache.info.group_count
                                       ? "Every boid is here at every tick."
                                       : "Every tick is here.");
    else if (fits)
        covey_buffer_printf(notes, "Thinned by --every:");
    else
        covey_buffer_printf(
            notes, "Thinned, for a budget of %g MB:", (double)take->viewer->style->budget / 1e6);
    if (frame_store->every > 1)
        covey_buffer_printf(notes,
                            " one tick in %s is kept, and motion between them is interpolated;",
                            format_grouped(frame_store->every).text);
    if (frame_store->boid_every > 1)
        covey_buffer_printf(notes,
                            " one boid in %s is kept, by number, but all of any group of up to %d;",
                            format_grouped(frame_store->boid_every).text, SMALL_GROUP);
    if (!is_exact)
        covey_buffer_printf(notes, " positions are rounded to 16 bits and velocities to 8;");
    if (frame_store->routes.is_full)
        covey_buffer_printf(notes, " the later paths are left out;");
    if (notes->size && notes->bytes[notes->size - 1] == ';')
        notes->bytes[notes->size - 1] = '.';
    if (scale > 1)
        covey_buffer_printf(
            notes, " The map is shown in blocks of %" PRIu32 " × %" PRIu32 " cells.", scale, scale);
    if (take->series.every > 1 && frame_store->every > 1)
        covey_buffer_printf(notes, " Metrics are %sat every frame and at one tick in %s.",
                            frame_store->backdrop_cache.info.group_count ? "of all the boids, "
                                                                         : "",
                            format_grouped(take->series.every).text);
}

static void compose(const take *take, bool is_exact, page *page)
{
    const style *style = take->viewer->style;
    const frame_store *frame_store = &take->frame_store;
    covey_json *data = &page->data;
    covey_buffer facts = {0}, notes = {0};
    page_init(page, style, "run", take->viewer->args->scenario);
    covey_json_bool(data, "exact", is_exact);
    covey_json_string(data, "colour", style->by_heading ? "heading" : "group");
    covey_json_string(data, "field", take->viewer->args->view.field);
    covey_json_whole(data, "trail", style->trail);
    covey_json_doubles(data, "turn", (double[]){style->yaw, style->pitch}, 2);
    write_world(frame_store, data);
    write_frames(frame_store, is_exact, page);
    covey_json_whole(
        data, "routes",
        page_add_deflated(page, frame_store->routes.notes.bytes, frame_store->routes.notes.size));
    covey_json_key(data, "flows");
    flows_write(&frame_store->flows, covey_world_runtime(frame_store->world), data);
    covey_json_key(data, "metrics");
    series_write(&take->series, frame_store, data);
    tell_facts(frame_store, &facts);
    tell_thinning(take, is_exact, &notes);
    page_end(page, covey_buffer_text(&facts), covey_buffer_text(&notes));
    data->text.failed |= facts.failed || notes.failed;
    covey_buffer_clear(&facts);
    covey_buffer_clear(&notes);
}

/* The reel's own size is an estimate, so it is the page that decides. */
static exit_status publish(take *take)
{
    uint64_t budget = take->viewer->style->budget;
    page page;
    for (bool is_exact = frame_store_size(&take->frame_store, true) <= budget;; is_exact = false) {
        compose(take, is_exact, &page);
        if (page_size(&page) <= budget || (!is_exact && !frame_store_thin(&take->frame_store)))
            break;
        page_clear(&page);
    }
    exit_status status = page_size(&page) <= budget ? page_write(&page, &take->viewer->out)
                                                    : report_page_too_large(&page);
    page_clear(&page);
    return status;
}

exit_status view_as_page(viewer *viewer, bool *is_made)
{
    uint32_t field;
    exit_status status = viewer_field(viewer, &field);
    if (status != STATUS_DONE)
        return status;
    whole_arg every = viewer->args->every;
    uint64_t budget = viewer->style->budget;
    take take = {.viewer = viewer};
    status = frame_store_init(&take.frame_store, viewer->world, viewer->first,
                              every.given ? every.value : 1, budget) &&
                     series_init(&take.series, viewer->world, viewer->first, budget)
                 ? viewer_run(viewer, watch, &take)
                 : report_error(STATUS_FAILED, "out of memory");
    /* What led up to a failure is worth seeing too. */
    if (take.frame_store.count) {
        exit_status published = publish(&take);
        *is_made = published == STATUS_DONE;
        status = status == STATUS_DONE ? published : status;
    }
    frame_store_clear(&take.frame_store);
    series_clear(&take.series);
    return status;
}

struct backdrop_part {
    size_t holders;
    size_t number;   /* on the page that is being written */
    double farthest; /* in a field */
    size_t size;
    unsigned char bytes[];
};

static backdrop_part *hold(backdrop_part *part)
{
    if (part)
        part->holders++;
    return part;
}

static void drop(backdrop_cache *backdrop_cache, backdrop_part **part)
{
    if (*part && --(*part)->holders == 0) {
        backdrop_cache->bytes -= (*part)->size;
        free(*part);
    }
    *part = NULL;
}

/* Leaves the part as it is if it already has those bytes. NULL bytes are a failure. */
static bool renew(backdrop_cache *backdrop_cache, backdrop_part **part, const void *bytes,
                  size_t size, double farthest)
{
    if (!bytes)
        return false;
    if (*part && (*part)->size == size && (*part)->farthest == farthest &&
        memcmp((*part)->bytes, bytes, size) == 0)
        return true;
    drop(backdrop_cache, part);
    *part = malloc(sizeof **part + size);
    if (!*part)
        return false;
    **part = (backdrop_part){.holders = 1, .farthest = farthest, .size = size};
    memcpy((*part)->bytes, bytes, size);
    backdrop_cache->bytes += size;
    return true;
}

static bool renew_deflated(backdrop_cache *backdrop_cache, backdrop_part **part, const void *bytes,
                           size_t size, double farthest)
{
    unsigned char *packed = deflate_bytes(bytes, size, &size);
    bool is_renewed = renew(backdrop_cache, part, packed, size, farthest);
    free(packed);
    return is_renewed;
}

static bool renew_rules(backdrop_cache *backdrop_cache)
{
    uint32_t dimensions = backdrop_cache->info.dimensions;
    covey_json json = {0};
    covey_json_begin_array(&json, NULL);
    for (uint32_t number = 0; number < backdrop_cache->info.group_count; number++) {
        covey_group_info group = {.struct_size = sizeof group};
        (void)covey_world_describe_group(backdrop_cache->world, number, &group);
        covey_json_begin_object(&json, NULL);
        covey_json_double(&json, "radius", group.radius);
        covey_json_double(&json, "view", group.field_of_view);
        covey_json_double(&json, "goalRadius", group.goal_radius);
        covey_json_begin_array(&json, "goals");
        for (size_t i = 0; i < group.goal_count; i++)
            covey_json_doubles(&json, NULL, &group.goals[i * dimensions], dimensions);
        covey_json_end(&json);
        covey_json_end(&json);
    }
    covey_json_end(&json);
    bool is_renewed = !json.text.failed && renew(backdrop_cache, &backdrop_cache->latest.rules,
                                                 json.text.bytes, json.text.size, 0);
    covey_json_clear(&json);
    return is_renewed;
}

static bool renew_fields(backdrop_cache *backdrop_cache)
{
    map_image *map_image = &backdrop_cache->map_image;
    for (uint32_t group = 0; group < backdrop_cache->info.group_count; group++) {
        backdrop_part **part = &backdrop_cache->latest.fields[group];
        if (!has_field(backdrop_cache->world, group))
            drop(backdrop_cache, part);
        else if (!map_image_read_field(map_image, backdrop_cache->world, group) ||
                 !renew_deflated(backdrop_cache, part, map_image->field, 3 * map_image->count,
                                 map_image->farthest))
            return false;
    }
    return true;
}

static bool renew_ground(backdrop_cache *backdrop_cache, uint64_t old_version)
{
    map_image *map_image = &backdrop_cache->map_image;
    backdrop *latest = &backdrop_cache->latest;
    uint64_t digest = fields_digest(backdrop_cache->world),
             old_digest = backdrop_cache->fields_digest;
    backdrop_cache->fields_digest = digest;
    if ((!latest->map || backdrop_cache->info.map_version != old_version) &&
        !(map_image_read_map(map_image, backdrop_cache->world) &&
          renew_deflated(backdrop_cache, &latest->map, map_image->cells, map_image->count, 0)))
        return false;
    return digest == old_digest || renew_fields(backdrop_cache);
}

bool backdrop_cache_init(backdrop_cache *backdrop_cache, covey_world *world)
{
    *backdrop_cache =
        (struct backdrop_cache){.world = world, .info.struct_size = sizeof backdrop_cache->info};
    const covey_world_info *info = &backdrop_cache->info;
    if (covey_world_describe(world, &backdrop_cache->info) != COVEY_OK)
        return false;
    if (!info->map_width)
        return true;
    backdrop_cache->latest.fields = calloc(info->group_count + 1, sizeof(backdrop_part *));
    return backdrop_cache->latest.fields &&
           map_image_init(&backdrop_cache->map_image, info->map_width, info->map_height,
                          info->cell_size);
}

bool backdrop_capture(backdrop_cache *backdrop_cache, backdrop *backdrop)
{
    uint64_t old_version = backdrop_cache->info.map_version;
    const struct backdrop *latest = &backdrop_cache->latest;
    *backdrop = (struct backdrop){0};
    if (covey_world_describe(backdrop_cache->world, &backdrop_cache->info) != COVEY_OK ||
        !renew_rules(backdrop_cache) ||
        (latest->fields && !renew_ground(backdrop_cache, old_version)))
        return false;
    *backdrop = (struct backdrop){.rules = hold(latest->rules), .map = hold(latest->map)};
    if (!latest->fields)
        return true;
    backdrop->fields = calloc(backdrop_cache->info.group_count + 1, sizeof(backdrop_part *));
    for (uint32_t group = 0; backdrop->fields && group < backdrop_cache->info.group_count; group++)
        backdrop->fields[group] = hold(latest->fields[group]);
    return backdrop->fields;
}

void backdrop_release(backdrop_cache *backdrop_cache, backdrop *backdrop)
{
    drop(backdrop_cache, &backdrop->rules);
    drop(backdrop_cache, &backdrop->map);
    for (uint32_t group = 0; backdrop->fields && group < backdrop_cache->info.group_count; group++)
        drop(backdrop_cache, &backdrop->fields[group]);
    free(backdrop->fields);
}

void backdrop_cache_clear(backdrop_cache *backdrop_cache)
{
    backdrop_release(backdrop_cache, &backdrop_cache->latest);
    map_image_clear(&backdrop_cache->map_image);
}

static double layer_of(backdrop_part *part, const backdrop_part *before, page *page)
{
    if (part && part != before)
        part->number = page_add_layer(page, part->bytes, part->size);
    return part ? (double)part->number : NAN;
}

void backdrop_write(const backdrop_cache *backdrop_cache, const backdrop *backdrop,
                    const struct backdrop *before, page *page, covey_json *rules,
                    size_t *rule_count)
{
    covey_json *data = &page->data;
    if (!before || backdrop->rules != before->rules) {
        covey_buffer_put_bytes(covey_json_value(rules, NULL), backdrop->rules->bytes,
                               backdrop->rules->size);
        backdrop->rules->number = (*rule_count)++;
    }
    covey_json_whole(data, "rules", backdrop->rules->number);
    covey_json_double(data, "map", layer_of(backdrop->map, before ? before->map : NULL, page));
    covey_json_begin_array(data, "fields");
    for (uint32_t group = 0; backdrop->fields && group < backdrop_cache->info.group_count;
         group++) {
        backdrop_part *field = backdrop->fields[group];
        if (!field)
            continue;
        covey_json_begin_object(data, NULL);
        covey_json_double(data, "group", group);
        covey_json_double(data, "layer",
                          layer_of(field, before ? before->fields[group] : NULL, page));
        covey_json_double(data, "farthest", field->farthest);
        covey_json_end(data);
    }
    covey_json_end(data);
}
