/* The path workers. <covey/path.h> lists the messages that they take and send. */
#ifndef COVEY_ACTORS_PATH_WORKER_H
#define COVEY_ACTORS_PATH_WORKER_H

#include <covey/path.h>

/* Adds the pool, whose answers are due `delay` ticks after their requests. Errors are left in the
 * runtime. */
covey_status covey_paths_register(covey_runtime *runtime, uint32_t delay, covey_id *paths);

#endif
