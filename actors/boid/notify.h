/* The news that a boid sends to the host, which reads it as the step's events, and the messages
 * that a boid sends when it stops. Both functions act for the boid that `context` has selected. */
#ifndef COVEY_ACTORS_BOID_NOTIFY_H
#define COVEY_ACTORS_BOID_NOTIFY_H

#include <covey/events.h>

#include "actors/params.h"

/* Sends `news` to the host, after filling in the boid's tag. */
void covey_tell_host(covey_context *context, const covey_layout *type, covey_boid_news news);

/* Tells the flock to forget the boid, and stops the boid's navigator if it has one. */
void covey_boid_end(covey_context *context, const covey_params *params);

#endif
