#include "sim/cli/view/html/overlays_routes.h"

#include <zlib.h>

static void put_word(routes *routes, uint32_t word)
{
    unsigned char bytes[4];
    covey_pack(bytes, sizeof bytes, word);
    json_text_bytes(&routes->notes, (const char *)bytes, sizeof bytes);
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

bool routes_watch(routes *routes, covey_world *world, const sample *sample, uint32_t since)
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
    return !routes->notes.has_failed;
}

void routes_forget_from(routes *routes, uint32_t since)
{
    const unsigned char *notes = (const unsigned char *)routes->notes.bytes;
    size_t kept = 0;
    while (kept < routes->notes.size && covey_unpack(notes + kept, 4) < since)
        kept += 4 * (3 + (size_t)covey_unpack(notes + kept + 8, 4));
    routes->notes.size = kept;
    routes->has_forgotten = kept > 0;
    routes->held_count = 0;
}

void routes_release(routes *routes)
{
    json_text_release(&routes->notes);
    covey_release(NULL, routes->held);
}
