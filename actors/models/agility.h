/* How sharply a boid can change its course, and so how soon it must brake. */
#ifndef COVEY_ACTORS_MODELS_AGILITY_H
#define COVEY_ACTORS_MODELS_AGILITY_H

#include <math.h>
#include <stdbool.h>

/* How sharply a group's boids can change their course, for each unit of time. */
typedef struct covey_agility {
    float acceleration; /* INFINITY for a model that sets its velocity directly */
    float turn_rate;    /* in radians; 0 or less if it is not drawn to its goal */
    float interval;     /* the time from one steering to the next */
    bool keeps_moving;  /* it has a least speed, so it can reverse only by turning */
} covey_agility;

/* Braking would not help a boid that cannot steer for its goal, and the formulas do not apply. */
static inline bool covey_can_steer(covey_agility agility)
{
    return agility.turn_rate > 0 && agility.acceleration > 0;
}

/* The room that lets a boid keep its top speed on any heading; 0 if it cannot steer. */
static inline float covey_braking_distance(covey_agility agility, float top_speed)
{
    if (!covey_can_steer(agility))
        return 0;
    float radius =
        fmaxf(top_speed * top_speed / agility.acceleration, top_speed / agility.turn_rate);
    return fmaxf(2 * radius, top_speed * agility.interval);
}

#endif
