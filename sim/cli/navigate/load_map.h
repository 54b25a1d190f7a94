/* What `covey field` and `covey path` share: a chart, its atlas, and the time spent on them. */
#ifndef COVEY_SIM_CLI_NAVIGATE_LOAD_MAP_H
#define COVEY_SIM_CLI_NAVIGATE_LOAD_MAP_H

#include <covey/atlas.h>
#include <inttypes.h>
#include <stdio.h>

#include "sim/cli/format/output_file.h"
#include "sim/cli/args.h"
#include "sim/cli/view/options.h"

typedef struct survey {
    const request *request;
    covey_chart *chart;
    covey_atlas *atlas;
    output out;
    look look;
    double started, seconds;
} survey;

/* Reads the files, calls `work` and closes all that is open. */
exit_status survey_perform(const request *request, exit_status (*work)(survey *survey));

/* Refuses a place that is off the map, or in a wall if it `must_be_open`. */
exit_status survey_cell(const survey *survey, const char *option, place place, bool must_be_open,
                        uint32_t *cell);

/* Starts the clock and opens the atlas, with at most that many threads; 0 for the default. */
exit_status survey_start(survey *survey, uint32_t threads);
void survey_stop(survey *survey);

/* As outputs_open and outputs_close, if there is an --out. A page or a picture has no `header`. */
exit_status survey_open_out(survey *survey, const char *header);
exit_status survey_close_out(survey *survey, exit_status work);

/* Where the summary goes, or NULL if it is not wanted. */
FILE *survey_stream(const survey *survey);
/* Ends the JSON object with the seconds and the threads, or the summary's line likewise. */
void survey_print_effort(const survey *survey, FILE *stream);

#endif
