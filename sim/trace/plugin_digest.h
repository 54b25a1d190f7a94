/* The plugins that a world was opened with, which its traces name. */
#ifndef COVEY_SIM_TRACE_PLUGIN_DIGEST_H
#define COVEY_SIM_TRACE_PLUGIN_DIGEST_H

#include <covey/covey.h>

/* Copies the options' list of plugins into the world. */
covey_status covey_world_keep_plugins(covey_world *world, const covey_options *options,
                                      covey_error *error);

/* Warns, in the options' log, of each plugin of the trace that the options have replaced. */
void covey_warn_of_changed_plugins(const covey_trace_facts *trace, const covey_options *options);

#endif
