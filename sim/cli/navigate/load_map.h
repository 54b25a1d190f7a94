/* What `covey field` and `covey path` share: a chart, its atlas, and the time spent on them. */
#ifndef COVEY_SIM_CLI_NAVIGATE_LOAD_MAP_H
#define COVEY_SIM_CLI_NAVIGATE_LOAD_MAP_H

#include <covey/atlas.h>
#include <inttypes.h>
#include <stdio.h>

#include "sim/cli/common/args.h"
#include "sim/cli/common/json_values.h"
#include "sim/cli/common/output_file.h"
#include "sim/cli/view/options.h"

typedef struct map_job {
    const args *args;
    covey_chart *chart;
    covey_atlas *atlas;
    output out;
    style style;
    double started, seconds;
} map_job;

/* Reads the files, calls `work` and closes all that is open. */
exit_status map_job_run(const args *args, exit_status (*work)(map_job *map_job));

/* Refuses a place that is off the map, or in a wall if it `must_be_open`. */
exit_status map_job_find_cell(const map_job *map_job, const char *option, cell_arg cell_arg,
                              bool must_be_open, uint32_t *cell);

/* Starts the clock and opens the atlas, with at most that many threads; 0 for the default. */
exit_status map_job_start(map_job *map_job, uint32_t threads);
void map_job_stop(map_job *map_job);

/* As outputs_open and outputs_close, if there is an --out. A page or a picture has no `header`. */
exit_status map_job_open_output(map_job *map_job, const char *header);
exit_status map_job_close_output(map_job *map_job, exit_status work);

/* Where the summary goes, or NULL if it is not wanted. */
FILE *map_job_summary_stream(const map_job *map_job);
/* Ends the first line of the summary with the time taken and the number of threads. */
void map_job_print_timing(const map_job *map_job, FILE *stream);
/* Adds the same figures to an open JSON object, and prints the object as the summary. */
exit_status map_job_print_json(const map_job *map_job, covey_json *json);

/* Does the work of `covey path --queries`, in queries.c. */
exit_status perform_queries(const args *args);

#endif
