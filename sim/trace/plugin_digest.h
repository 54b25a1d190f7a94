/* The plugins that a world was opened with, which its traces name. */
#ifndef COVEY_SIM_TRACE_PLUGIN_DIGEST_H
#define COVEY_SIM_TRACE_PLUGIN_DIGEST_H

#include <covey/covey.h>

/* Warns, in the options' log, of each plugin of the trace that the options have replaced. */
void covey_warn_of_changed_plugins(const covey_trace_facts *trace, const covey_options *options);

#endif
