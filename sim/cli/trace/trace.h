/* Opens, replays and records traces, for all the commands that do so. */
#ifndef COVEY_SIM_CLI_TRACE_TRACE_H
#define COVEY_SIM_CLI_TRACE_TRACE_H

#include "sim/cli/common/args.h"
#include "sim/cli/common/output_file.h"

/* Opens a trace, and warns if it is unfinished. A NULL path is reported as a missing operand. */
exit_status open_trace_file(const char *path, covey_trace **trace);

/* Opens the command's trace, calls `work`, and closes the trace. */
exit_status with_trace(const args *args, exit_status (*work)(const struct args *, covey_trace *));

/* Calls covey_world_replay() with the threads and plugins that `args` asks for. */
exit_status open_replay(const args *args, const covey_trace *trace, uint64_t from, uint64_t until,
                        covey_world **world);

/* Refuses options that mean nothing without --trace. Call it before any file is opened. */
exit_status check_trace_options(const args *args);

/* Starts recording a world to an output that is open. */
exit_status start_recording(const args *args, covey_world *world, const output *output);

/* Does the work of `covey trace dump --why`, in why.c. */
exit_status print_causes(const args *args, covey_trace *trace);

/* Does the work of `covey replay --actor`, in replay_actor.c. */
exit_status replay_actor(const args *args, const covey_trace *trace);

/* Says on standard error in which actor and field a replay differs from its trace, as nearly as the
 * trace allows. `tick` is the first whose hash differed. It is in diff.c. */
void explain_difference(const args *args, const covey_trace *trace, uint64_t tick);

#endif
