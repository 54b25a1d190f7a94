/* `--stats`: where a run's messages and time went. */
#ifndef COVEY_SIM_CLI_RUN_STATS_H
#define COVEY_SIM_CLI_RUN_STATS_H

#include <stdio.h>

#include "sim/cli/common/json_values.h"

/* As tables. */
void print_stats(FILE *stream, const covey_runtime *runtime);
/* As one object. */
void write_stats(covey_json *json, const char *key, const covey_runtime *runtime);

#endif
