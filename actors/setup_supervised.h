/* How each built-in actor is restarted. */
#ifndef COVEY_ACTORS_SETUP_SUPERVISED_H
#define COVEY_ACTORS_SETUP_SUPERVISED_H

#include "actors/setup.h"

/* Makes them all children of a supervisor. Any error is left in the runtime. */
covey_status covey_flocking_supervise(const covey_flocking *flocking, covey_id supervisor);

#endif
