/* A log of the boids' paths, with an entry for each path that changes between frames. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_ROUTES_H
#define COVEY_SIM_CLI_VIEW_HTML_ROUTES_H

#include "sim/cli/view/html/sample.h"

typedef struct held_route {
    uint32_t number; /* the boid's number */
    uint64_t digest;
} held_route;

/* To start a log, set `max_size` and leave the rest zero. */
typedef struct routes {
    uint64_t max_size; /* in bytes; beyond this, every path is logged as gone */
    bool is_full;
    covey_buffer log; /* in the format that web/data.js describes */
    held_route *held; /* the paths in the latest frame, in order of boid number */
    size_t held_count;
    bool has_rolled_back; /* the trace has rolled back, so the next frame logs every path */
} routes;

/* Logs the changes in a new frame, which is `since` ticks after the first. Returns false if memory
 * runs out. */
bool routes_on_frame(routes *routes, covey_world *world, const sample *sample, uint32_t since);

/* Removes the entries from `since` on, when a trace has rolled back. */
void routes_forget_from(routes *routes, uint32_t since);
void routes_clear(routes *routes);

#endif
