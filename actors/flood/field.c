/* Creating, sharing and reading distance fields. */
#include "actors/flood/field.h"

#include <string.h>

/* ---- One chunk's distances ---- */

/* A chunk's distances follow its struct in the same allocation, from the next cache line. */
#define HEAD_SIZE ((sizeof(covey_field_chunk) + 63) / 64 * 64)

static size_t distances_size(bool wide)
{
    return COVEY_CHUNK_CELLS * (wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

static size_t chunk_size(bool wide)
{
    return HEAD_SIZE + distances_size(wide);
}

static covey_field_chunk *allocate(const covey_allocator *allocator, bool wide)
{
    covey_field_chunk *field_chunk = covey_allocate(allocator, 1, chunk_size(wide));
    if (!field_chunk)
        return NULL;
    atomic_init(&field_chunk->references, 1);
    field_chunk->wide = wide;
    field_chunk->distances = (unsigned char *)field_chunk + HEAD_SIZE;
    return field_chunk;
}

covey_field_chunk *covey_field_chunk_new(const covey_allocator *allocator, covey_flood_plan plan,
                                         uint32_t chunk, bool wide)
{
    covey_field_chunk *field_chunk = allocate(allocator, wide);
    if (!field_chunk)
        return NULL;
    covey_chunk_moves_find(&field_chunk->chunk_moves, plan, chunk);
    covey_field_chunk_reset(field_chunk, 0, COVEY_CHUNK_CELLS);
    return field_chunk;
}

covey_field_chunk *covey_field_chunk_copy(const covey_allocator *allocator,
                                          const covey_field_chunk *original, bool wide)
{
    covey_field_chunk *field_chunk = allocate(allocator, wide || original->wide);
    if (!field_chunk)
        return NULL;
    field_chunk->chunk_moves = original->chunk_moves;
    if (field_chunk->wide == original->wide)
        memcpy(field_chunk->distances, original->distances, distances_size(field_chunk->wide));
    else
        for (uint32_t index = 0; index < COVEY_CHUNK_CELLS; index++)
            ((uint64_t *)field_chunk->distances)[index] = covey_field_chunk_get(original, index);
    return field_chunk;
}

covey_field_chunk *covey_field_chunk_retain(covey_field_chunk *field_chunk)
{
    if (field_chunk)
        atomic_fetch_add_explicit(&field_chunk->references, 1, memory_order_relaxed);
    return field_chunk;
}

void covey_field_chunk_release(covey_field_chunk *field_chunk, const covey_allocator *allocator)
{
    if (field_chunk && atomic_fetch_sub(&field_chunk->references, 1) == 1)
        covey_release(allocator, field_chunk);
}

void covey_field_chunk_reset(covey_field_chunk *field_chunk, uint32_t first, uint32_t count)
{
    size_t size = distances_size(field_chunk->wide) / COVEY_CHUNK_CELLS;
    memset((unsigned char *)field_chunk->distances + first * size, 0xff, count * size);
}

/* Totals over the reached cells. One chunk's sum fits in 64 bits, though a field's may not. */
typedef struct chunk_totals {
    uint64_t reached, sum, most;
} chunk_totals;

/* This is written so that the compiler can vectorise it. Adding one turns an unreached cell into 0,
 * and the two halves of each distance are summed separately, so everything fits in 32 bits. */
static chunk_totals add_up_narrow(const uint32_t *distances)
{
    uint32_t reached = 0, low = 0, high = 0, most = 0;
    for (uint32_t index = 0; index < COVEY_CHUNK_CELLS; index++) {
        uint32_t raised = distances[index] + 1;
        reached += raised != 0;
        low += raised & 0xffff;
        high += raised >> 16;
        most = raised > most ? raised : most;
    }
    return (chunk_totals){reached, ((uint64_t)high << 16) + low - reached, most ? most - 1 : 0};
}

static chunk_totals add_up_chunk(const covey_field_chunk *field_chunk)
{
    if (field_chunk && !field_chunk->wide)
        return add_up_narrow(field_chunk->distances);
    chunk_totals totals = {0};
    for (uint32_t index = 0; field_chunk && index < COVEY_CHUNK_CELLS; index++) {
        uint64_t distance = covey_field_chunk_get(field_chunk, index);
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
        covey_field_chunk_release(field->chunks[chunk], allocator);
    covey_flood_plan_release(&field->plan, allocator);
    covey_release(allocator, field);
}

size_t covey_flood_field_size(const covey_flood_field *field, const covey_flood_field *other)
{
    uint32_t count = covey_chunk_count(field->plan.map);
    bool comparable = other && covey_chunk_count(other->plan.map) == count;
    size_t size = table_size(field->plan.map);
    for (uint32_t chunk = 0; chunk < count; chunk++)
        if (field->chunks[chunk] && !(comparable && field->chunks[chunk] == other->chunks[chunk]))
            size += chunk_size(field->chunks[chunk]->wide);
    return size;
}

covey_flood_totals covey_flood_field_totals(const covey_flood_field *field)
{
    covey_flood_totals totals = {0};
    uint64_t most = 0;
    for (uint32_t chunk = 0; field && chunk < covey_chunk_count(field->plan.map); chunk++) {
        chunk_totals part = add_up_chunk(field->chunks[chunk]);
        totals.reached += part.reached;
        totals.sum += (double)part.sum;
        most = part.most > most ? part.most : most;
    }
    totals.max = (double)most / COVEY_UNIT_LENGTH;
    totals.sum /= COVEY_UNIT_LENGTH;
    return totals;
}

/* ---- A cell and its neighbours ---- */

void covey_flood_field_neighbourhood(const covey_flood_field *field, uint32_t cell,
                                     covey_neighbourhood *around)
{
    const covey_map *map = field->plan.map;
    uint32_t chunk = covey_chunk_of(map, cell), index = covey_index_in_chunk(cell);
    const covey_field_chunk *field_chunk = field->chunks[chunk];
    const uint8_t *costs = covey_chunk_costs(map, chunk);
    uint32_t moves = field_chunk ? field_chunk->chunk_moves.moves[index] : 0,
             exits = covey_exits_of(index);
    around->distance = covey_field_chunk_get(field_chunk, index);
    around->moves = moves;
    for (uint32_t left = moves & ~exits; left;) {
        uint32_t direction = covey_directions_pop(&left),
                 there = covey_index_beside(index, direction);
        around->distances[direction] = covey_field_chunk_get(field_chunk, there);
        around->costs[direction] = covey_step_cost(direction, costs[index] + costs[there]);
    }
    for (uint32_t left = moves & exits; left;) {
        uint32_t direction = covey_directions_pop(&left),
                 there = covey_cell_beside(cell, direction);
        around->distances[direction] = covey_flood_field_get(field, there);
        around->costs[direction] =
            covey_step_cost(direction, costs[index] + covey_cost_of(map, there));
    }
}

/* Finds the parents without branching. The chunk must have 32-bit distances, and the cell must not
 * be on its border. */
static uint32_t interior_parents(const covey_field_chunk *field_chunk, const uint8_t *costs,
                                 uint32_t index)
{
    const uint32_t *distances = field_chunk->distances;
    uint32_t parents = 0;
#pragma GCC unroll 8
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        uint32_t there = covey_index_beside(index, direction);
        uint64_t cost = covey_step_cost(direction, costs[index] + costs[there]);
        parents |= (uint32_t)(distances[there] + cost <= distances[index]) << direction;
    }
    return parents & field_chunk->chunk_moves.moves[index];
}

uint32_t covey_flood_field_parents(const covey_flood_field *field, uint32_t cell)
{
    uint32_t chunk = covey_chunk_of(field->plan.map, cell), index = covey_index_in_chunk(cell);
    const covey_field_chunk *field_chunk = field->chunks[chunk];
    if (!field_chunk->wide && !covey_exits_of(index))
        return interior_parents(field_chunk, covey_chunk_costs(field->plan.map, chunk), index);
    covey_neighbourhood around;
    covey_flood_field_neighbourhood(field, cell, &around);
    uint32_t parents = 0;
    for (uint32_t moves = around.moves; moves;) {
        uint32_t direction = covey_directions_pop(&moves);
        if (covey_neighbourhood_distance_via(&around, direction) <= around.distance)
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
