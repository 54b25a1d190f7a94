#include "sim/command/view/routes.h"

#include <zlib.h>

/* No path has this digest, so whatever is found next is noted. */
#define UNKNOWN UINT64_MAX

static void put_word(routes *routes, uint32_t word)
{
    unsigned char bytes[4];
    covey_pack(bytes, sizeof bytes, word);
    json_text_bytes(&routes->notes, (const char *)bytes, sizeof bytes);
}

static bool make_room(routes *routes, uint32_t number)
{
    if (!covey_reserve(NULL, &routes->digests, &routes->digest_capacity, (size_t)number + 1,
                       sizeof *routes->digests))
        return false;
    while (routes->digest_count <= number)
        routes->digests[routes->digest_count++] = 0;
    return true;
}

bool routes_watch(routes *routes, covey_world *world, const sample *sample, uint32_t since)
{
    for (size_t i = 0; covey_world_paths(world) && i < sample->count; i++) {
        uint32_t number = sample->boids[i].number;
        const uint32_t *cells = NULL;
        size_t count = 0;
        if (!routes->is_full)
            (void)covey_world_boid_path(world, covey_actor_id(covey_world_boids(world), number),
                                        &cells, &count);
        uint64_t digest =
            count ? (uint64_t)count << 32 | crc32_z(0, (const void *)cells, count * sizeof *cells)
                  : 0;
        if (digest == (number < routes->digest_count ? routes->digests[number] : 0))
            continue;
        if (!make_room(routes, number))
            return false;
        routes->digests[number] = digest;
        put_word(routes, since);
        put_word(routes, number);
        put_word(routes, (uint32_t)count);
        for (size_t cell = 0; cell < count; cell++)
            put_word(routes, cells[cell]);
        routes->is_full |= routes->notes.size > routes->most;
    }
    return !routes->notes.has_failed;
}

void routes_forget_from(routes *routes, uint32_t since)
{
    const unsigned char *notes = (const unsigned char *)routes->notes.bytes;
    size_t kept = 0;
    while (kept < routes->notes.size && covey_unpack(notes + kept, 4) < since)
        kept += 4 * (3 + (size_t)covey_unpack(notes + kept + 8, 4));
    routes->notes.size = kept;
    for (size_t i = 0; i < routes->digest_count; i++)
        routes->digests[i] = UNKNOWN;
}

void routes_release(routes *routes)
{
    json_text_release(&routes->notes);
    covey_release(NULL, routes->digests);
}
