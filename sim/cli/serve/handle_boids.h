#ifndef COVEY_SIM_CLI_SERVE_HANDLE_BOIDS_H
#define COVEY_SIM_CLI_SERVE_HANDLE_BOIDS_H

#include "sim/cli/serve/request.h"

/* Boids read out of a world as arrays, and put in a reply or a frame. */

/* Starts as zeros, and keeps its memory from one use to the next. */
typedef struct boid_buffer {
    covey_boid_arrays arrays; /* with room for as many as were last asked for */
    size_t count;
    uint32_t dimensions;
    unsigned char *memory;
    size_t capacity;
} boid_buffer;

/* Empties it, and makes room for that many boids. */
bool boid_buffer_reserve(boid_buffer *boid_buffer, const covey_world *world, size_t count);
/* Fills it with every boid. False if there is no memory. */
bool boid_buffer_read_all(boid_buffer *boid_buffer, covey_world *world);
void boid_buffer_clear(boid_buffer *boid_buffer);

/* Adds `count`, and either a key for each array or `arrays`, which describes the binary parts. */
void boid_buffer_write(const boid_buffer *boid_buffer, bool as_binary, reply *reply);

#endif
