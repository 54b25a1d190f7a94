/* The path workers. <covey/path.h> lists the messages that they take and send. */
#ifndef COVEY_ACTORS_PATH_WORKER_H
#define COVEY_ACTORS_PATH_WORKER_H

#include <covey/path.h>

#include "actors/path/partial.h"

/* Adds the pool, whose answers are due `delay` ticks after their requests. Errors are left in the
 * runtime. */
covey_status covey_paths_register(covey_runtime *runtime, uint32_t delay, covey_id *paths);

/* All that one path worker keeps between requests, and how it answers one. */

/* What a finder may hold for each cell of the map, beside its frontier. */
#define COVEY_PATH_WORKER_BYTES_PER_CELL 8
#define COVEY_PATH_WORKER_GRIDS 3

/* It starts as zeros. */
typedef struct covey_path_worker {
    covey_bit_grid
        mirrors[COVEY_PATH_WORKER_GRIDS]; /* one for each clearance, the latest used first */
    covey_reachable reach;
    covey_path_search quest;
} covey_path_worker;

typedef struct covey_path_result {
    bool found;
    double length;
    const uint32_t *cells; /* the finder's, until it is next used */
    size_t count;
} covey_path_result;

/* Answers a request, which the caller has checked, on `map`. A search that is recalled finds
 * nothing. The only failure is COVEY_ERROR_MEMORY, after which the finder is still fit for use. */
covey_status covey_path_worker_find(covey_path_worker *finder, const covey_map *map,
                                    const covey_path_request *request, covey_cancel_check recall,
                                    const covey_allocator *allocator, covey_path_result *finding);
void covey_path_worker_clear(covey_path_worker *finder, const covey_allocator *allocator);

#endif
