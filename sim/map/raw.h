/* The raw map format. A host's own array of cells is wrapped in it, so that it can be read, and
 * stored in a trace, like any other file of the scenario. */
#ifndef COVEY_SIM_MAP_RAW_H
#define COVEY_SIM_MAP_RAW_H

#include <covey/covey.h>

#include "sim/io/reader.h"

/* Converts a host's byte to a cell. A byte whose cost is 0 is a wall. */
static inline uint8_t covey_cell_of_byte(uint8_t byte)
{
    return byte % COVEY_WALL ? byte : COVEY_WALL + 1;
}

/* If the options have cells, this adds a raw map of them to `files`, and an override that names it
 * to the options. Both are allocated from `arena`. */
covey_status covey_supply_cells(covey_read_arena *arena, const covey_input_file **files,
                                covey_options *options, covey_error *error);

#endif
