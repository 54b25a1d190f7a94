/* A map as its bytes: the format in which a host's own array becomes one of a scenario's files. */
#ifndef COVEY_SIM_MAP_RAW_H
#define COVEY_SIM_MAP_RAW_H

#include <covey/covey.h>

#include "sim/io/diagnostics.h"

/* A byte with no cost is a wall. */
static inline uint8_t covey_cell_of_byte(uint8_t byte)
{
    return byte % COVEY_WALL ? byte : COVEY_WALL + 1;
}

/* If the options have cells, adds a file of them to `files` and an override that names it to the
 * options. What it adds lies in `store`. */
covey_status covey_supply_cells(covey_read_arena *store, const covey_input_file **files,
                                covey_options *options, covey_error *error);

#endif
