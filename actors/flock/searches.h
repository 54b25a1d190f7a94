/* Sharing out among searches all that the groups look for. */
#ifndef COVEY_ACTORS_FLOCK_SEARCHES_H
#define COVEY_ACTORS_FLOCK_SEARCHES_H

#include "actors/params.h"

/* Allocates and fills in the rules' searches, and gives each group's sight its bit. The groups must
 * have been derived. False if there is no memory. */
bool covey_searches_derive(covey_params *params, const covey_allocator *allocator);

#endif
