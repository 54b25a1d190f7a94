#include "actors/flood/outlook.h"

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

covey_flood_kin covey_flood_field_kin(const covey_flood_field *field, uint32_t cell)
{
    uint32_t chunk = covey_chunk_of(field->plan.map, cell), spot = covey_spot_of(cell);
    if (covey_flood_is_inland(field->sheets[chunk], spot))
        return covey_flood_inland_kin(field->sheets[chunk],
                                      covey_chunk_costs(field->plan.map, chunk), spot);
    covey_flood_outlook outlook;
    covey_flood_field_look(field, cell, &outlook);
    covey_flood_kin kin = {0};
    for (uint32_t moves = outlook.moves; moves;) {
        uint32_t direction = covey_compass_take(&moves);
        uint64_t there = outlook.distances[direction];
        if (there == COVEY_UNREACHED)
            continue;
        kin.parents |= (uint32_t)(there + outlook.costs[direction] <= outlook.distance)
                       << direction;
        kin.children |= (uint32_t)(there >= outlook.distance + outlook.costs[direction])
                        << direction;
    }
    return kin;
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
    uint32_t parents = covey_flood_field_kin(field, cell).parents;
    way.reached = 1;
    way.distance = (double)distance / COVEY_UNIT_LENGTH;
    way.parents = (uint8_t)parents;
    way.next = parents ? covey_compass_step(cell, covey_compass_take(&parents)) : cell;
    return way;
}
