/* The passes that measure how the boids move, and the reader of boids that all the costly passes
 * share. */
#ifndef COVEY_SIM_METRICS_MOTION_H
#define COVEY_SIM_METRICS_MOTION_H

#include "sim/metrics/metrics.h"

#define COVEY_COLUMN_LENGTH 128

/* A batch of boids, with an array for each axis. Reading boids in this form means that the passes
 * need not know how a boid is laid out, and lets their loops be vectorised. Start with `cursor` as
 * zeros. Only the axes that the world has are filled in. */
typedef struct covey_boid_columns {
    struct {
        covey_span span;
        uint32_t index;
        bool is_done;
    } cursor;
    uint32_t count;
    uint32_t group; /* shared by the whole batch; group_count if the group does not exist */
    double position[COVEY_MAX_AXES][COVEY_COLUMN_LENGTH];
    double velocity[COVEY_MAX_AXES][COVEY_COLUMN_LENGTH];
} covey_boid_columns;

/* Reads the next batch, in order of id. Returns false after the last. */
bool covey_boid_columns_next(covey_boid_columns *batch, const covey_metric_input *input);

/* Makes whichever of the passes for headings, centres and spin are in `wanted`. */
void covey_measure_motion(const covey_metric_input *input, covey_metric_scope *scopes,
                          uint32_t wanted);

#endif
