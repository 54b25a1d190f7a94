/* How sharply a boid can change its course, and so how soon it must brake. */
#ifndef COVEY_ACTORS_MODELS_AGILITY_H
#define COVEY_ACTORS_MODELS_AGILITY_H

#include <math.h>
#include <stdbool.h>

/* The limits on a group's steering, in the world's units of length and time. */
typedef struct covey_agility {
    float acceleration; /* INFINITY for a model that sets its velocity directly */
    float turn_rate;    /* in radians per unit of time; 0 or less if its goal does not attract it */
    float interval;     /* the time from one steering to the next */
    bool keeps_moving;  /* it has a minimum speed, so it can reverse only by turning */
} covey_agility;

/* Braking would not help a boid that cannot steer for its goal, and the formulas do not apply. */
static inline bool covey_can_steer(covey_agility agility)
{
    return agility.turn_rate > 0 && agility.acceleration > 0;
}

/* Returns the distance from its target beyond which a boid can keep its top speed on any heading.
 * It is 0 if the boid cannot steer. */
static inline float covey_braking_distance(covey_agility agility, float top_speed)
{
    if (!covey_can_steer(agility))
        return 0;
    float radius =
        fmaxf(top_speed * top_speed / agility.acceleration, top_speed / agility.turn_rate);
    return fmaxf(2 * radius, top_speed * agility.interval);
}

#endif
