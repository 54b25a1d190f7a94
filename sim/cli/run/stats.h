/* The statistics for --stats, which show where a run's messages and time went. */
#ifndef COVEY_SIM_CLI_RUN_STATS_H
#define COVEY_SIM_CLI_RUN_STATS_H

#include <stdio.h>

#include "sim/cli/common/json_values.h"

/* Prints the statistics as tables. */
void print_stats(FILE *stream, const covey_runtime *runtime);

/* Writes the statistics as an object, with an array of rows for each table. */
void write_stats(covey_json *json, const char *key, const covey_runtime *runtime);

#endif
