/* The tables that a run can write. */
#ifndef COVEY_SIM_CLI_RUN_OUTPUTS_TABLES_H
#define COVEY_SIM_CLI_RUN_OUTPUTS_TABLES_H

#include "sim/cli/run/outputs_choice.h"
#include "sim/cli/format/output_file.h"

typedef struct table {
    void (*write_header)(output *output, const covey_world *world, const choice *metrics);
    /* The rows for the world's present tick. */
    covey_status (*write_rows)(output *output, const covey_world *world, choice *metrics,
                               covey_error *error);
} table;

extern const table trajectory_table, xyz_table; /* trajectory.c */
extern const table state_table;                 /* state_table.c */
extern const table metrics_table;

/* Finds the tick of the first row in a file. False unless it is one of these tables, with a row. */
bool table_first_tick(const char *path, uint64_t *tick);

#endif
