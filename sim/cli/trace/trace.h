/* What the commands that read or write a trace share. Each complains of its own failures. */
#ifndef COVEY_SIM_CLI_TRACE_TRACE_H
#define COVEY_SIM_CLI_TRACE_TRACE_H

#include "sim/cli/args.h"
#include "sim/cli/format/output_file.h"

/* For --capture. */
exit_status take_capture(request *request, const option *option, const char *value);

/* Says where an unfinished one ends. A NULL path is an operand that was left out. */
exit_status request_open_trace(const char *path, covey_trace **trace);

/* As covey_world_replay, with the request's threads and plugins. */
exit_status request_replay(const request *request, const covey_trace *trace, uint64_t from,
                           uint64_t until, covey_world **world);

/* Refuses options that mean nothing without --trace, before any file is opened. */
exit_status check_trace_request(const request *request);
/* Records a world into an output that is open. */
exit_status begin_trace(const request *request, covey_world *world, const output *output);

/* The commands that question a trace. */

exit_status perform_trace_dump(const request *request);
exit_status perform_trace_state(const request *request);
exit_status perform_trace_diff(const request *request);
exit_status perform_trace_export(const request *request);

/* What `trace dump` does when it is given --why, and `replay` when it is given --actor. */
exit_status tell_why(const request *request, const covey_trace *trace);
exit_status replay_alone(const request *request, const covey_trace *trace);

/* After a replay has first differed at a tick, says on standard error in which actor and field, as
 * nearly as the trace allows. */
void explain_difference(const request *request, const covey_trace *trace, uint64_t tick);

#endif
