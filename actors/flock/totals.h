/* Sums over a set of boids, from which its centre of mass follows. They are integers, so the order
 * of adding does not matter and a boid can be taken out again exactly. */
#ifndef COVEY_ACTORS_FLOCK_TOTALS_H
#define COVEY_ACTORS_FLOCK_TOTALS_H

#include "actors/space.h"

#define COVEY_DIRECTION_SCALE 0x1p30

/* Starts as zeros. */
typedef struct covey_totals {
    int64_t count;
    /* For each axis. Wrapped: the cosine and sine of the position, times that scale. Otherwise: the
     * position's quanta above and below 2^20. */
    int64_t position[COVEY_MAX_AXES][2];
    int64_t velocity[COVEY_MAX_AXES]; /* on whatever scale the owner adds them */
} covey_totals;

/* Adds `other` to `totals`, or with a `sign` of -1 takes it away. */
void covey_totals_merge(covey_totals *totals, const covey_totals *other, int sign);

/* The centre of mass, snapped; on a wrapped axis the circular mean. 0 where there is none. */
double covey_totals_centre(const covey_totals *totals, const covey_space *space, int axis);
/* The shortest offset from a position to that centre, not snapped. 0 where there is none. */
double covey_totals_offset(const covey_totals *totals, const covey_space *space, int axis,
                           double from);

#endif
