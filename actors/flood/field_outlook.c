#include "actors/flood/field_outlook.h"

void covey_flood_field_look(const covey_flood_field *field, uint32_t cell,
                            covey_flood_outlook *outlook)
{
    const covey_map *map = field->plan.map;
    uint32_t chunk = covey_chunk_of(map, cell), spot = covey_spot_of(cell);
    const covey_flood_sheet *sheet = field->sheets[chunk];
    const uint8_t *costs = covey_chunk_costs(map, chunk);
    uint32_t moves = sheet ? sheet->terrain.moves[spot] : 0, exits = covey_exits_of(spot);
    outlook->distance = covey_flood_sheet_get(sheet, spot);
    outlook->moves = moves;
    for (uint32_t left = moves & ~exits; left;) {
        uint32_t direction = covey_compass_take(&left), there = covey_spot_beside(spot, direction);
        outlook->distances[direction] = covey_flood_sheet_get(sheet, there);
        outlook->costs[direction] = covey_compass_cost(direction, costs[spot] + costs[there]);
    }
    for (uint32_t left = moves & exits; left;) {
        uint32_t direction = covey_compass_take(&left), there = covey_compass_step(cell, direction);
        outlook->distances[direction] = covey_flood_field_get(field, there);
        outlook->costs[direction] =
            covey_compass_cost(direction, costs[spot] + covey_cost_of(map, there));
    }
}

/* Without a branch, for a spot that is not on the border of its narrow sheet. */
static uint32_t inland_parents(const covey_flood_sheet *sheet, const uint8_t *costs, uint32_t spot)
{
    const uint32_t *distances = sheet->distances;
    uint32_t parents = 0;
#pragma GCC unroll 8
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        uint32_t there = covey_spot_beside(spot, direction);
        uint64_t cost = covey_compass_cost(direction, costs[spot] + costs[there]);
        parents |= (uint32_t)(distances[there] + cost <= distances[spot]) << direction;
    }
    return parents & sheet->terrain.moves[spot];
}

uint32_t covey_flood_field_parents(const covey_flood_field *field, uint32_t cell)
{
    uint32_t chunk = covey_chunk_of(field->plan.map, cell), spot = covey_spot_of(cell);
    const covey_flood_sheet *sheet = field->sheets[chunk];
    if (!sheet->wide && !covey_exits_of(spot))
        return inland_parents(sheet, covey_chunk_costs(field->plan.map, chunk), spot);
    covey_flood_outlook outlook;
    covey_flood_field_look(field, cell, &outlook);
    uint32_t parents = 0;
    for (uint32_t moves = outlook.moves; moves;) {
        uint32_t direction = covey_compass_take(&moves);
        if (covey_flood_outlook_through(&outlook, direction) <= outlook.distance)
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
    way.next = parents ? covey_compass_step(cell, covey_compass_take(&parents)) : cell;
    return way;
}
