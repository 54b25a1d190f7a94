/* The tables that a run was asked for, each with its file. */
#ifndef COVEY_SIM_COMMAND_RECORDING_H
#define COVEY_SIM_COMMAND_RECORDING_H

#include "sim/command/request.h"
#include "sim/command/tables.h"

#define MOST_TABLES 2

typedef struct recording {
    const table *tables[MOST_TABLES];
    output outputs[MOST_TABLES];
    size_t count;
    uint64_t every;
} recording;

/* After a failure no file has changed, and there is nothing to close. */
exit_status recording_open(recording *recording, const request *request, const covey_world *world);
exit_status recording_close(recording *recording);

/* Writes rows if the world's tick is one that has them. */
covey_status recording_write(recording *recording, const covey_world *world, covey_error *error);
void recording_flush(recording *recording);

/* How many ticks can be run after `tick` before there are rows to write. */
uint64_t recording_gap(const recording *recording, uint64_t tick);
bool recording_has_failed(const recording *recording);
bool recording_uses_standard_output(const recording *recording);

#endif
