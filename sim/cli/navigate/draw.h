/* What `covey field` and `covey path` draw: a map with its field or its path as a picture, or a
 * flood as a page. */
#ifndef COVEY_SIM_CLI_NAVIGATE_DRAW_H
#define COVEY_SIM_CLI_NAVIGATE_DRAW_H

#include "runtime/base/os.h"
#include "sim/cli/navigate/load_map.h"

/* The workers' turns in a flood, in the order in which each chunk had them. */
typedef struct turn_log {
    covey_mutex lock;
    covey_flood_turn *turns;
    size_t count, capacity;
    bool has_failed;
} turn_log;

/* For covey_flood_order. */
void turn_log_add(void *log, const covey_flood_turn *turn);

/* Each writes --out. A picture with no route is of the field. */
exit_status write_map_picture(map_job *map_job, const covey_route *route);
exit_status write_flood_page(map_job *map_job, const turn_log *log);

#endif
