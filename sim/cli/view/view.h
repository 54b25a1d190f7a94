#ifndef COVEY_SIM_CLI_VIEW_VIEW_H
#define COVEY_SIM_CLI_VIEW_VIEW_H

#include "sim/cli/format/output_file.h"
#include "sim/cli/view/options.h"

/* A scenario or a trace, run through the ticks that are to be shown. */

typedef struct showing {
    const request *request;
    const look *look;
    covey_trace *trace; /* NULL for a scenario */
    covey_world *world;
    uint64_t first, last; /* a scenario's `stop_when` may end it sooner */
    output out;
    bool is_open; /* that is */
} showing;

/* Opens the world and the output. Close it whatever the status. */
exit_status showing_open(showing *showing, const request *request, const look *look, bool is_trace);
/* Keeps the output if it `is_made`. Returns `status`, unless that is done and keeping fails. */
exit_status showing_close(showing *showing, exit_status status, bool is_made);

/* Makes `last` the tick at which the run will really end, by running a scenario that has a
 * `stop_when` and then going back to its start. */
exit_status showing_find_end(showing *showing);

/* Called at each tick from the first, and told of the last. After a tick that failed it is not
 * called again, since the world is then half way through it. */
typedef exit_status watcher(void *user, bool is_last);
exit_status showing_run(showing *showing, watcher *watch, void *user);

/* Each of these runs it, and makes the output. */
exit_status show_as_page(showing *showing, bool *is_made);
exit_status show_as_picture(showing *showing, bool *is_made);
exit_status show_as_film(showing *showing, bool *is_made);

/* What --field asks for, as a painter takes it. */
exit_status showing_field(const showing *showing, uint32_t *field);

#endif
