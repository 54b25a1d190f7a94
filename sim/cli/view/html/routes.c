/* Compares each sampled boid's path with the one that it had in the previous frame, and logs
 * changes. */
#include "sim/cli/view/html/routes.h"

#include <zlib.h>

static void put_word(routes *routes, uint32_t word)
{
    covey_buffer_put(&routes->log, 4, word);
}

/* Returns the digest of a boid's path in the previous frame, or 0 if it had none. Boids must be
 * asked for in ascending order, and `next` is the position reached in `held`. */
static uint64_t digest_before(const routes *routes, size_t *next, uint32_t number)
{
    while (*next < routes->held_count && routes->held[*next].number < number)
        ++*next;
    bool is_held = *next < routes->held_count && routes->held[*next].number == number;
    return is_held ? routes->held[*next].digest : 0;
}

static void log_change(routes *routes, uint32_t since, uint32_t number, const uint32_t *cells,
                       size_t count)
{
    put_word(routes, since);
    put_word(routes, number);
    put_word(routes, (uint32_t)count);
    for (size_t cell = 0; cell < count; cell++)
        put_word(routes, cells[cell]);
    routes->is_full |= routes->log.size > routes->max_size;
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
        if (routes->has_rolled_back || digest != digest_before(routes, &next, number))
            log_change(routes, since, number, cells, count);
    }
    covey_release(NULL, routes->held);
    routes->held = held;
    routes->held_count = sample->count;
    routes->has_rolled_back = false;
    return !routes->log.failed;
}

void routes_forget_from(routes *routes, uint32_t since)
{
    const unsigned char *log = routes->log.bytes;
    size_t kept = 0;
    while (kept < routes->log.size && covey_unpack(log + kept, 4) < since)
        kept += 4 * (3 + (size_t)covey_unpack(log + kept + 8, 4));
    routes->log.size = kept;
    routes->has_rolled_back = kept > 0;
    routes->held_count = 0;
}

void routes_clear(routes *routes)
{
    covey_buffer_clear(&routes->log);
    covey_release(NULL, routes->held);
}
