/* The keys of `world` that say how to read its map file. They come after `map` in their table. */
#ifndef COVEY_SIM_SCENARIO_WORLD_MAP_KEYS_H
#define COVEY_SIM_SCENARIO_WORLD_MAP_KEYS_H

#include <covey/atlas.h>

#include "sim/scenario/schema.h"

extern const covey_key_type covey_open_above_type, covey_open_values_type;

/* The result points into the scenario. */
covey_map_options covey_map_options_of(const covey_scenario *scenario);

#endif
