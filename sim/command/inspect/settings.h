/* How two runs were set up differently: their overrides, their files and their writers. */
#ifndef COVEY_SIM_COMMAND_INSPECT_SETTINGS_H
#define COVEY_SIM_COMMAND_INSPECT_SETTINGS_H

#include "sim/command/json_text.h"

/* Adds a line of words for each difference, or else an object, with commas between them. */
void compare_settings(json_text *text, const covey_trace_facts *const facts[2], bool as_json);

#endif
