/* What a field follows from: goals and rules of movement, which are its aim, and a map version. */
#ifndef COVEY_ACTORS_FLOOD_PLAN_H
#define COVEY_ACTORS_FLOOD_PLAN_H

#include "actors/map/map.h"

#include <stdatomic.h>

/* It never changes, and is shared by a field and all its repairs. */
typedef struct covey_flood_spec {
    atomic_size_t references;
    uint32_t neighbours, clearance;
    size_t goal_count;
    uint32_t goals[];
} covey_flood_spec;

/* Holds a reference to each, unless it is empty: then both are NULL. */
typedef struct covey_flood_plan {
    covey_flood_spec *aim;
    const covey_map *map;
} covey_flood_plan;

bool covey_flood_rules_are_valid(uint32_t neighbours, uint32_t clearance);

/* With one reference, and goals for the caller to fill in. NULL if there is no memory. */
covey_flood_spec *covey_flood_spec_new(const covey_allocator *allocator, uint32_t neighbours,
                                       uint32_t clearance, size_t goal_count);
bool covey_flood_specs_equal(const covey_flood_spec *one, const covey_flood_spec *other);

/* Of the goals, the rules and the map. */
uint64_t covey_flood_plan_digest(covey_flood_plan plan);

covey_flood_plan covey_flood_plan_retain(covey_flood_plan plan);
/* Leaves it empty. */
void covey_flood_plan_release(covey_flood_plan *plan, const covey_allocator *allocator);

/* Whether a goal is on the map, with room around it. */
bool covey_flood_plan_admits(covey_flood_plan plan, uint32_t cell);

#endif
