/* The list of a scenario's metrics, and what the passes over its world find for them.
 *
 * The passes add in id order and use only correctly rounded operations, so every machine gets the
 * same bits. */
#ifndef COVEY_SIM_METRICS_METRICS_H
#define COVEY_SIM_METRICS_METRICS_H

#include <covey/covey.h>

#include "actors/space.h"
#include "sim/io/diagnostics.h"

/* What is known of one group, or of all the boids. */
typedef struct covey_group_metrics {
    double boids, polarisation, mean_speed, heading[COVEY_MAX_AXES];
    double centre[COVEY_MAX_AXES];
    double angular_momentum, cache_age, arrived, caught, nearest_distance, clusters, unreachable;
} covey_group_metrics;

/* The passes that fill them in. */
enum {
    COVEY_PASS_POPULATION = 1 << 0, /* `boids`, for all the boids only */
    COVEY_PASS_HEADINGS = 1 << 1,
    COVEY_PASS_CENTRES = 1 << 2,
    COVEY_PASS_SPIN = 1 << 3,
    COVEY_PASS_AGES = 1 << 4,
    COVEY_PASS_COUNTERS = 1 << 5,
    COVEY_PASS_NEAREST = 1 << 6,
    COVEY_PASS_CLUSTERS = 1 << 7,
    COVEY_PASS_UNREACHABLE = 1 << 8
};

/* Starts as zeros, at each measuring. */
typedef struct covey_metric_scope {
    uint32_t passes; /* those that are wanted of it */
    covey_group_metrics found;
    /* Sums that the passes keep on their way. */
    double headings[COVEY_MAX_AXES], speeds, spins[COVEY_MAX_AXES];
    double places[COVEY_MAX_AXES][2];
    uint64_t ages, entries;
} covey_metric_scope;

typedef struct covey_metric covey_metric;
struct covey_metric {
    const char *name;
    /* Reads it, after the passes. */
    double (*read)(const covey_world *world, const covey_metric *metric);
    size_t which; /* the offset of its finding, or the number of its gate or gauge */
    uint32_t scope, passes;
};

typedef struct covey_metrics {
    covey_metric *list;
    size_t count, usual_count;
    /* Working space: one for each group, and last one for all the boids. */
    covey_metric_scope *scopes;
} covey_metrics;

struct covey_scenario;

/* catalogue.c: fills in the scenario's `metrics`, once all its keys are read. */
bool covey_list_metrics(covey_reader *reader, struct covey_scenario *scenario);
/* False if there is none of that name, with what to say about it in `remedy`. */
bool covey_find_metric(const covey_metrics *metrics, const char *name, size_t *index,
                       covey_short_string *remedy);

/* Each of these does the wanted ones of its passes. `wanted` has every subject's together. */

/* motion.c */
void covey_measure_motion(const covey_world *world, covey_metric_scope *scopes, uint32_t wanted);
/* staleness.c */
void covey_measure_ages(const covey_world *world, covey_metric_scope *scopes);
/* spacing.c. False if there is no memory. */
bool covey_measure_spacing(const covey_world *world, covey_metric_scope *scopes);

#endif
