#include "actors/flood/invalidate_lineage.h"

#include "actors/inline.h"

#include "actors/flood/field_outlook.h"

enum {
    SIDE = COVEY_CHUNK_SIDE
};

/* More than any distance in a narrow sheet, and no step from it overflows. */
#define FAR ((uint32_t)(UINT32_MAX - COVEY_DEAREST_STEP))

/* A row of a chunk, with one more cell at each end. */
typedef struct strip {
    uint32_t distances[SIDE + 2];
    uint8_t costs[SIDE + 2];
} strip;

/* The bits of a cell's standing. */
enum {
    REACHED,
    AT_ZERO
};

static void copy_cell(strip *row, size_t at, const covey_flood_field *field, uint32_t x, uint32_t y)
{
    const covey_map *map = field->plan.map;
    bool on_map = x < map->width && y < map->height;
    uint64_t distance = on_map ? covey_flood_field_get(field, covey_cell_word(x, y)) : FAR;
    row->distances[at] = distance < FAR ? (uint32_t)distance : FAR;
    row->costs[at] = on_map ? (uint8_t)covey_cost_of(map, covey_cell_word(x, y)) : 1;
}

/* `y` may be off the map. */
static void copy_strip(strip *restrict row, const covey_flood_field *field, uint32_t left,
                       uint32_t y)
{
    const covey_map *map = field->plan.map;
    uint32_t chunk = covey_chunk_of(map, covey_cell_word(left, y));
    const covey_flood_sheet *sheet = y < map->height ? field->sheets[chunk] : NULL;
    copy_cell(row, 0, field, left - 1, y);
    copy_cell(row, SIDE + 1, field, left + SIDE, y);
    if (!sheet || sheet->wide) {
        for (uint32_t x = 0; x < SIDE; x++)
            copy_cell(row, 1 + x, field, left + x, y);
        return;
    }
    size_t first = (size_t)(y % SIDE) * SIDE;
    const uint32_t *distances = (const uint32_t *)sheet->distances + first;
    const uint8_t *costs = covey_chunk_costs(map, chunk) + first;
    for (size_t x = 0; x < SIDE; x++) {
        row->distances[1 + x] = distances[x] == UINT32_MAX ? FAR : distances[x];
        row->costs[1 + x] = costs[x];
    }
}

/* `row` has a strip before it and after it. `even_cost` is the terrain's. */
INLINE void find_parents(uint8_t *restrict parents, const strip *row, const uint8_t *moves,
                         uint32_t even_cost)
{
    for (int x = 1; x <= SIDE; x++) {
        uint32_t found = 0;
#pragma GCC unroll 8
        for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
            const strip *other = row + covey_compass_y(direction);
            int there = x + covey_compass_x(direction);
            uint32_t costs = even_cost ? 2 * even_cost : row->costs[x] + other->costs[there];
            uint32_t through = other->distances[there] + covey_compass_cost(direction, costs);
            found |= through > row->distances[x] ? 0 : 1U << direction;
        }
        parents[x - 1] = (uint8_t)(found & moves[x - 1]);
    }
}

static void trace_narrow(uint8_t *restrict parents, uint8_t *restrict standing, const strip *row,
                         const covey_flood_terrain *terrain, size_t y)
{
    if (terrain->cost)
        find_parents(parents, row, terrain->moves + y * SIDE, terrain->cost);
    else
        find_parents(parents, row, terrain->moves + y * SIDE, 0);
    for (size_t x = 0; x < SIDE; x++)
        standing[x] = (uint8_t)((row->distances[1 + x] != FAR) << REACHED |
                                (row->distances[1 + x] == 0) << AT_ZERO);
}

static void trace_wide(uint8_t *parents, uint8_t *standing, const covey_flood_field *field,
                       uint32_t first)
{
    for (uint32_t x = 0; x < SIDE; x++) {
        uint64_t distance = covey_flood_field_get(field, first + x);
        bool reached = distance != COVEY_UNREACHED;
        parents[x] = reached ? (uint8_t)covey_flood_field_parents(field, first + x) : 0;
        standing[x] = (uint8_t)(reached << REACHED | (distance == 0) << AT_ZERO);
    }
}

/* Bit i of each byte of a row, for each i below `count`. */
static inline void gather_bits(uint64_t *planes, uint32_t count, const uint8_t *bytes)
{
    for (uint32_t i = 0; i < count; i++)
        planes[i] = 0;
    for (uint32_t x = 0; x < SIDE; x += 8) {
        uint64_t word = 0;
        for (uint32_t i = 0; i < 8; i++)
            word |= (uint64_t)bytes[x + i] << 8 * i;
        for (uint32_t i = 0; i < count; i++)
            planes[i] |= (word >> i & 0x0101010101010101) * 0x0102040810204080 >> 56 << x;
    }
}

static uint64_t usable_goals(covey_flood_plan plan, uint32_t first, uint64_t at_zero)
{
    uint64_t goals = 0;
    for (; at_zero; at_zero &= at_zero - 1) {
        uint32_t x = (uint32_t)__builtin_ctzll(at_zero);
        goals |= (uint64_t)covey_flood_plan_admits(plan, first + x) << x;
    }
    return goals;
}

void covey_flood_lineage_trace(covey_flood_lineage_row rows[COVEY_CHUNK_SIDE],
                               const covey_flood_field *field, uint32_t chunk)
{
    const covey_flood_sheet *sheet = field->sheets[chunk];
    uint32_t corner = covey_chunk_corner(field->plan.map, chunk);
    strip strips[SIDE + 2];
    for (uint32_t y = 0; y < SIDE + 2; y++)
        copy_strip(&strips[y], field, covey_cell_x(corner), covey_cell_y(corner) + y - 1);
    for (uint32_t y = 0; y < SIDE; y++) {
        uint32_t first = corner + covey_cell_word(0, y);
        uint8_t parents[SIDE], standing[SIDE];
        if (sheet->wide)
            trace_wide(parents, standing, field, first);
        else
            trace_narrow(parents, standing, &strips[1 + y], &sheet->terrain, y);
        uint64_t planes[2];
        gather_bits(planes, COVEY_COUNT(planes), standing);
        gather_bits(rows[y].parents, COVEY_DIRECTIONS, parents);
        rows[y].reached = planes[REACHED];
        rows[y].goals = usable_goals(field->plan, first, planes[AT_ZERO]);
    }
}
