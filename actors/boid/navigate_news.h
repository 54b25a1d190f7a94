/* What a boid tells the host, which reads it as the step's events. */
#ifndef COVEY_ACTORS_BOID_NAVIGATE_NEWS_H
#define COVEY_ACTORS_BOID_NAVIGATE_NEWS_H

#include <covey/events.h>

/* Sends news from the boid that `context` speaks for, filling in its tag. */
void covey_tell_host(covey_context *context, const covey_layout *type, covey_boid_news news);

#endif
