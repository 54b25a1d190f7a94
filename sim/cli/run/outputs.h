/* The tables and the trace that a run was asked for, each with its file. */
#ifndef COVEY_SIM_CLI_RUN_OUTPUTS_H
#define COVEY_SIM_CLI_RUN_OUTPUTS_H

#include <covey/covey.h>

#include "sim/cli/common/args.h"
#include "sim/cli/common/output_file.h"
#include "sim/cli/common/process.h"

/* The metrics that --measure asks for. */

typedef struct metric_set {
    size_t *indexes; /* each at most once */
    double *values;  /* room for as many */
    size_t count;
    bool has_had_nan; /* so that a table warns of it only once */
} metric_set;

/* `list` is names with commas between, among which `usual` and `all` stand for those metrics. NULL
 * is `usual`. Release the choice whatever the status. */
exit_status metric_set_init(metric_set *metric_set, const covey_world *world, const char *list);
/* The same, but without complaining. A name that the world lacks is COVEY_ERROR_INPUT. */
covey_status metric_set_parse(metric_set *metric_set, const covey_world *world, const char *list,
                              covey_error *error);
void metric_set_clear(metric_set *metric_set);

/* The length of a list's first name. A comma within double quotes belongs to it. */
size_t metric_name_length(const char *list);

/* Fills in its values. */
covey_status metric_set_measure(metric_set *metric_set, const covey_world *world,
                                covey_error *error);
/* The name of the first metric whose value is NaN, or NULL. */
const char *metric_set_find_nan(const metric_set *metric_set, const covey_world *world);

/* The tables that a run can write. */

typedef struct table {
    void (*write_header)(output *output, const covey_world *world, const metric_set *metrics);
    /* The rows for the world's present tick. */
    covey_status (*write_rows)(output *output, const covey_world *world, metric_set *metrics,
                               covey_error *error);
} table;

extern const table trajectory_table, xyz_table; /* trajectory.c */
extern const table state_table;                 /* state_table.c */
extern const table metrics_table;

/* Finds the tick of the first row in a file. False unless it is one of these tables, with a row. */
bool table_first_tick(const char *path, uint64_t *tick);

#define MAX_TABLES 2

typedef struct run_outputs {
    const table *tables[MAX_TABLES];
    output outputs[MAX_TABLES + 1]; /* the tables', and then any trace's */
    size_t count, output_count;
    covey_world *world;
    metric_set metrics;
    uint64_t every;
    bool has_skipped; /* the world's present tick has no rows */
} run_outputs;

/* After a failure there is nothing to close, and no file has changed. */
exit_status run_outputs_open(run_outputs *run_outputs, const args *args, covey_world *world);
/* As outputs_close. */
exit_status run_outputs_close(run_outputs *run_outputs, exit_status run);

/* Writes rows if the world's tick is one that has them. */
covey_status run_outputs_write(run_outputs *run_outputs, covey_error *error);
/* Once the run has stopped: writes the rows of its last tick, unless it has them. */
covey_status run_outputs_write_last(run_outputs *run_outputs, covey_error *error);
void run_outputs_flush(run_outputs *run_outputs);

/* How many ticks can be run after `tick` before there are rows to write. */
uint64_t run_outputs_gap(const run_outputs *run_outputs, uint64_t tick);
bool run_outputs_have_failed(const run_outputs *run_outputs);
bool run_outputs_use_stdout(const run_outputs *run_outputs);

#endif
