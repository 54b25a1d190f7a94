/* What each name in --measure stands for in a sweep, whose worlds may have different metrics. */
#ifndef COVEY_SIM_CLI_SWEEP_PLAN_MEASURES_H
#define COVEY_SIM_CLI_SWEEP_PLAN_MEASURES_H

#include <covey/covey.h>
#include <jansson.h>

#include "sim/cli/main_exit.h"

/* `list` is as for choice_make. NULL if there is no memory. */
json_t *measures_of(const char *list);

/* Adds the metrics that this world has. False if there is no memory. */
bool measures_note(json_t *measures, const covey_world *world);

/* Appends each metric's name once, in the list's order. A name that no world had is refused. */
exit_status measures_list(json_t *measures, json_t *metrics);

#endif
