/* Compares the plugins that a trace was recorded with against those that are loaded now. */
#ifndef COVEY_SIM_TRACE_PLUGIN_DIGEST_H
#define COVEY_SIM_TRACE_PLUGIN_DIGEST_H

#include <covey/covey.h>

/* Writes a warning to the options' log for each plugin of the trace that the options have replaced.
 */
void covey_warn_of_changed_plugins(const covey_trace_facts *trace, const covey_options *options);

#endif
