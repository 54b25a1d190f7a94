/* Puts the boid and the flock into a runtime. */
#ifndef COVEY_ACTORS_SETUP_H
#define COVEY_ACTORS_SETUP_H

#include <covey/flock.h>
#include <covey/runtime.h>

#include "actors/options.h"

/* The settings of the boids and the flock. It must outlive every step of its runtime. */
typedef struct covey_params covey_params;

/* Registers both and sets their timers. It keeps nothing that `options` points to. A kernel that is
 * unknown, or that the processor lacks, is COVEY_ERROR_ARGUMENT. */
covey_status covey_flocking_new(covey_params **flocking, covey_runtime *runtime,
                                const covey_flocking_options *options, covey_error *error);
void covey_flocking_destroy(covey_params *flocking);

covey_id covey_flocking_boids(const covey_params *flocking);
covey_id covey_flocking_flock(const covey_params *flocking);
const char *covey_flocking_kernel(const covey_params *flocking);

/* The keeper of the map, the flood and the path workers; COVEY_NOBODY in a world with no map. */
covey_id covey_flocking_keeper(const covey_params *flocking);
covey_id covey_flocking_flood(const covey_params *flocking);
covey_id covey_flocking_paths(const covey_params *flocking);
/* The version that the keeper has published, or NULL. */
const covey_map *covey_flocking_map(const covey_params *flocking);
/* How many boids have reached a goal. */
uint64_t covey_flocking_arrived(const covey_params *flocking);

/* The options that now hold, which a snapshot restores. They last until the runtime next changes.
 */
const covey_flocking_options *covey_flocking_options_now(const covey_params *flocking);
/* Between ticks, changes `dt`, `poll_every` and anything in the groups but `model`, from the next
 * tick on. The rest must be as it was. A group whose goals, `navigate` or `clearance` change is
 * routed afresh. Any error is left in the runtime. */
covey_status covey_flocking_change(covey_params *flocking, const covey_flocking_options *options);

/* These add boids, numbered on from the last, and leave any error in the runtime. */

/* From records of the world's dimension. Positions are snapped to the resolution, and brought
 * inside a world that has edges. */
covey_status covey_flocking_add(covey_params *flocking, const void *boids, size_t count);
/* Uniformly over the open ground in `area`, a corner and a size, at top speed and heading anywhere.
 * Where it is all wall, they go to the nearest open cell at their first move. */
covey_status covey_flocking_scatter(covey_params *flocking, uint32_t group, const double area[],
                                    size_t count);
/* The same, on a version of the map that is still to be published. */
covey_status covey_flocking_scatter_on(covey_params *flocking, const covey_map *map, uint32_t group,
                                       const double area[], size_t count);

/* How each built-in actor is restarted. */

/* Makes them all children of a supervisor. Any error is left in the runtime. */
covey_status covey_flocking_supervise(const covey_params *flocking, covey_id supervisor);

#endif
