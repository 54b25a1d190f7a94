/* How a chunk is stored: the part that readers see, its digest, and its components. A component is
 * a set of open cells that are connected within the chunk. Components are numbered from 0. */
#ifndef COVEY_ACTORS_MAP_CHUNK_H
#define COVEY_ACTORS_MAP_CHUNK_H

#include <stdatomic.h>

#include "actors/map/map.h"

typedef struct covey_chunk_cells {
    uint8_t at[COVEY_CHUNK_SIDE][COVEY_CHUNK_SIDE]; /* by y, then x */
} covey_chunk_cells;

typedef struct covey_stored_chunk {
    covey_map_chunk chunk;
    atomic_size_t references;
    uint64_t digest;
    uint32_t component_count;
    /* Roughly how many cells differ in cost from the cell to their east or south. */
    uint32_t cost_changes;
    /* A run is a stretch of a row's open cells between two walls. Runs are numbered in reading
     * order. */
    uint16_t first_run[COVEY_CHUNK_SIDE + 1];
    uint16_t component_of_run[];
} covey_stored_chunk;

static inline const covey_stored_chunk *covey_stored(const covey_map_chunk *chunk)
{
    return (const covey_stored_chunk *)chunk;
}

/* Keeps only the first bit of each run of ones. */
static inline uint64_t covey_run_starts(uint64_t bits)
{
    return bits & ~(bits << 1);
}

/* Returns 1 if both cells are open and their costs differ, and otherwise 0. */
static inline uint8_t covey_costs_differ(uint8_t one, uint8_t other)
{
    return (uint8_t)((one | other) < COVEY_WALL && one != other);
}

/* Returns a bit for each open cell of a row. */
uint64_t covey_open_in_row(const uint8_t cells[COVEY_CHUNK_SIDE]);
/* Transposes a chunk's 64 by 64 bit matrix in place. */
void covey_transpose(uint64_t bits[COVEY_CHUNK_SIDE]);

/* Returns a chunk with one reference, or NULL if memory runs out. */
const covey_map_chunk *covey_chunk_new(const covey_allocator *allocator,
                                       const covey_chunk_cells *cells);
const covey_map_chunk *covey_chunk_retain(const covey_map_chunk *chunk);
/* Accepts NULL. */
void covey_chunk_release(const covey_map_chunk *chunk, const covey_allocator *allocator);

/* Returns the component of an open cell. */
uint32_t covey_chunk_component(const covey_map_chunk *chunk, uint32_t x, uint32_t y);

#endif
