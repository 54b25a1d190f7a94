/* A navigator holds one boid's path, and answers its "where" as the flood would.
 *
 * It asks the path workers for a path when it has none, when an edit has cut what is left of it,
 * and when its boid has been carried out of sight of it. It answers from the old path meanwhile. */
#ifndef COVEY_ACTORS_CROWD_NAVIGATOR_H
#define COVEY_ACTORS_CROWD_NAVIGATOR_H

#include "actors/rules.h"

/* Registers the behaviour, and fills in `navigators`. */
covey_status covey_navigator_register(covey_flocking *rules);

/* A boid's navigator has the boid's number. */
static inline covey_id covey_navigator_of(const covey_flocking *rules, covey_id boid)
{
    return covey_actor_id(rules->cast.navigators, covey_number_of(boid));
}

#endif
