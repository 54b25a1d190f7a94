/* Works out which of the eight moves can be made from each cell of a chunk, given a plan's
 * clearance and number of neighbours. */
#include "actors/flood/moves.h"

#include <string.h>

#include "actors/map/clearance.h"

enum {
    SIDE = COVEY_CHUNK_SIDE,
    LAST = SIDE - 1,
    MARGIN = 16 /* keeps a row's own cells aligned for vector loads */
};

/* A chunk and the ring of cells around it, with 0xff for a cell that can be used and 0 if not. */
typedef struct window {
    _Alignas(MARGIN) uint8_t rows[SIDE + 2][SIDE + 2 * MARGIN];
} window;

uint32_t covey_chunk_beside(const covey_map *map, uint32_t chunk, uint32_t direction)
{
    uint32_t x = chunk % map->chunks_across + (uint32_t)covey_direction_dx(direction);
    uint32_t y = chunk / map->chunks_across + (uint32_t)covey_direction_dy(direction);
    return x < map->chunks_across && y < map->chunks_down ? y * map->chunks_across + x
                                                          : COVEY_NO_CHUNK;
}

/* Returns the bit rows of a chunk's usable cells. With a clearance they have to be computed, and
 * are put in `room`. */
static const uint64_t *usable_rows(covey_flood_plan plan, uint32_t chunk, uint64_t room[SIDE])
{
    static const uint64_t walls[SIDE];
    if (chunk == COVEY_NO_CHUNK)
        return walls;
    if (!plan.spec->clearance)
        return plan.map->chunks[chunk]->rows;
    covey_map_clear_rows(plan.map, chunk % plan.map->chunks_across, chunk / plan.map->chunks_across,
                         plan.spec->clearance, room);
    return room;
}

static void unpack_row(uint8_t *bytes, uint64_t bits)
{
    static const uint8_t nibbles[16][4] = {
        {0, 0, 0, 0},     {255, 0, 0, 0},     {0, 255, 0, 0},     {255, 255, 0, 0},
        {0, 0, 255, 0},   {255, 0, 255, 0},   {0, 255, 255, 0},   {255, 255, 255, 0},
        {0, 0, 0, 255},   {255, 0, 0, 255},   {0, 255, 0, 255},   {255, 255, 0, 255},
        {0, 0, 255, 255}, {255, 0, 255, 255}, {0, 255, 255, 255}, {255, 255, 255, 255}};
    if (!bits || !~bits) {
        memset(bytes, (uint8_t)bits, SIDE);
        return;
    }
    for (size_t x = 0; x < SIDE; x += 4, bits >>= 4)
        memcpy(bytes + x, nibbles[bits & 15], 4);
}

/* Fills in the part of the window that lies in the chunk in that direction. */
static void fill_window(window *view, const uint64_t *rows, uint32_t direction)
{
    int32_t across = covey_direction_dx(direction), down = covey_direction_dy(direction);
    int32_t first = down < 0 ? LAST : 0, last = down > 0 ? 0 : LAST;
    for (int32_t y = first; y <= last; y++) {
        uint8_t *row = view->rows[1 + down * SIDE + y] + MARGIN;
        if (across < 0)
            row[-1] = (uint8_t)(0 - (rows[y] >> LAST));
        else if (across > 0)
            row[SIDE] = (uint8_t)(0 - (rows[y] & 1));
        else
            unpack_row(row, rows[y]);
    }
}

static void find_moves(uint8_t *restrict moves, const uint8_t *above, const uint8_t *row,
                       const uint8_t *below, uint8_t allowed)
{
    for (int x = 0; x < SIDE; x++) {
        uint8_t east = row[x + 1], west = row[x - 1];
        uint8_t southward = 1 << COVEY_SOUTH | (east & below[x + 1] & 1 << COVEY_SOUTH_EAST) |
                            (west & below[x - 1] & 1 << COVEY_SOUTH_WEST);
        uint8_t northward = 1 << COVEY_NORTH | (east & above[x + 1] & 1 << COVEY_NORTH_EAST) |
                            (west & above[x - 1] & 1 << COVEY_NORTH_WEST);
        moves[x] = (uint8_t)(row[x] & allowed &
                             ((east & 1 << COVEY_EAST) | (west & 1 << COVEY_WEST) |
                              (below[x] & southward) | (above[x] & northward)));
    }
}

static bool is_open(const uint8_t moves[COVEY_CHUNK_CELLS])
{
    uint16_t usable = 0, unhindered = 0;
    for (size_t index = 0; index < COVEY_CHUNK_CELLS; index++) {
        usable = (uint16_t)(usable + (moves[index] != 0));
        unhindered = (uint16_t)(unhindered + (moves[index] == UINT8_MAX));
    }
    return 3 * unhindered > 2 * usable;
}

void covey_chunk_moves_find(covey_chunk_moves *chunk_moves, covey_flood_plan plan, uint32_t chunk)
{
    window view;
    chunk_moves->cost = plan.map->chunks[chunk]->least_cost;
    for (uint32_t direction = 0; direction <= COVEY_NO_DIRECTION; direction++) {
        uint64_t room[SIDE];
        uint32_t beside = covey_chunk_beside(plan.map, chunk, direction);
        fill_window(&view, usable_rows(plan, beside, room), direction);
        if (beside != COVEY_NO_CHUNK &&
            !covey_chunk_costs_only(plan.map->chunks[beside], chunk_moves->cost))
            chunk_moves->cost = 0;
    }
    uint8_t allowed = (uint8_t)((1U << plan.spec->neighbours) - 1);
    for (size_t y = 0; y < SIDE; y++)
        find_moves(chunk_moves->moves + y * SIDE, view.rows[y] + MARGIN, view.rows[y + 1] + MARGIN,
                   view.rows[y + 2] + MARGIN, allowed);
    chunk_moves->is_open = is_open(chunk_moves->moves);
}
