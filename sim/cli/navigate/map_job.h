/* What `covey field` and `covey path` share: reading the map, timing the work, and writing --out
 * and the summary. */
#ifndef COVEY_SIM_CLI_NAVIGATE_MAP_JOB_H
#define COVEY_SIM_CLI_NAVIGATE_MAP_JOB_H

#include <covey/atlas.h>
#include <inttypes.h>
#include <stdio.h>

#include "sim/cli/common/args.h"
#include "sim/cli/common/json_values.h"
#include "sim/cli/common/output_file.h"
#include "sim/cli/view/options.h"

typedef struct map_job {
    const args *args;
    covey_chart *chart; /* the map and any queries, as read from their files */
    covey_atlas *atlas; /* the workers that flood or search it */
    output out;
    style style;
    double started, seconds;
} map_job;

/* Reads the files, calls `work`, and closes the chart and the atlas. */
exit_status map_job_run(const args *args, exit_status (*work)(map_job *job));

/* Packs an option's cell with covey_cell_word(). It refuses a cell that is off the map, or that is
 * a wall when `must_be_open` is set. */
exit_status map_job_find_cell(const map_job *job, const char *option, cell_arg given,
                              bool must_be_open, uint32_t *cell);

/* Starts the clock, and opens the atlas with at most `threads` threads, or the default for 0. */
exit_status map_job_start(map_job *job, uint32_t threads);
void map_job_stop(map_job *job);

/* These open and close --out, and do nothing if it was not given. `header` is the first line of a
 * table, or NULL for a page or a picture. */
exit_status map_job_open_output(map_job *job, const char *header);
exit_status map_job_close_output(map_job *job, exit_status work);

/* Returns the stream for the summary, or NULL if no summary is wanted. */
FILE *map_job_summary_stream(const map_job *job);

/* Ends the first line of the summary with the time taken and the number of threads. */
void map_job_print_timing(const map_job *job, FILE *stream);

/* Adds the time and the number of threads to an open JSON object, and prints it as the summary. */
exit_status map_job_print_json(const map_job *job, covey_json *json);

/* Does the work of `covey path --queries`, in queries.c. */
exit_status perform_queries(const args *args);

#endif
