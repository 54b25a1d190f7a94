/* Parses --vary, which gives a key a list or a range of values. */
#ifndef COVEY_SIM_CLI_SWEEP_VARY_H
#define COVEY_SIM_CLI_SWEEP_VARY_H

#include <jansson.h>

#include "sim/cli/common/process.h"

#define MAX_COMBINATIONS 1000000

/* Reads an argument such as KEY=A,B,FROM:TO:STEP. It appends the key to `keys` and each value to
 * `values`, as strings. */
exit_status vary_read(const char *argument, json_t *keys, json_t *values);

#endif
