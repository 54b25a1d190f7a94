/* What the commands that read or write a trace share. Each complains of its own failures. */
#ifndef COVEY_SIM_CLI_TRACE_TRACE_H
#define COVEY_SIM_CLI_TRACE_TRACE_H

#include "sim/cli/common/args.h"
#include "sim/cli/common/output_file.h"

/* Says where an unfinished one ends. A NULL path is an operand that was left out. */
exit_status open_trace_file(const char *path, covey_trace **trace);

/* As covey_world_replay, with the request's threads and plugins. */
exit_status open_replay(const args *args, const covey_trace *trace, uint64_t from, uint64_t until,
                        covey_world **world);

/* Refuses options that mean nothing without --trace, before any file is opened. */
exit_status check_trace_options(const args *args);
/* Records a world into an output that is open. */
exit_status start_recording(const args *args, covey_world *world, const output *output);

/* What `trace dump` does when it is given --why, and `replay` when it is given --actor. */
exit_status print_causes(const args *args, const covey_trace *trace);
exit_status replay_actor(const args *args, const covey_trace *trace);

/* After a replay has first differed at a tick, says on standard error in which actor and field, as
 * nearly as the trace allows. */
void explain_difference(const args *args, const covey_trace *trace, uint64_t tick);

#endif
