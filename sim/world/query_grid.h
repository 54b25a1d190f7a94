/* The flock's cache, filed by place.
 *
 * Space is cut into cells, and those are folded onto a grid of about as many buckets as there are
 * boids. The grid fits a whole number of times into the world, so wrapped edges need no care, and
 * the cells can be as fine as a clump needs however far away the other boids are. */
#ifndef COVEY_SIM_WORLD_QUERY_GRID_H
#define COVEY_SIM_WORLD_QUERY_GRID_H

#include <covey/boids.h>

#include "actors/space.h"

typedef struct covey_query_entry {
    double position[COVEY_MAX_AXES];
    uint32_t number, group;
} covey_query_entry;

typedef struct covey_query_match {
    double squared; /* its distance */
    uint32_t number;
} covey_query_match;

/* Starts as zeros. */
typedef struct covey_query_grid {
    bool is_made;
    uint32_t sides[COVEY_MAX_AXES]; /* of the grid: powers of two */
    double scale[COVEY_MAX_AXES];   /* cells in a unit of length */
    covey_query_entry *entries;     /* by bucket */
    uint32_t *starts;               /* of each bucket's listings, and then their end */
    size_t entry_capacity, start_capacity;
    covey_query_match *matches; /* of the latest search, in no order */
    size_t match_count, match_capacity;
} covey_query_grid;

/* Searches the world's own, making it if need be. On a wrapped axis the centre is inside the world.
 * False if there is no memory. */
bool covey_query_grid_search(covey_world *world, const double centre[COVEY_MAX_AXES], double radius,
                             uint32_t group);
void covey_query_grid_clear(covey_query_grid *grid, const covey_allocator *allocator);

#endif
