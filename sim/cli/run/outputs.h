/* The tables and the trace that a run was asked for, each with its file. */
#ifndef COVEY_SIM_CLI_RUN_OUTPUTS_H
#define COVEY_SIM_CLI_RUN_OUTPUTS_H

#include "sim/cli/args.h"
#include "sim/cli/run/outputs_tables.h"

#define MOST_TABLES 2

typedef struct recording {
    const table *tables[MOST_TABLES];
    output outputs[MOST_TABLES + 1]; /* the tables', and then any trace's */
    size_t count, output_count;
    covey_world *world;
    choice metrics;
    uint64_t every;
    bool has_skipped; /* the world's present tick has no rows */
} recording;

/* After a failure there is nothing to close, and no file has changed. */
exit_status recording_open(recording *recording, const request *request, covey_world *world);
/* As outputs_close. */
exit_status recording_close(recording *recording, exit_status run);

/* Writes rows if the world's tick is one that has them. */
covey_status recording_write(recording *recording, covey_error *error);
/* Once the run has stopped: writes the rows of its last tick, unless it has them. */
covey_status recording_write_last(recording *recording, covey_error *error);
void recording_flush(recording *recording);

/* How many ticks can be run after `tick` before there are rows to write. */
uint64_t recording_gap(const recording *recording, uint64_t tick);
bool recording_has_failed(const recording *recording);
bool recording_uses_standard_output(const recording *recording);

#endif
