/* An atlas from within. */
#ifndef COVEY_SIM_MAP_ATLAS_H
#define COVEY_SIM_MAP_ATLAS_H

#include <covey/atlas.h>

#include "actors/flood/flood.h"
#include "sim/map/atlas_client.h"

/* An answer is due this many ticks after its request, so that the workers have that many ticks'
 * requests before them, and none is idle while another ends a long search. */
#define COVEY_ATLAS_PATH_DELAY 8

struct covey_atlas {
    covey_runtime *runtime;
    covey_id flood, client;
    covey_flood_settings flood_settings;
    covey_client_settings client_settings;
};

/* Returns `status`, having passed on the runtime's error unless that is COVEY_OK. */
covey_status covey_atlas_report(const covey_atlas *atlas, covey_status status, covey_error *error);

/* Refuses a clearance that no search can have. */
covey_status covey_atlas_check_clearance(uint32_t clearance, covey_error *error);

#endif
