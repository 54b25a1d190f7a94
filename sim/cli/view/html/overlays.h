/* How many messages of each type each kind of actor has had delivered to each other kind. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_OVERLAYS_H
#define COVEY_SIM_CLI_VIEW_HTML_OVERLAYS_H

#include "sim/cli/format/json_writer.h"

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

bool flows_start(flows *flows, covey_runtime *runtime);
void flows_release(flows *flows, covey_runtime *runtime);
/* An array of their names. */
void flows_write(const flows *flows, const covey_runtime *runtime, json_text *text);

#endif
