/* How two runs were set up differently: their overrides, their files and their writers. */
#ifndef COVEY_SIM_CLI_TRACE_DIFF_SETTINGS_H
#define COVEY_SIM_CLI_TRACE_DIFF_SETTINGS_H

#include "sim/cli/common/json_values.h"

/* Adds a line of words for each difference, or else an object, with commas between them. */
void compare_settings(covey_json *json, const covey_trace_facts *const facts[2], bool as_json);

#endif
