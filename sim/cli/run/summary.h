/* What a run came to, for a person or for a program. */
#ifndef COVEY_SIM_CLI_RUN_SUMMARY_H
#define COVEY_SIM_CLI_RUN_SUMMARY_H

#include <covey/covey.h>
#include <stdio.h>

#include "sim/cli/common/process.h"
#include "sim/cli/run/realtime.h"

/* The part of a run that this command did, which after a seek or a resume is not all of it. */
typedef struct run_span {
    uint64_t first_tick, earlier_messages;
    double seconds;
} run_span;

/* `pace` is NULL unless the run was in real time. A world that is profiled adds its statistics. */
exit_status print_summary(FILE *stream, covey_world *world, run_span run_span, const pacer *pacer,
                          bool as_json);

#endif
