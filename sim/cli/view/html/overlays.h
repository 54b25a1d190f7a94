/* How many messages of each type each kind of actor has had delivered to each other kind. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_OVERLAYS_H
#define COVEY_SIM_CLI_VIEW_HTML_OVERLAYS_H

#include "sim/cli/view/html/sample.h"
#include "sim/io/json_writer.h"

typedef struct flow {
    covey_id from, to; /* a kind, a service or the host */
    const covey_layout *type;
    uint64_t count;
} flow;

/* Starts as zeros, and must not move while it is counting. */
typedef struct flows {
    flow *items; /* in order of appearance */
    size_t count, capacity;
    covey_tap *tap;
    bool has_failed;
} flows;

bool flows_init(flows *flows, covey_runtime *runtime);
void flows_clear(flows *flows, covey_runtime *runtime);
/* An array of their names. */
void flows_write(const flows *flows, const covey_runtime *runtime, covey_json *json);

/* The paths that boids hold, noted whenever a frame finds that one has changed. */

typedef struct held_route {
    uint32_t number; /* of the boid */
    uint64_t digest;
} held_route;

/* Starts as zeros but for `most`. */
typedef struct routes {
    uint64_t most; /* bytes, beyond which a path is noted only as gone */
    bool is_full;
    covey_buffer notes; /* as page/data.js describes them */
    held_route *held;   /* in the latest frame, in order of number */
    size_t held_count;
    bool has_forgotten; /* since that frame, so whatever is found next is noted */
} routes;

/* `since` is in ticks from the first frame. False if there is no memory. */
bool routes_on_frame(routes *routes, covey_world *world, const sample *sample, uint32_t since);
/* For a trace that has rolled back. */
void routes_forget_from(routes *routes, uint32_t since);
void routes_clear(routes *routes);

#endif
