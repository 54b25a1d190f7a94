/* Merges totals, and finds the centre of mass that they stand for. */
#include "actors/flock/totals.h"

#include "actors/angle.h"

void covey_totals_merge(covey_totals *totals, const covey_totals *other)
{
    totals->count += other->count;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        totals->position[axis][0] += other->position[axis][0];
        totals->position[axis][1] += other->position[axis][1];
        totals->velocity[axis] += other->velocity[axis];
    }
}

/* Returns the shortest offset from the origin to the centre of mass, not snapped. */
static double offset_to_centre(const covey_totals *totals, const covey_space *space, int axis)
{
    const int64_t *sums = totals->position[axis];
    if (totals->count == 0 || axis >= space->axes)
        return 0;
    if (space->edges == COVEY_WRAP) {
        if (sums[0] == 0 && sums[1] == 0)
            return 0;
        double centre = covey_turns_of((double)sums[0], (double)sums[1]) * space->size[axis];
        return covey_space_offset(space, axis, 0, centre + (centre < 0 ? space->size[axis] : 0));
    }
    return ((double)sums[0] * (1 << COVEY_LOW_BITS) + (double)sums[1]) * space->quantum /
           (double)totals->count;
}

double covey_totals_centre(const covey_totals *totals, const covey_space *space, int axis)
{
    double centre = covey_space_snap(space, offset_to_centre(totals, space, axis));
    return space->edges == COVEY_WRAP && centre < 0 ? centre + space->size[axis] : centre;
}
