/* How far a flood advances at once. Chunks work apart on one band of distances and then trade
 * borders, so a deep band saves steps, but visits again the cells that a neighbour then improves.
 */
#ifndef COVEY_ACTORS_FLOOD_WAVEFRONT_BAND_H
#define COVEY_ACTORS_FLOOD_WAVEFRONT_BAND_H

#include "actors/map/map.h"

/* What the chunks did with one band. It is the same however they were shared out. */
typedef struct covey_flood_tally {
    uint64_t visits;
    uint64_t chunks; /* that had any visit */
    uint64_t least;  /* of the distances still on offer, or COVEY_UNREACHED */
} covey_flood_tally;

/* Depths are in buckets. `budget` is the visits that this tick can afford. */
uint32_t covey_flood_first_band(const covey_map *map, uint64_t budget);
uint32_t covey_flood_next_band(const covey_map *map, uint64_t budget, uint32_t band,
                               const covey_flood_tally *tally);

#endif
