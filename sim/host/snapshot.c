/* A world's snapshot is "COVEYWLD", a u64 that stands for its scenario, and its runtime's snapshot.
 */
#include <covey/bytes.h>

#include <xxhash.h>

#include "sim/customs.h"
#include "sim/host/call.h"

#define MAGIC_SIZE 8
#define HEADER_SIZE (MAGIC_SIZE + sizeof(uint64_t))

static const unsigned char magic[MAGIC_SIZE] = {'C', 'O', 'V', 'E', 'Y', 'W', 'L', 'D'};

/* ---- The scenario's fingerprint ----
 *
 * It is of what was written and overridden, and not of the defaults, so that a version of covey
 * with more keys gives the same one. Comments, spacing and the order of keys do not count. */

static uint64_t mix(uint64_t digest, uint64_t value)
{
    unsigned char bytes[sizeof value];
    covey_pack(bytes, sizeof bytes, value);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, digest);
}

static uint64_t digest_of_text(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

static uint64_t digest_of_number(double number)
{
    unsigned char bytes[sizeof number];
    covey_pack_double(bytes, number);
    return XXH3_64bits(bytes, sizeof bytes);
}

/* The snapshot has the seed. A map counts by its cells, wherever its file is and however that
 * was read. */
static bool counts(const covey_node *mapping, const covey_node *entry, int depth)
{
    if (depth == 0)
        return strcmp(entry->key, "seed") != 0 && strcmp(entry->key, "ticks") != 0 &&
               strcmp(entry->key, "stop_when") != 0 &&
               strncmp(entry->key, COVEY_HOLDER_PREFIX, strlen(COVEY_HOLDER_PREFIX)) != 0;
    return depth > 1 || strcmp(mapping->key, "world") != 0 ||
           (strcmp(entry->key, "map") != 0 && strcmp(entry->key, "open_above") != 0 &&
            strcmp(entry->key, "open_values") != 0);
}

static uint64_t digest_of_node(const covey_node *node, int depth)
{
    uint64_t digest = digest_of_text(node->text);
    for (const covey_node *child = node->first; child; child = child->next) {
        if (node->kind == COVEY_LIST)
            digest = mix(digest, digest_of_node(child, depth + 1));
        else if (counts(node, child, depth))
            digest += mix(digest_of_text(child->key), digest_of_node(child, depth + 1));
    }
    return digest;
}

/* Groups are numbered by their order, so that does count. */
static uint64_t fingerprint(const covey_scenario *scenario)
{
    uint64_t digest = digest_of_node(scenario->root, 0);
    for (uint32_t i = 0; i < scenario->group_count; i++)
        digest = mix(digest, digest_of_text(scenario->groups[i].name));
    if (scenario->has_map_cell_size)
        digest = mix(digest, digest_of_number(scenario->cell_size));
    return mix(digest, scenario->map ? scenario->map->digest : 0);
}

/* ---- Saving and restoring ---- */

covey_status covey_world_snapshot(covey_world *world, void **bytes, size_t *size)
{
    if (!world)
        return COVEY_ERROR_ARGUMENT;
    if (!bytes || !size)
        return COVEY_BAD_CALL(world,
                              "a snapshot needs a place for its bytes, and for their number");
    *bytes = NULL;
    *size = 0;
    void *body;
    size_t body_size;
    covey_status status = covey_runtime_snapshot(world->runtime, &body, &body_size);
    if (status != COVEY_OK)
        return covey_call_runtime(world, status);
    unsigned char *whole = covey_allocate(&world->allocator, 1, HEADER_SIZE + body_size);
    if (whole) {
        memcpy(whole, magic, MAGIC_SIZE);
        memcpy(covey_pack(whole + MAGIC_SIZE, sizeof(uint64_t), fingerprint(&world->scenario)),
               body, body_size);
        *bytes = whole;
        *size = HEADER_SIZE + body_size;
    }
    covey_release(&world->allocator, body);
    return whole ? COVEY_OK : covey_call_out_of_memory(world);
}

typedef struct saved {
    const unsigned char *bytes;
    size_t size;
} saved;

static covey_status restore(covey_world *world, void *task)
{
    const saved *given = task;
    if (!given->bytes || given->size < HEADER_SIZE || memcmp(given->bytes, magic, MAGIC_SIZE) != 0)
        return covey_error_set(&world->error, COVEY_ERROR_INPUT,
                               "these bytes are not a snapshot from covey_world_snapshot");
    if (covey_unpack(given->bytes + MAGIC_SIZE, sizeof(uint64_t)) != fingerprint(&world->scenario))
        return covey_error_set(&world->error, COVEY_ERROR_INPUT,
                               "the snapshot is of another scenario; restore it in a world that "
                               "was opened with the same scenario, overrides and map");
    return covey_call_runtime(
        world, covey_world_take_in(world, given->bytes + HEADER_SIZE, given->size - HEADER_SIZE));
}

covey_status covey_world_restore(covey_world *world, const void *bytes, size_t size)
{
    return covey_call_to_change(world, restore, &(saved){bytes, size});
}
