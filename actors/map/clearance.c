/* Tests for clearance: of one cell, of a whole chunk, and along a line. */
#include "actors/map/clearance.h"

#include <stdlib.h>
#include <string.h>

#include "actors/map/occlusion.h"

#define SIDE COVEY_CHUNK_SIDE

bool covey_map_is_clear(const covey_map *map, int32_t x, int32_t y, uint32_t clearance)
{
    if (!covey_map_is_open(map, x, y))
        return false;
    if (!clearance)
        return true;
    uint32_t column = (uint32_t)x, row = (uint32_t)y;
    if (column < clearance || row < clearance || map->width - column <= clearance ||
        map->height - row <= clearance)
        return false;
    const int32_t reach = (int32_t)clearance;
    return covey_map_box_is_open(map, (covey_cell_box){x - reach, y - reach, x + reach, y + reach});
}

/* If each bit says that `covered` cells in a row are open, the AND of two bits that far apart
 * covers twice as many. This returns the next such shift, on the way to covering `wanted` cells. */
static uint32_t next_stride(uint32_t covered, uint32_t wanted)
{
    return covered < wanted - covered ? covered : wanted - covered;
}

/* Both `chunk_x` and `y` may be off the map. */
static uint64_t open_bits(const covey_map *map, uint32_t chunk_x, uint32_t y)
{
    if (chunk_x >= map->chunks_across || y >= map->height)
        return 0;
    return map->chunks[y / SIDE * map->chunks_across + chunk_x]->rows[y % SIDE];
}

static uint64_t clear_across(const covey_map *map, uint32_t chunk_x, uint32_t y, uint32_t clearance)
{
    uint64_t eastward = open_bits(map, chunk_x, y), westward = eastward;
    uint64_t east = open_bits(map, chunk_x + 1, y), west = open_bits(map, chunk_x - 1, y);
    for (uint32_t covered = 1, stride; covered <= clearance; covered += stride) {
        stride = next_stride(covered, clearance + 1);
        eastward &= eastward >> stride | east << (SIDE - stride) % SIDE;
        east &= east >> stride;
        westward &= westward << stride | west >> (SIDE - stride) % SIDE;
        west &= west << stride;
    }
    return eastward & westward;
}

void covey_map_clear_rows(const covey_map *map, uint32_t chunk_x, uint32_t chunk_y,
                          uint32_t clearance, uint64_t rows[COVEY_CHUNK_SIDE])
{
    uint64_t clear[SIDE + 2 * COVEY_MAX_CLEARANCE] = {0};
    uint32_t count = SIDE + 2 * clearance, wanted = 2 * clearance + 1;
    for (uint32_t i = 0; i < count; i++)
        clear[i] = clear_across(map, chunk_x, chunk_y * SIDE + i - clearance, clearance);
    for (uint32_t covered = 1, stride; covered < wanted; covered += stride) {
        stride = next_stride(covered, wanted);
        for (uint32_t i = 0; i + stride < count; i++)
            clear[i] &= clear[i + stride];
    }
    memcpy(rows, clear, SIDE * sizeof *rows);
}

typedef struct nearest_search {
    const covey_map *map;
    int64_t x, y;
    uint32_t clearance;
    uint64_t best_square; /* the squared distance of `best` */
    uint32_t best;
} nearest_search;

/* Tries the part of a rectangle that is on the map, including its last row and column. */
static void try_cells(nearest_search *search, int64_t left, int64_t top, int64_t right,
                      int64_t bottom)
{
    for (int64_t y = top > 0 ? top : 0; y <= bottom && y < search->map->height; y++)
        for (int64_t x = left > 0 ? left : 0; x <= right && x < search->map->width; x++) {
            uint64_t square = (uint64_t)((x - search->x) * (x - search->x)) +
                              (uint64_t)((y - search->y) * (y - search->y));
            uint32_t cell = covey_cell_word((uint32_t)x, (uint32_t)y);
            bool better = square < search->best_square ||
                          (square == search->best_square && cell < search->best);
            if (better &&
                covey_map_is_clear(search->map, (int32_t)x, (int32_t)y, search->clearance)) {
                search->best_square = square;
                search->best = cell;
            }
        }
}

bool covey_map_nearest_clear(const covey_map *map, int32_t x, int32_t y, uint32_t clearance,
                             uint32_t reach, uint32_t *cell)
{
    nearest_search search = {map, x, y, clearance, UINT64_MAX, 0};
    for (int64_t ring = 0; ring <= reach && (uint64_t)(ring * ring) <= search.best_square; ring++) {
        int64_t left = x - ring, top = y - ring, right = x + ring, bottom = y + ring;
        if (left < 0 && top < 0 && right >= map->width && bottom >= map->height)
            break;
        try_cells(&search, left, top, right, top);
        try_cells(&search, left, bottom, right, bottom);
        if (left >= 0)
            try_cells(&search, left, top + 1, left, bottom - 1);
        if (right < map->width)
            try_cells(&search, right, top + 1, right, bottom - 1);
    }
    if (search.best_square == UINT64_MAX)
        return false;
    *cell = search.best;
    return true;
}

bool covey_map_line_is_clear(const covey_map *map, uint32_t from, uint32_t to, uint32_t clearance)
{
    int32_t x = (int32_t)covey_cell_x(from), last_x = (int32_t)covey_cell_x(to);
    int32_t y = (int32_t)covey_cell_y(from), last_y = (int32_t)covey_cell_y(to);
    int32_t across = abs(last_x - x), step_x = last_x < x ? -1 : 1;
    int32_t down = abs(last_y - y), step_y = last_y < y ? -1 : 1;
    /* If this is positive, the line next enters a new column, and if it is negative, a new row. */
    int32_t balance = across - down;
    while (covey_map_is_clear(map, x, y, clearance)) {
        if (x == last_x && y == last_y)
            return true;
        bool new_column = balance >= 0, new_row = balance <= 0;
        if (new_column && new_row &&
            !(covey_map_is_clear(map, x + step_x, y, clearance) &&
              covey_map_is_clear(map, x, y + step_y, clearance)))
            return false;
        x += new_column ? step_x : 0;
        y += new_row ? step_y : 0;
        balance += 2 * ((new_row ? across : 0) - (new_column ? down : 0));
    }
    return false;
}
