/* Sums over a set of boids, from which its centre of mass follows. They are integers, so the order
 * of adding does not matter and a boid can be taken out again exactly. */
#ifndef COVEY_ACTORS_FLOCK_TOTALS_H
#define COVEY_ACTORS_FLOCK_TOTALS_H

#include "actors/space.h"

#define COVEY_DIRECTION_SCALE 0x1p30

/* It starts as zeros. The kernel's add_up adds boids to it. */
typedef struct covey_totals {
    int64_t count;
    /* Two sums for each axis. In a wrapped world they are of the cosine and sine of the position,
     * times COVEY_DIRECTION_SCALE. In any other world they are of the position in quanta, split
     * into its high part and its low COVEY_LOW_BITS bits. */
    int64_t position[COVEY_MAX_AXES][2];
    int64_t velocity[COVEY_MAX_AXES]; /* in the units of a covey_velocity_scale */
} covey_totals;

void covey_totals_merge(covey_totals *totals, const covey_totals *other);

/* Returns the centre of mass, snapped. On a wrapped axis it is the circular mean. It is 0 if there
 * is no centre. */
double covey_totals_centre(const covey_totals *totals, const covey_space *space, int axis);

#endif
