/* What the commands that read or write a trace share. Each complains of its own failures. */
#ifndef COVEY_SIM_CLI_TRACE_TRACE_H
#define COVEY_SIM_CLI_TRACE_TRACE_H

#include "sim/cli/format/output_file.h"
#include "sim/cli/args.h"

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

#endif
