/* The tag, goal and speed that a host can give to one boid. The boid keeps them in its annex. */
#ifndef COVEY_ACTORS_BOID_OVERRIDES_H
#define COVEY_ACTORS_BOID_OVERRIDES_H

#include <covey/flock.h>

/* The message that replaces these fields of the annex. It is called "orders" in hashes and
 * traces. */
typedef struct covey_overrides {
    uint64_t tag;
    double goal[3];
    float speed;
    uint32_t own;
} covey_overrides;

extern const covey_layout covey_overrides_type;

/* Returns a boid's current overrides. A NULL annex stands for zeros. */
covey_overrides covey_overrides_of(const covey_boid_annex *annex);

/* Whether `later` gives a boid a different goal, at which it has therefore not yet arrived. */
bool covey_overrides_change_goal(const covey_overrides *earlier, const covey_overrides *later);

void covey_boid_on_overrides(covey_context *context, void *state, const covey_message *message);

#endif
