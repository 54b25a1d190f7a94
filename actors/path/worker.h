/* The path workers. <covey/path.h> lists the messages that they take and send. */
#ifndef COVEY_ACTORS_PATH_WORKER_H
#define COVEY_ACTORS_PATH_WORKER_H

#include <covey/path.h>

#include "actors/path/search.h"

/* Adds the pool, whose answers are due `delay` ticks after their requests. Errors are left in the
 * runtime. */
covey_status covey_paths_register(covey_runtime *runtime, uint32_t delay, covey_id *paths);

/* The memory that a worker may hold for each cell of the map, apart from its open list. */
#define COVEY_PATH_WORKER_BYTES_PER_CELL 8
#define COVEY_PATH_WORKER_GRIDS 3

/* What one worker keeps between requests. It starts as zeros. */
typedef struct covey_path_worker {
    covey_bit_grid
        grids[COVEY_PATH_WORKER_GRIDS]; /* one for each clearance, most recently used first */
    covey_reachable reach;
    covey_path_search search;
} covey_path_worker;

typedef struct covey_path_result {
    bool found;
    double length;
    const uint32_t *cells; /* owned by the worker, and valid until its next request */
    size_t count;
} covey_path_result;

/* Answers a request on `map`. The caller must have checked the request. A search that is cancelled
 * finds nothing. The only failure is COVEY_ERROR_MEMORY, after which the worker can still be
 * used. */
covey_status covey_path_worker_find(covey_path_worker *worker, const covey_map *map,
                                    const covey_path_request *request, covey_cancel_check cancel,
                                    const covey_allocator *allocator, covey_path_result *result);
void covey_path_worker_clear(covey_path_worker *worker, const covey_allocator *allocator);

#endif
