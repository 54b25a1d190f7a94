#ifndef COVEY_SIM_CLI_SERVE_HANDLE_BOIDS_H
#define COVEY_SIM_CLI_SERVE_HANDLE_BOIDS_H

#include "sim/cli/serve/request.h"

/* Boids read out of a world as arrays, and put in a reply or a frame. */

/* Starts as zeros, and keeps its memory from one use to the next. */
typedef struct roll {
    covey_boid_arrays arrays; /* with room for as many as were last asked for */
    size_t count;
    uint32_t dimensions;
    unsigned char *memory;
    size_t capacity;
} roll;

/* Empties it, and makes room for that many boids. */
bool roll_prepare(roll *roll, const covey_world *world, size_t count);
/* Fills it with every boid. False if there is no memory. */
bool roll_take(roll *roll, covey_world *world);
void roll_release(roll *roll);

/* Adds `count`, and either a key for each array or `arrays`, which describes the binary parts. */
void roll_tell(const roll *roll, bool as_binary, parcel *parcel);

#endif
