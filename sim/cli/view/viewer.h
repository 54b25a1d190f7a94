#ifndef COVEY_SIM_CLI_VIEW_VIEWER_H
#define COVEY_SIM_CLI_VIEW_VIEWER_H

#include "sim/cli/common/output_file.h"
#include "sim/cli/view/options.h"

/* A scenario or a trace, run through the ticks that are to be shown. */

typedef struct viewer {
    const args *args;
    const style *style;
    covey_trace *trace; /* NULL for a scenario */
    covey_world *world;
    uint64_t first, last; /* a scenario's `stop_when` may end it sooner */
    output out;
    bool is_open; /* that is */
} viewer;

/* Opens the world and the output. Close it whatever the status. */
exit_status viewer_open(viewer *viewer, const args *args, const style *style, bool is_trace);
/* Keeps the output if it `is_made`. Returns `status`, unless that is done and keeping fails. */
exit_status viewer_close(viewer *viewer, exit_status status, bool is_made);

/* Makes `last` the tick at which the run will really end, by running a scenario that has a
 * `stop_when` and then going back to its start. */
exit_status viewer_find_end(viewer *viewer);

/* Called at each tick from the first, and told of the last. After a tick that failed it is not
 * called again, since the world is then half way through it. */
typedef exit_status tick_callback(void *user, bool is_last);
exit_status viewer_run(viewer *viewer, tick_callback *watch, void *user);

/* Each of these runs it, and makes the output. */
exit_status view_as_page(viewer *viewer, bool *is_made);
exit_status view_as_picture(viewer *viewer, bool *is_made);
exit_status view_as_video(viewer *viewer, bool *is_made);

/* What --field asks for, as a painter takes it. */
exit_status viewer_field(const viewer *viewer, uint32_t *field);

#endif
