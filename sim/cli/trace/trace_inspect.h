/* The commands that question a trace. */
#ifndef COVEY_SIM_CLI_TRACE_TRACE_INSPECT_H
#define COVEY_SIM_CLI_TRACE_TRACE_INSPECT_H

#include "sim/cli/args.h"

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
