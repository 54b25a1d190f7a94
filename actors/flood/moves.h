/* Directions, the numbering of a chunk's cells, and the moves that can be made from each cell. */
#ifndef COVEY_ACTORS_FLOOD_MOVES_H
#define COVEY_ACTORS_FLOOD_MOVES_H

#include "actors/flood/plan.h"
#include "actors/map/map.h"

/* The eight directions, in the order that breaks ties. Diagonal 4 + i lies between straight
 * directions i and i + 1. A set of directions is a byte with a bit for each. */
enum {
    COVEY_EAST,
    COVEY_SOUTH,
    COVEY_WEST,
    COVEY_NORTH,
    COVEY_SOUTH_EAST,
    COVEY_SOUTH_WEST,
    COVEY_NORTH_WEST,
    COVEY_NORTH_EAST,
    COVEY_DIRECTIONS,
    COVEY_NO_DIRECTION = COVEY_DIRECTIONS
};

static inline int32_t covey_direction_dx(uint32_t direction)
{
    static const int32_t steps[] = {1, 0, -1, 0, 1, -1, -1, 1, 0};
    return steps[direction];
}

static inline int32_t covey_direction_dy(uint32_t direction)
{
    static const int32_t steps[] = {0, 1, 0, -1, 1, 1, -1, -1, 0};
    return steps[direction];
}

/* The cell word one step away. */
static inline uint32_t covey_cell_beside(uint32_t cell, uint32_t direction)
{
    return cell + (uint32_t)(covey_direction_dy(direction) * 65536 + covey_direction_dx(direction));
}

/* What a step costs between two cells whose own costs add up to `costs`. */
static inline uint32_t covey_step_cost(uint32_t direction, uint32_t costs)
{
    return costs * (direction < COVEY_SOUTH_EAST ? COVEY_STRAIGHT_STEP : COVEY_DIAGONAL_STEP);
}

/* Removes the first direction from a set that is not empty, and returns it. */
static inline uint32_t covey_directions_pop(uint32_t *directions)
{
    uint32_t first = (uint32_t)__builtin_ctz(*directions);
    *directions &= *directions - 1;
    return first;
}

/* A cell's index is its number within its chunk, counting row by row. */
enum {
    COVEY_CHUNK_CELLS = COVEY_CHUNK_SIDE * COVEY_CHUNK_SIDE
};

#define COVEY_NO_CHUNK UINT32_MAX

typedef struct covey_chunk_moves {
    /* A set of directions for each cell. Every move can also be made backwards. */
    uint8_t moves[COVEY_CHUNK_CELLS];
    uint8_t cost; /* the cost of every open cell in and around the chunk, or 0 if they differ */
    bool is_open; /* most of its usable cells have all eight moves */
} covey_chunk_moves;

/* The result depends on the chunk and on the eight around it. */
void covey_chunk_moves_find(covey_chunk_moves *chunk_moves, covey_flood_plan plan, uint32_t chunk);

/* The chunk in that direction, or COVEY_NO_CHUNK beyond the map's edge. */
uint32_t covey_chunk_beside(const covey_map *map, uint32_t chunk, uint32_t direction);

static inline uint32_t covey_chunk_of(const covey_map *map, uint32_t cell)
{
    return covey_cell_y(cell) / COVEY_CHUNK_SIDE * map->chunks_across +
           covey_cell_x(cell) / COVEY_CHUNK_SIDE;
}

static inline uint32_t covey_index_in_chunk(uint32_t cell)
{
    return covey_cell_y(cell) % COVEY_CHUNK_SIDE * COVEY_CHUNK_SIDE +
           covey_cell_x(cell) % COVEY_CHUNK_SIDE;
}

/* The cell word of a chunk's first cell. */
static inline uint32_t covey_chunk_corner(const covey_map *map, uint32_t chunk)
{
    return covey_cell_word(chunk % map->chunks_across * COVEY_CHUNK_SIDE,
                           chunk / map->chunks_across * COVEY_CHUNK_SIDE);
}

static inline uint32_t covey_cell_at(uint32_t corner, uint32_t index)
{
    return corner + covey_cell_word(index % COVEY_CHUNK_SIDE, index / COVEY_CHUNK_SIDE);
}

/* A chunk's cells, by index. */
static inline const uint8_t *covey_chunk_costs(const covey_map *map, uint32_t chunk)
{
    return (const uint8_t *)&map->chunks[chunk]->cells;
}

static inline uint32_t covey_cost_of(const covey_map *map, uint32_t cell)
{
    return covey_chunk_costs(map, covey_chunk_of(map, cell))[covey_index_in_chunk(cell)];
}

/* The moves from a cell that end in another chunk, which are called its exits. */
static inline uint32_t covey_exits_of(uint32_t index)
{
    static const uint8_t by_column[COVEY_CHUNK_SIDE] = {
        [0] = 1 << COVEY_WEST | 1 << COVEY_SOUTH_WEST | 1 << COVEY_NORTH_WEST,
        [COVEY_CHUNK_SIDE - 1] = 1 << COVEY_EAST | 1 << COVEY_SOUTH_EAST | 1 << COVEY_NORTH_EAST};
    static const uint8_t by_row[COVEY_CHUNK_SIDE] = {
        [0] = 1 << COVEY_NORTH | 1 << COVEY_NORTH_WEST | 1 << COVEY_NORTH_EAST,
        [COVEY_CHUNK_SIDE - 1] = 1 << COVEY_SOUTH | 1 << COVEY_SOUTH_EAST | 1 << COVEY_SOUTH_WEST};
    return by_column[index % COVEY_CHUNK_SIDE] | by_row[index / COVEY_CHUNK_SIDE];
}

/* The index of the cell one step away. The move must not be an exit. */
static inline uint32_t covey_index_beside(uint32_t index, uint32_t direction)
{
    enum {
        ROW = COVEY_CHUNK_SIDE
    };
    static const int32_t steps[] = {1, ROW, -1, -ROW, ROW + 1, ROW - 1, -ROW - 1, -ROW + 1};
    return index + (uint32_t)steps[direction];
}

#endif
