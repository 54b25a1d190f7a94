/* A map's regions are the components of its chunks, joined across the chunks' borders. Each chunk
 * finds its components once, so a new version only has to look at the borders. */
#include "actors/map/union_find.h"
#include "actors/map/version.h"

#define SIDE COVEY_CHUNK_SIDE
#define LAST (SIDE - 1)

static uint32_t component_at(const covey_map_version *version, uint32_t chunk, uint32_t x,
                             uint32_t y)
{
    const covey_map_chunk *holder = version->chunks[chunk];
    uint32_t component =
        covey_stored(holder)->component_count == 1 ? 0 : covey_chunk_component(holder, x, y);
    return version->first_component[chunk] + component;
}

static void join_across(covey_map_version *version, uint32_t west, uint32_t east)
{
    uint64_t open = version->chunks[west]->columns[LAST] & version->chunks[east]->columns[0];
    for (uint64_t contacts = covey_run_starts(open); contacts; contacts &= contacts - 1) {
        uint32_t y = (uint32_t)__builtin_ctzll(contacts);
        covey_union_find_join(version->regions, component_at(version, west, LAST, y),
                              component_at(version, east, 0, y));
    }
}

static void join_down(covey_map_version *version, uint32_t north, uint32_t south)
{
    uint64_t open = version->chunks[north]->rows[LAST] & version->chunks[south]->rows[0];
    for (uint64_t contacts = covey_run_starts(open); contacts; contacts &= contacts - 1) {
        uint32_t x = (uint32_t)__builtin_ctzll(contacts);
        covey_union_find_join(version->regions, component_at(version, north, x, LAST),
                              component_at(version, south, x, 0));
    }
}

bool covey_map_version_find_regions(covey_map_version *version, const covey_allocator *allocator)
{
    uint32_t count = covey_chunk_count(&version->map), across = version->map.chunks_across;
    uint32_t *first = version->first_component;
    for (uint32_t i = 0; i < count; i++)
        first[i + 1] = first[i] + covey_stored(version->chunks[i])->component_count;
    version->regions = covey_allocate(allocator, first[count], sizeof *version->regions);
    if (!version->regions)
        return false;
    covey_union_find_begin(version->regions, first[count]);
    for (uint32_t y = 0, i = 0; y < version->map.chunks_down; y++)
        for (uint32_t x = 0; x < across; x++, i++) {
            if (x)
                join_across(version, i - 1, i);
            if (y)
                join_down(version, i - across, i);
        }
    covey_union_find_number(version->regions, first[count]);
    return true;
}

uint32_t covey_map_region(const covey_map *map, int32_t x, int32_t y)
{
    if (!covey_map_is_open(map, x, y))
        return 0;
    const covey_map_version *version = (const covey_map_version *)map;
    uint32_t column = (uint32_t)x, row = (uint32_t)y;
    uint32_t chunk = row / SIDE * map->chunks_across + column / SIDE;
    return version->regions[component_at(version, chunk, column % SIDE, row % SIDE)] + 1;
}
