/* The summary that is printed at the end of a run, as text or as JSON. */
#ifndef COVEY_SIM_CLI_RUN_SUMMARY_H
#define COVEY_SIM_CLI_RUN_SUMMARY_H

#include <covey/covey.h>
#include <stdio.h>

#include "sim/cli/common/process.h"
#include "sim/cli/run/realtime.h"

/* The part of a run that this command did. After a seek or a resume, it is not the whole run. */
typedef struct run_span {
    uint64_t first_tick, earlier_messages;
    double seconds;
} run_span;

/* `pacer` is NULL unless the run was in real time. The statistics are included if the world is
 * being profiled. */
exit_status print_summary(FILE *stream, covey_world *world, run_span span, const pacer *pacer,
                          bool as_json);

#endif
