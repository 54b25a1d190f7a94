/* Counts how many messages of each type have been delivered from each kind of actor to each other
 * kind. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_TRAFFIC_H
#define COVEY_SIM_CLI_VIEW_HTML_TRAFFIC_H

#include <covey/covey.h>

#include "sim/io/json_writer.h"

typedef struct flow {
    covey_id from, to; /* each is a kind, a service or the host */
    const covey_layout *type;
    uint64_t count;
} flow;

/* This starts as zeros, and must not move while it is counting. */
typedef struct flows {
    flow *items; /* in order of first appearance */
    size_t count, capacity;
    covey_tap *tap;
    bool has_failed;
} flows;

/* Starts counting. Returns false if memory runs out. */
bool flows_init(flows *flows, covey_runtime *runtime);
void flows_clear(flows *flows, covey_runtime *runtime);

/* Writes an array with each flow's sender, receiver and type. The counts go in the frames. */
void flows_write(const flows *flows, const covey_runtime *runtime, covey_json *json);

#endif
