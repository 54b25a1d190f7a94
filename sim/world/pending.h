/* The world as it will be once the actors have read the host's mail for the next tick. */
#ifndef COVEY_SIM_WORLD_PENDING_H
#define COVEY_SIM_WORLD_PENDING_H

#include <covey/boids.h>

#include "actors/boid/overrides.h"
#include "actors/setup.h"
#include "runtime/base/hash_map.h"

/* An actor as it will be. For one that is no boid, only `is_gone` means anything. */
typedef struct covey_pending_boid {
    covey_id id; /* first, since it is the key in a hash map */
    covey_boid3 boid;
    covey_overrides orders;
    bool is_gone;
} covey_pending_boid;

/* Starts as zeros. */
typedef struct covey_pending {
    size_t place;             /* in the outbox */
    covey_hash_map addressed; /* a covey_pending_boid for each actor with mail, by id */
    size_t boids_gone;
    bool redirected[COVEY_MAX_GROUPS];
    /* Edits are made only when the map is wanted, so they have a place of their own. */
    size_t map_place;
    const covey_map *map; /* a reference, or NULL until then */
} covey_pending;

void covey_pending_reset(covey_pending *pending, const covey_allocator *allocator);
void covey_pending_clear(covey_pending *pending, const covey_allocator *allocator);
/* Takes in the mail that it has yet to see. False if there is no memory. */
bool covey_pending_read(covey_world *world);

/* The rest need the desk to have caught up. */

/* Whether an actor lives, and has not been told to stop. */
bool covey_will_live(const covey_world *world, covey_id actor);
/* False unless the id is that of a boid that will live. */
bool covey_pending_boid_of(const covey_world *world, covey_id id, covey_pending_boid *pending_boid);

/* Walks in order of id over the boids that will live. Starts as zeros, but for `after`. */
typedef struct covey_boid_iterator {
    covey_id after;
    covey_span span;
    const covey_boid_annex *annexes;
    uint32_t next;
} covey_boid_iterator;

bool covey_next_pending_boid(const covey_world *world, covey_boid_iterator *walk,
                             covey_pending_boid *pending_boid);

/* The world must have a map. It lasts until the next such call. NULL if there is no memory. */
const covey_map *covey_pending_map(covey_world *world);

#endif
