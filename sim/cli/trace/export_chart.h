/* Slices on tracks with arrows between them, in the Chrome trace format that Perfetto opens.
 *
 * Each behaviour is a process and each actor a thread. Time is virtual: a tick is a second, which
 * its rounds share equally, as do the slices of one track within a round. */
#ifndef COVEY_SIM_CLI_TRACE_EXPORT_CHART_H
#define COVEY_SIM_CLI_TRACE_EXPORT_CHART_H

#include "sim/cli/trace/dump_lines.h"

typedef struct slice {
    covey_postmark mark; /* of the message that was being handled */
    covey_id track;
    covey_id sender;
    covey_trigger trigger;
    bool is_stand_in; /* for a cause that is not itself exported */
    size_t text;      /* where its name and arguments are, in the chart's texts */
    size_t names;     /* likewise those of its process and, after that, of its thread */
    /* The rest is filled in as it is written. */
    double start, length;
    size_t thread;
} slice;

/* Starts as zeros. */
typedef struct chart {
    slice *slices;
    size_t count, capacity;
    json_text texts; /* each ends in a NUL */
} chart;

/* To --out. It leaves the slices in order of time. */
exit_status chart_write(chart *self, const request *request);

#endif
