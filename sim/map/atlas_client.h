/* The actor that asks for paths on the host's behalf. From the host it takes covey_path_request, to
 * which it adds the map as it is, and covey_cancel_type. It keeps the answers of the latest tick in
 * which there were any. */
#ifndef COVEY_SIM_MAP_ATLAS_CLIENT_H
#define COVEY_SIM_MAP_ATLAS_CLIENT_H

#include <covey/path.h>

/* The most requests that it may be given in a tick. */
#define COVEY_CLIENT_BATCH 32

typedef struct covey_client {
    uint64_t answered_at; /* the tick */
    uint32_t count;
    uint32_t found[COVEY_CLIENT_BATCH];
    uint64_t tag[COVEY_CLIENT_BATCH], version[COVEY_CLIENT_BATCH];
    double length[COVEY_CLIENT_BATCH];
    covey_blob cells[COVEY_CLIENT_BATCH];
} covey_client;

typedef struct covey_client_settings {
    covey_id keeper, paths;
} covey_client_settings;

/* `settings` must outlive the runtime. Errors are left in the runtime. */
covey_status covey_client_register(covey_runtime *runtime, const covey_client_settings *settings,
                                   covey_id *client);

#endif
