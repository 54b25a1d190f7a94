/* What can be measured of a world between ticks, and stopping when a measure is reached.
 *
 * Metrics describe the boids as they truly are, not as the flock's cache has them. Each is worked
 * out only when it is asked for, changes nothing, and has the same bits on every machine. Each is 0
 * where there is nothing to measure. */
#ifndef COVEY_METRICS_H
#define COVEY_METRICS_H

#include <covey/base.h>

#ifdef __cplusplus
extern "C" {
#endif

struct covey_world;

/* The name of each metric, counted from 0; NULL after the last. The list depends on the scenario's
 * groups, gates and actors, and does not change while the world is open. */
COVEY_API const char *covey_world_metric_name(const struct covey_world *world, size_t index);

/* Every world's list begins with boids, polarisation, angular_momentum, mean_speed, cache_age,
 * arrived and caught. */
#define COVEY_STANDARD_METRICS 7

/* The first so many metrics are the usual ones, which together take a few plain passes over the
 * boids. The rest search for neighbours, and take several times as long as a tick. */
COVEY_API size_t covey_world_usual_metrics(const struct covey_world *world);

/* A name that is not a metric's is COVEY_ERROR_ARGUMENT, and the error suggests the nearest. */
COVEY_API covey_status covey_world_find_metric(const struct covey_world *world, const char *metric,
                                               size_t *index, covey_error *error);

/* Works out one metric, by name. */
COVEY_API covey_status covey_world_measure(const struct covey_world *world, const char *metric,
                                           double *value, covey_error *error);

/* Works out `count` of them, sharing the passes that they have in common. With NULL for `indexes`
 * they are the first `count`. */
COVEY_API covey_status covey_world_measure_many(const struct covey_world *world,
                                                const size_t *indexes, size_t count, double *values,
                                                covey_error *error);

/* The name of each of the scenario's gates, counted from 0; NULL after the last. `ends`, unless it
 * is NULL, becomes x1, y1, x2 and y2. */
COVEY_API const char *covey_world_gate(const struct covey_world *world, size_t index,
                                       double ends[4]);

/* Whether the scenario has a `stop_when`. */
COVEY_API bool covey_world_may_stop_early(const struct covey_world *world);

/* Steps as covey_world_step does, but no further than the scenario asks: to its `ticks`, or to the
 * end of a tick at which its `stop_when` holds. `*is_over` says whether one of those is now so.
 * With 0 ticks it only finds that out. */
COVEY_API covey_status covey_world_advance(struct covey_world *world, uint32_t ticks,
                                           bool *is_over);

#ifdef __cplusplus
}
#endif
#endif
