/* What a host can tell one boid, and the annex in which the boid keeps it. */
#ifndef COVEY_ACTORS_BOID_OVERRIDES_H
#define COVEY_ACTORS_BOID_OVERRIDES_H

#include <covey/flock.h>

/* Replaces these fields of the annex. */
typedef struct covey_overrides {
    uint64_t tag;
    double goal[3];
    float speed;
    uint32_t own;
} covey_overrides;

extern const covey_layout covey_overrides_type;

/* Those that a boid is under. NULL stands for an annex of zeros. */
covey_overrides covey_overrides_of(const covey_boid_annex *annex);

/* Whether the later orders send a boid somewhere else, where it has yet to arrive. */
bool covey_overrides_change_goal(const covey_overrides *earlier, const covey_overrides *later);

/* The boid's handler. */
void covey_boid_on_overrides(covey_context *context, void *state, const covey_message *message);

#endif
