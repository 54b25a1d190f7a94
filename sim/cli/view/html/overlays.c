#include "sim/cli/view/html/overlays.h"

#include <zlib.h>

static covey_id kind_or_self(covey_id id)
{
    covey_id kind = covey_kind_of(id);
    return kind ? kind : id;
}

/* NULL if there is no memory. */
static flow *flow_of(flows *flows, flow wanted)
{
    for (flow *known = flows->items; flows->count && known < flows->items + flows->count; known++)
        if (known->from == wanted.from && known->to == wanted.to && known->type == wanted.type)
            return known;
    if (!covey_reserve(NULL, &flows->items, &flows->capacity, flows->count + 1, sizeof wanted))
        return NULL;
    flows->items[flows->count] = wanted;
    return &flows->items[flows->count++];
}

static void count_mail(void *user, const covey_mail *mail)
{
    flows *flows = user;
    flow *latest = NULL;
    for (uint32_t i = 0; mail->outcome == COVEY_MAIL_DELIVERED && i < mail->count; i++) {
        if (mail->from[i] == COVEY_CLOCK)
            continue;
        covey_id from = kind_or_self(mail->from[i]), to = kind_or_self(mail->to[i]);
        if (!latest || latest->from != from || latest->to != to)
            latest = flow_of(flows, (flow){from, to, mail->type, 0});
        if (latest)
            latest->count++;
        else
            flows->has_failed = true;
    }
}

bool flows_init(flows *flows, covey_runtime *runtime)
{
    covey_tap_options options = {.struct_size = sizeof options, .see = count_mail, .user = flows};
    return covey_runtime_add_tap(runtime, &options, &flows->tap) == COVEY_OK;
}

void flows_clear(flows *flows, covey_runtime *runtime)
{
    covey_runtime_remove_tap(runtime, flows->tap);
    covey_release(NULL, flows->items);
}

static void write_kind(covey_json *json, const char *key, const covey_runtime *runtime, covey_id id)
{
    char name[32];
    const char *kind = covey_runtime_kind_name(runtime, id);
    covey_json_string(json, key, kind ? kind : covey_runtime_name(runtime, id, name, sizeof name));
}

void flows_write(const flows *flows, const covey_runtime *runtime, covey_json *json)
{
    covey_json_begin_array(json, NULL);
    for (size_t i = 0; i < flows->count; i++) {
        covey_json_begin_object(json, NULL);
        write_kind(json, "from", runtime, flows->items[i].from);
        write_kind(json, "to", runtime, flows->items[i].to);
        covey_json_string(json, "type", flows->items[i].type->name);
        covey_json_end(json);
    }
    covey_json_end(json);
}

static void put_word(routes *routes, uint32_t word)
{
    covey_buffer_put(&routes->notes, 4, word);
}

/* 0 for none. `next` moves through the last frame's as the numbers ascend. */
static uint64_t digest_before(const routes *routes, size_t *next, uint32_t number)
{
    while (*next < routes->held_count && routes->held[*next].number < number)
        ++*next;
    bool is_held = *next < routes->held_count && routes->held[*next].number == number;
    return is_held ? routes->held[*next].digest : 0;
}

static void note(routes *routes, uint32_t since, uint32_t number, const uint32_t *cells,
                 size_t count)
{
    put_word(routes, since);
    put_word(routes, number);
    put_word(routes, (uint32_t)count);
    for (size_t cell = 0; cell < count; cell++)
        put_word(routes, cells[cell]);
    routes->is_full |= routes->notes.size > routes->most;
}

bool routes_on_frame(routes *routes, covey_world *world, const sample *sample, uint32_t since)
{
    if (!covey_world_paths(world))
        return true;
    held_route *held = covey_allocate(NULL, sample->count, sizeof *held);
    if (!held)
        return false;
    for (size_t i = 0, next = 0; i < sample->count; i++) {
        uint32_t number = sample->boids[i].number;
        const uint32_t *cells = NULL;
        size_t count = 0;
        if (!routes->is_full)
            (void)covey_world_boid_path(world, covey_actor_id(covey_world_boids(world), number),
                                        &cells, &count);
        uint64_t digest =
            count ? (uint64_t)count << 32 | crc32_z(0, (const void *)cells, count * sizeof *cells)
                  : 0;
        held[i] = (held_route){number, digest};
        if (routes->has_forgotten || digest != digest_before(routes, &next, number))
            note(routes, since, number, cells, count);
    }
    covey_release(NULL, routes->held);
    routes->held = held;
    routes->held_count = sample->count;
    routes->has_forgotten = false;
    return !routes->notes.failed;
}

void routes_forget_from(routes *routes, uint32_t since)
{
    const unsigned char *notes = routes->notes.bytes;
    size_t kept = 0;
    while (kept < routes->notes.size && covey_unpack(notes + kept, 4) < since)
        kept += 4 * (3 + (size_t)covey_unpack(notes + kept + 8, 4));
    routes->notes.size = kept;
    routes->has_forgotten = kept > 0;
    routes->held_count = 0;
}

void routes_clear(routes *routes)
{
    covey_buffer_clear(&routes->notes);
    covey_release(NULL, routes->held);
}
