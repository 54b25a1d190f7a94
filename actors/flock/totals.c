/* Merges totals, and finds the centre of mass that they stand for. */
#include "actors/flock/totals.h"

#include "actors/angle.h"

#define LOW_MASK ((1 << COVEY_LOW_BITS) - 1)

void covey_totals_merge(covey_totals *totals, const covey_totals *other, int sign)
{
    totals->count += sign * other->count;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        totals->position[axis][0] += sign * other->position[axis][0];
        totals->position[axis][1] += sign * other->position[axis][1];
        totals->velocity[axis] += sign * other->velocity[axis];
    }
}

double covey_totals_offset(const covey_totals *totals, const covey_space *space, int axis,
                           double from)
{
    const int64_t *sums = totals->position[axis];
    if (totals->count == 0 || axis >= space->axes)
        return 0;
    if (space->edges == COVEY_WRAP) {
        if (sums[0] == 0 && sums[1] == 0)
            return 0;
        double centre = covey_turns_of((double)sums[0], (double)sums[1]) * space->size[axis];
        return covey_space_offset(space, axis, from, centre + (centre < 0 ? space->size[axis] : 0));
    }
    /* Subtracting in integers keeps the offset exact however far the flock has drifted. */
    int64_t quanta = covey_space_quanta(space, from);
    double high = (double)(sums[0] - totals->count * (quanta >> COVEY_LOW_BITS));
    double low = (double)(sums[1] - totals->count * (quanta & LOW_MASK));
    return (high * (1 << COVEY_LOW_BITS) + low) * space->quantum / (double)totals->count;
}

double covey_totals_centre(const covey_totals *totals, const covey_space *space, int axis)
{
    double centre = covey_space_snap(space, covey_totals_offset(totals, space, axis, 0));
    return space->edges == COVEY_WRAP && centre < 0 ? centre + space->size[axis] : centre;
}
