/* Writes the usual metrics into a trace as JSON with a schema, so that MCAP viewers can plot a run.
 */
#ifndef COVEY_SIM_TRACE_METRICS_CHANNEL_H
#define COVEY_SIM_TRACE_METRICS_CHANNEL_H

#include <covey/covey.h>

#include "runtime/base/buffer.h"

void covey_metrics_channel_schema(covey_buffer *out, const covey_world *world);
covey_status covey_metrics_channel_row(covey_buffer *out, const covey_world *world,
                                       covey_error *error);

/* Returns the default number of ticks between rows, for a world with this many actors. */
uint64_t covey_metrics_channel_interval(uint64_t actors);

#endif
