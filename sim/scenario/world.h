/* The world's map: from a file or empty, with the scenario's walls drawn on it. */
#ifndef COVEY_SIM_SCENARIO_WORLD_H
#define COVEY_SIM_SCENARIO_WORLD_H

#include <covey/atlas.h>

#include "sim/scenario/schema.h"

/* A covey_rectangle, which must lie on the map if the world has been read. */
extern const covey_key_type covey_cells_type;
/* A list of them; kept in the scenario's `walls`. */
extern const covey_key_type covey_walls_type;

/* Once the keys of `world` are read: makes the map, if there is to be one, and the space. */
bool covey_finish_world(covey_reader *reader, const covey_node *world, covey_scenario *scenario,
                        void *record);

/* The cells beneath an area, which is a corner and a size in world units and lies on the map. */
covey_rectangle covey_cells_under(const covey_scenario *scenario, const double area[4]);
bool covey_has_open_cell(const covey_map *map, covey_rectangle cells);

/* `world.gates`: named lines whose crossings are counted. */

/* Fills in the scenario's `gates` and `gate_count`. */
extern const covey_key_type covey_gates_type;

/* Once the world's size is settled: checks that they lie inside it. */
bool covey_check_gates(covey_reader *reader, covey_scenario *scenario);

/* The keys of `world` that say how to read its map file. They come after `map` in their table. */

extern const covey_key_type covey_open_above_type, covey_open_values_type;

/* The result points into the scenario. */
covey_map_options covey_map_options_of(const covey_scenario *scenario);

#endif
