#include "actors/flood/wavefront_band.h"

#include "actors/flood/worker.h"

enum {
    /* In cells. Where costs vary, best routes wander over borders more. */
    EVEN_DEPTH = 32,
    DEPTH = 16,
    /* Where costs vary, the band is kept at about DEPTH cells by how much a chunk finds to do. */
    FEW_VISITS = 96,
    MANY_VISITS = 512,
    BANDS_IN_A_TICK = 4
};

_Static_assert(COVEY_MAX_BUCKETS / COVEY_MAX_COST >= EVEN_DEPTH, "a band must fit the buckets");

/* A map of one chunk has no borders to wait for. */
static uint32_t usual_band(const covey_map *map, uint32_t cost)
{
    if (covey_chunk_count(map) == 1)
        return COVEY_MAX_BUCKETS;
    return (map->least_cost == map->most_cost ? EVEN_DEPTH : DEPTH) * cost;
}

/* With many goals even one usual band could cover the map, so a paced flood feels its way. */
uint32_t covey_flood_first_band(const covey_map *map, uint64_t budget)
{
    return budget < (uint64_t)map->width * map->height ? 1 : usual_band(map, map->least_cost);
}

uint32_t covey_flood_next_band(const covey_map *map, uint64_t budget, uint32_t band,
                               const covey_flood_tally *tally)
{
    uint32_t least = usual_band(map, map->least_cost), most = usual_band(map, map->most_cost);
    uint64_t affordable = budget / BANDS_IN_A_TICK;
    if (tally->visits > affordable)
        return (band + 1) / 2;
    if (band > least && tally->visits > MANY_VISITS * tally->chunks)
        return band / 2 > least ? band / 2 : least;
    if (2 * tally->visits > affordable)
        return band;
    if (band < least)
        return 2 * band < least ? 2 * band : least;
    if (tally->visits < FEW_VISITS * tally->chunks)
        return 2 * band < most ? 2 * band : most;
    return band;
}
