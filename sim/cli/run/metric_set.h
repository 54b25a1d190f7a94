/* The metrics that --measure chooses, for a run or a sweep. */
#ifndef COVEY_SIM_CLI_RUN_METRIC_SET_H
#define COVEY_SIM_CLI_RUN_METRIC_SET_H

#include <covey/covey.h>

#include "sim/cli/common/process.h"

typedef struct metric_set {
    size_t *indexes; /* into the world's list of metrics, without repeats */
    double *values;  /* one for each index */
    size_t count;
    bool has_warned_of_nan; /* so that a table warns only once */
} metric_set;

/* Chooses the metrics in `list`, whose names are separated by commas. `usual` stands for the
 * default metrics, as does a NULL list, and `all` for every one. Clear the set even after a
 * failure. */
exit_status metric_set_init(metric_set *set, const covey_world *world, const char *list);

/* Does what metric_set_init() does, but prints nothing. An unknown name is COVEY_ERROR_INPUT. */
covey_status metric_set_parse(metric_set *set, const covey_world *world, const char *list,
                              covey_error *error);
void metric_set_clear(metric_set *set);

/* Returns the length of the first name in a list. A comma in double quotes is part of the name. */
size_t metric_name_length(const char *list);

/* Measures the world, and fills in `values`. */
covey_status metric_set_measure(metric_set *set, const covey_world *world, covey_error *error);

/* Returns the name of the first metric whose value is NaN, or NULL. */
const char *metric_set_find_nan(const metric_set *set, const covey_world *world);

#endif
