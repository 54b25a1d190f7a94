#include "sim/cli/view/html/run_page_backdrop.h"

#include <math.h>
#include <stdlib.h>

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
