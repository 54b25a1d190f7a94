/* Decides which searches the flock runs, from what each group looks for. */
#ifndef COVEY_ACTORS_FLOCK_SEARCHES_H
#define COVEY_ACTORS_FLOCK_SEARCHES_H

#include "actors/params.h"

/* Allocates and fills in `params->searches`, and sets `bit` in each group's perception. The groups'
 * parameters must have been derived already. Returns false if memory runs out. */
bool covey_searches_derive(covey_params *params, const covey_allocator *allocator);

#endif
