/* Chooses a world's quantum, and keeps positions inside its edges. */
#include "actors/space.h"

covey_space covey_space_make(int axes, const double size[], covey_edges edges)
{
    double longest = 0;
    for (int axis = 0; axis < axes; axis++)
        longest = fmax(longest, size[axis]);
    int exponent;
    if (frexp(longest, &exponent) == 0.5)
        exponent--;

    covey_space space = {.edges = edges, .axes = axes, .quantum = ldexp(1, exponent - 30)};
    space.rounder = 0x1.8p52 * space.quantum;
    for (int axis = 0; axis < axes; axis++) {
        space.size[axis] = fmax(covey_space_snap(&space, size[axis]), space.quantum);
        if (edges == COVEY_OPEN) {
            space.high[axis] = (0x1p50 - 1) * space.quantum;
            space.low[axis] = -space.high[axis];
        } else {
            space.high[axis] = space.size[axis] - (edges == COVEY_WRAP ? space.quantum : 0);
        }
    }
    return space;
}

bool covey_space_confine(const covey_space *space, int axis, double *position, float *velocity)
{
    if (covey_space_contains(space, axis, *position))
        return true;
    if (space->edges == COVEY_OPEN || !isfinite(*position))
        return false;

    /* fmod is exact, so it is the same everywhere. Adding 0 turns its -0 into 0. */
    double size = space->size[axis];
    if (space->edges == COVEY_WRAP) {
        double rest = fmod(*position, size);
        *position = rest + (rest < 0 ? size : 0);
        return true;
    }
    /* A boid that ends exactly on a wall has not bounced off it yet. */
    bool mirrored = *position < 0;
    double rest = fmod(fabs(*position), 2 * size);
    if (rest > size || rest == 0) {
        mirrored = !mirrored;
        rest = rest == 0 ? 0 : 2 * size - rest;
    }
    *position = rest;
    if (mirrored)
        *velocity = -*velocity;
    return true;
}
