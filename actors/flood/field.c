#include "actors/flood/field.h"

#include <string.h>

/* ---- One chunk's distances ---- */

/* The distances follow the sheet in one block, from the next cache line. */
#define HEAD_SIZE ((sizeof(covey_field_chunk) + 63) / 64 * 64)

static size_t distances_size(bool wide)
{
    return COVEY_CHUNK_CELLS * (wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

size_t covey_field_chunk_size(bool wide)
{
    return HEAD_SIZE + distances_size(wide);
}

static covey_field_chunk *allocate(const covey_allocator *allocator, bool wide)
{
    covey_field_chunk *sheet = covey_allocate(allocator, 1, covey_field_chunk_size(wide));
    if (!sheet)
        return NULL;
    atomic_init(&sheet->references, 1);
    sheet->wide = wide;
    sheet->distances = (unsigned char *)sheet + HEAD_SIZE;
    return sheet;
}

covey_field_chunk *covey_field_chunk_new(const covey_allocator *allocator, covey_flood_plan plan,
                                         uint32_t chunk, bool wide)
{
    covey_field_chunk *sheet = allocate(allocator, wide);
    if (!sheet)
        return NULL;
    covey_chunk_moves_find(&sheet->terrain, plan, chunk);
    covey_field_chunk_reset(sheet, 0, COVEY_CHUNK_CELLS);
    return sheet;
}

covey_field_chunk *covey_field_chunk_copy(const covey_allocator *allocator,
                                          const covey_field_chunk *original, bool wide)
{
    covey_field_chunk *sheet = allocate(allocator, wide || original->wide);
    if (!sheet)
        return NULL;
    sheet->terrain = original->terrain;
    if (sheet->wide == original->wide)
        memcpy(sheet->distances, original->distances, distances_size(sheet->wide));
    else
        for (uint32_t spot = 0; spot < COVEY_CHUNK_CELLS; spot++)
            ((uint64_t *)sheet->distances)[spot] = covey_field_chunk_get(original, spot);
    return sheet;
}

covey_field_chunk *covey_field_chunk_retain(covey_field_chunk *sheet)
{
    if (sheet)
        atomic_fetch_add_explicit(&sheet->references, 1, memory_order_relaxed);
    return sheet;
}

void covey_field_chunk_release(covey_field_chunk *sheet, const covey_allocator *allocator)
{
    if (sheet && atomic_fetch_sub(&sheet->references, 1) == 1)
        covey_release(allocator, sheet);
}

void covey_field_chunk_reset(covey_field_chunk *sheet, uint32_t first, uint32_t count)
{
    size_t size = distances_size(sheet->wide) / COVEY_CHUNK_CELLS;
    memset((unsigned char *)sheet->distances + first * size, 0xff, count * size);
}

/* Written for the compiler to vectorise: a blank plus one is 0, and the halves of the distances are
 * added apart, so that all fits in 32 bits. */
static covey_field_chunk_totals add_up_narrow(const uint32_t *distances)
{
    uint32_t reached = 0, low = 0, high = 0, most = 0;
    for (uint32_t spot = 0; spot < COVEY_CHUNK_CELLS; spot++) {
        uint32_t raised = distances[spot] + 1;
        reached += raised != 0;
        low += raised & 0xffff;
        high += raised >> 16;
        most = raised > most ? raised : most;
    }
    return (covey_field_chunk_totals){reached, ((uint64_t)high << 16) + low - reached,
                                      most ? most - 1 : 0};
}

covey_field_chunk_totals covey_field_chunk_sum(const covey_field_chunk *sheet)
{
    if (sheet && !sheet->wide)
        return add_up_narrow(sheet->distances);
    covey_field_chunk_totals totals = {0};
    for (uint32_t spot = 0; sheet && spot < COVEY_CHUNK_CELLS; spot++) {
        uint64_t distance = covey_field_chunk_get(sheet, spot);
        if (distance == COVEY_UNREACHED)
            continue;
        totals.reached++;
        totals.sum += distance;
        totals.most = distance > totals.most ? distance : totals.most;
    }
    return totals;
}

/* ---- Whole fields ---- */

static size_t table_size(const covey_map *map)
{
    return sizeof(covey_flood_field) + covey_chunk_count(map) * sizeof(covey_field_chunk *);
}

covey_flood_field *covey_flood_field_new(const covey_allocator *allocator, covey_flood_plan plan)
{
    covey_flood_field *field = covey_allocate_zeroed(allocator, 1, table_size(plan.map));
    if (!field)
        return NULL;
    atomic_init(&field->references, 1);
    field->plan = covey_flood_plan_retain(plan);
    field->digest = covey_flood_plan_digest(plan);
    return field;
}

covey_flood_field *covey_flood_field_retain(covey_flood_field *field)
{
    if (field)
        atomic_fetch_add_explicit(&field->references, 1, memory_order_relaxed);
    return field;
}

void covey_flood_field_release(covey_flood_field *field, const covey_allocator *allocator)
{
    if (!field || atomic_fetch_sub(&field->references, 1) != 1)
        return;
    for (uint32_t chunk = 0; chunk < covey_chunk_count(field->plan.map); chunk++)
        covey_field_chunk_release(field->sheets[chunk], allocator);
    covey_flood_plan_release(&field->plan, allocator);
    covey_release(allocator, field);
}

size_t covey_flood_field_size(const covey_flood_field *field, const covey_flood_field *other)
{
    uint32_t count = covey_chunk_count(field->plan.map);
    bool comparable = other && covey_chunk_count(other->plan.map) == count;
    size_t size = table_size(field->plan.map);
    for (uint32_t chunk = 0; chunk < count; chunk++)
        if (field->sheets[chunk] && !(comparable && field->sheets[chunk] == other->sheets[chunk]))
            size += covey_field_chunk_size(field->sheets[chunk]->wide);
    return size;
}

covey_flood_totals covey_flood_field_totals(const covey_flood_field *field)
{
    covey_flood_totals totals = {0};
    uint64_t most = 0;
    for (uint32_t chunk = 0; field && chunk < covey_chunk_count(field->plan.map); chunk++) {
        covey_field_chunk_totals part = covey_field_chunk_sum(field->sheets[chunk]);
        totals.reached += part.reached;
        totals.sum += (double)part.sum;
        most = part.most > most ? part.most : most;
    }
    totals.max = (double)most / COVEY_UNIT_LENGTH;
    totals.sum /= COVEY_UNIT_LENGTH;
    return totals;
}

void covey_flood_field_neighbourhood(const covey_flood_field *field, uint32_t cell,
                                     covey_neighbourhood *outlook)
{
    const covey_map *map = field->plan.map;
    uint32_t chunk = covey_chunk_of(map, cell), spot = covey_index_in_chunk(cell);
    const covey_field_chunk *sheet = field->sheets[chunk];
    const uint8_t *costs = covey_chunk_costs(map, chunk);
    uint32_t moves = sheet ? sheet->terrain.moves[spot] : 0, exits = covey_exits_of(spot);
    outlook->distance = covey_field_chunk_get(sheet, spot);
    outlook->moves = moves;
    for (uint32_t left = moves & ~exits; left;) {
        uint32_t direction = covey_directions_pop(&left),
                 there = covey_index_beside(spot, direction);
        outlook->distances[direction] = covey_field_chunk_get(sheet, there);
        outlook->costs[direction] = covey_step_cost(direction, costs[spot] + costs[there]);
    }
    for (uint32_t left = moves & exits; left;) {
        uint32_t direction = covey_directions_pop(&left),
                 there = covey_cell_beside(cell, direction);
        outlook->distances[direction] = covey_flood_field_get(field, there);
        outlook->costs[direction] =
            covey_step_cost(direction, costs[spot] + covey_cost_of(map, there));
    }
}

/* Without a branch, for a spot that is not on the border of its narrow sheet. */
static uint32_t inland_parents(const covey_field_chunk *sheet, const uint8_t *costs, uint32_t spot)
{
    const uint32_t *distances = sheet->distances;
    uint32_t parents = 0;
#pragma GCC unroll 8
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        uint32_t there = covey_index_beside(spot, direction);
        uint64_t cost = covey_step_cost(direction, costs[spot] + costs[there]);
        parents |= (uint32_t)(distances[there] + cost <= distances[spot]) << direction;
    }
    return parents & sheet->terrain.moves[spot];
}

uint32_t covey_flood_field_parents(const covey_flood_field *field, uint32_t cell)
{
    uint32_t chunk = covey_chunk_of(field->plan.map, cell), spot = covey_index_in_chunk(cell);
    const covey_field_chunk *sheet = field->sheets[chunk];
    if (!sheet->wide && !covey_exits_of(spot))
        return inland_parents(sheet, covey_chunk_costs(field->plan.map, chunk), spot);
    covey_neighbourhood outlook;
    covey_flood_field_neighbourhood(field, cell, &outlook);
    uint32_t parents = 0;
    for (uint32_t moves = outlook.moves; moves;) {
        uint32_t direction = covey_directions_pop(&moves);
        if (covey_neighbourhood_distance_via(&outlook, direction) <= outlook.distance)
            parents |= 1U << direction;
    }
    return parents;
}

covey_way covey_flood_field_way(const covey_flood_field *field, uint32_t cell)
{
    if (!field)
        return (covey_way){0};
    const covey_map *map = field->plan.map;
    covey_way way = {.version = map->version};
    if (covey_cell_x(cell) >= map->width || covey_cell_y(cell) >= map->height)
        return way;
    uint64_t distance = covey_flood_field_get(field, cell);
    if (distance == COVEY_UNREACHED)
        return way;
    uint32_t parents = covey_flood_field_parents(field, cell);
    way.reached = 1;
    way.distance = (double)distance / COVEY_UNIT_LENGTH;
    way.parents = (uint8_t)parents;
    way.next = parents ? covey_cell_beside(cell, covey_directions_pop(&parents)) : cell;
    return way;
}
