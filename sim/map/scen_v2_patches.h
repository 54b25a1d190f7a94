/* The patch file of a version 2 .scen: `type patch`, `patches N`, and then for each `patch NUMBER`
 * and a Moving AI map. */
#ifndef COVEY_SIM_MAP_SCEN_V2_PATCHES_H
#define COVEY_SIM_MAP_SCEN_V2_PATCHES_H

#include "sim/map/read_format.h"

typedef struct covey_patch {
    uint32_t width, height;
    const uint32_t *cells;
} covey_patch;

/* All of it lies in the reader's store. */
typedef struct covey_patches {
    covey_patch *all;
    uint32_t count;
} covey_patches;

bool covey_patches_read(covey_reader *reader, const char *path, covey_mark named_at,
                        covey_patches *patches);

#endif
