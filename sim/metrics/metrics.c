#include "sim/metrics/metrics.h"

#include <string.h>

#include "sim/conventions.h"
#include "sim/scenario/suggestion.h"

typedef struct metric {
    const char *name;
    double (*measure)(const covey_world *world);
} metric;

/* These are the columns of a metrics file, so a new one goes at the end. */
static const metric metrics[] = {
    {"boids", covey_measure_boids},
    {"polarisation", covey_measure_polarisation},
    {"angular_momentum", covey_measure_angular_momentum},
    {"mean_speed", covey_measure_mean_speed},
    {"cache_age", covey_measure_cache_age},
    {"arrived", covey_measure_arrived},
};

const char *covey_world_metric_name(const covey_world *world, size_t index)
{
    (void)world;
    return index < COVEY_COUNT(metrics) ? metrics[index].name : NULL;
}

typedef struct measurement {
    const covey_world *world;
    const char *name;
    double *value;
} measurement;

static covey_status measure(void *task, covey_error *error)
{
    const measurement *asked = task;
    for (size_t i = 0; i < COVEY_COUNT(metrics); i++) {
        if (strcmp(metrics[i].name, asked->name) == 0) {
            *asked->value = metrics[i].measure(asked->world);
            return COVEY_OK;
        }
    }
    covey_suggestion suggestion = {.word = asked->name};
    for (size_t i = 0; i < COVEY_COUNT(metrics); i++)
        covey_suggestion_offer(&suggestion, metrics[i].name);
    return covey_error_set(error, COVEY_ERROR_ARGUMENT, "there is no metric %s; %s",
                           covey_quote(asked->name).text,
                           covey_suggestion_phrase(&suggestion).text);
}

covey_status covey_world_measure(const covey_world *world, const char *metric, double *value,
                                 covey_error *error)
{
    if (!metric || !value)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "measuring needs a metric's name, and a place for its value");
    *value = 0;
    return covey_with_standard_conventions(measure, &(measurement){world, metric, value}, error);
}
