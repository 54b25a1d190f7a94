/* Rules that have been changed in mid-run: a blob, published as the boids' bulletin.
 *
 * What is saved and hashed is how they differ from the first rules, so an option that is added to
 * covey later leaves old snapshots and hashes alone. */
#ifndef COVEY_ACTORS_PARAMS_BLOB_H
#define COVEY_ACTORS_PARAMS_BLOB_H

#include "actors/params.h"

/* Rules with the cast of `first` and these options, for covey_params_blob_type. NULL for no memory.
 */
covey_params *covey_params_new_version(const covey_params *first,
                                       const covey_flocking_options *options);

#endif
