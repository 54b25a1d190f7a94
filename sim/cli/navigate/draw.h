/* Draws the results of `covey field` and `covey path`: a map with its field or path as a picture,
 * or a flood as a page. */
#ifndef COVEY_SIM_CLI_NAVIGATE_DRAW_H
#define COVEY_SIM_CLI_NAVIGATE_DRAW_H

#include "runtime/base/os.h"
#include "sim/cli/navigate/map_job.h"

/* The turns of a flood, in order for each chunk. A turn is one worker's pass over one chunk. */
typedef struct turn_log {
    covey_mutex lock;
    covey_flood_turn *turns;
    size_t count, capacity;
    bool has_failed;
} turn_log;

/* The `observe` callback of a covey_flood_order. Any thread may call it. */
void turn_log_add(void *log, const covey_flood_turn *turn);

/* Writes a PNG of the route to --out, or of the field if `route` is NULL. */
exit_status write_map_picture(map_job *job, const covey_route *route);
/* Writes a page to --out that plays the flood. */
exit_status write_flood_page(map_job *job, const turn_log *log);

#endif
