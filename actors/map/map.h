/* One version of a map. It never changes, and shares with other versions the chunks that edits have
 * left alone. Any thread may read, retain or release one. */
#ifndef COVEY_ACTORS_MAP_MAP_H
#define COVEY_ACTORS_MAP_MAP_H

#include <covey/map.h>

/* A step between cells of costs a and b costs (a + b) times one of these, and a length is the sum
 * of the steps divided by COVEY_UNIT_LENGTH. 1393/985 is within 2.6e-7 of sqrt(2). */
#define COVEY_STRAIGHT_STEP 985
#define COVEY_DIAGONAL_STEP 1393
#define COVEY_UNIT_LENGTH (2 * COVEY_STRAIGHT_STEP)

#define COVEY_CHUNK_SIDE 64

/* Cells beyond the map's edges are walls. A chunk's address may be used again once no version has
 * it, so whoever compares addresses must hold both versions. */
typedef struct covey_map_chunk {
    uint8_t cells[COVEY_CHUNK_SIDE][COVEY_CHUNK_SIDE]; /* by y, then x */
    uint64_t rows[COVEY_CHUNK_SIDE];                   /* bit x of row y: the cell is open */
    uint64_t columns[COVEY_CHUNK_SIDE];                /* bit y of column x: the cell is open */
    uint8_t least_cost, most_cost;                     /* of its open cells; 0 if there are none */
} covey_map_chunk;

typedef struct covey_map {
    uint32_t width, height;
    uint32_t chunks_across, chunks_down;
    const covey_map_chunk *const *chunks; /* row by row */
    uint8_t least_cost, most_cost;        /* of its open cells; 1 if there are none */
    bool has_noisy_costs; /* over much of the map, costs vary from cell to cell, not in patches */
    uint64_t version;     /* 0 at first, and one more for each edit */
    covey_rectangle changed; /* bounds the cells that differ from the previous version */
    uint64_t digest;         /* of the size, cells and version */
    /* If the keeper published this version at tick `edited_at`, `earlier` has the cells of the
     * previous version, but not its regions. Otherwise it is NULL. Snapshots do not hold it, so use
     * it only in that tick. */
    const struct covey_map *earlier;
    uint64_t edited_at;
} covey_map;

/* Makes a map from a byte for each cell, row by row. If `cells` is NULL, every cell is open at cost
 * 1. The caller must have checked the size and the bytes. Returns a map with one reference, or NULL
 * if memory runs out. */
covey_map *covey_map_new(const covey_allocator *allocator, uint32_t width, uint32_t height,
                         const uint8_t *cells);
/* Sets `earlier` and `edited_at` in a version that is not yet shared. Returns false if memory runs
 * out. */
bool covey_map_keep_earlier(covey_map *map, const covey_map *earlier, uint64_t tick,
                            const covey_allocator *allocator);
const covey_map *covey_map_retain(const covey_map *map);
/* Accepts NULL. */
void covey_map_release(const covey_map *map, const covey_allocator *allocator);

/* The blob's object is a covey_map, to which it holds one reference. The type's settings are NULL
 * or a runtime. Given a runtime, a map that is loaded shares chunks with that runtime's published
 * map. */
extern const covey_blob_type covey_map_blob;
/* Takes over the caller's reference. Returns 0 if memory runs out. */
covey_blob covey_blob_of_map(covey_blobs *blobs, covey_map *map);

/* Whether a number is a valid cell, which is a cost with or without COVEY_WALL. */
static inline bool covey_is_cell(uint32_t number)
{
    return number < 2 * COVEY_WALL && number % COVEY_WALL != 0;
}

bool covey_are_cells(const uint8_t *bytes, size_t count);

static inline uint32_t covey_chunk_count(const covey_map *map)
{
    return map->chunks_across * map->chunks_down;
}

/* Whether every open cell of a chunk has that cost. */
static inline bool covey_chunk_costs_only(const covey_map_chunk *chunk, uint8_t cost)
{
    return !chunk->most_cost || (chunk->least_cost == cost && chunk->most_cost == cost);
}

/* Anything off the map is a wall. */
static inline uint8_t covey_map_cell(const covey_map *map, int32_t x, int32_t y)
{
    uint32_t column = (uint32_t)x, row = (uint32_t)y;
    if (column >= map->width || row >= map->height)
        return COVEY_WALL + 1;
    return map->chunks[row / COVEY_CHUNK_SIDE * map->chunks_across + column / COVEY_CHUNK_SIDE]
        ->cells[row % COVEY_CHUNK_SIDE][column % COVEY_CHUNK_SIDE];
}

static inline bool covey_map_is_open(const covey_map *map, int32_t x, int32_t y)
{
    return covey_map_cell(map, x, y) < COVEY_WALL;
}

/* Open cells have the same region if and only if a path joins them, with 4 neighbours or 8. A wall
 * has region 0. */
uint32_t covey_map_region(const covey_map *map, int32_t x, int32_t y);

static inline uint32_t covey_map_region_of(const covey_map *map, uint32_t cell)
{
    return covey_map_region(map, (int32_t)covey_cell_x(cell), (int32_t)covey_cell_y(cell));
}

#endif
