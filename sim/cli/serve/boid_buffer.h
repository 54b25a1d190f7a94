/* Arrays of boids that have been read from a world, to be written into a reply or a frame. */
#ifndef COVEY_SIM_CLI_SERVE_BOID_BUFFER_H
#define COVEY_SIM_CLI_SERVE_BOID_BUFFER_H

#include "sim/cli/serve/request.h"

/* Starts as zeros, and keeps its memory from one use to the next. */
typedef struct boid_buffer {
    covey_boid_arrays arrays; /* their capacity is the count that was last reserved */
    size_t count;
    uint32_t dimensions;
    unsigned char *memory;
    size_t capacity;
} boid_buffer;

/* Empties the buffer, and makes room for `count` boids. Returns false if there is no memory. */
bool boid_buffer_reserve(boid_buffer *boid_buffer, const covey_world *world, size_t count);
/* Fills the buffer with every boid. Returns false if there is no memory. */
bool boid_buffer_read_all(boid_buffer *boid_buffer, covey_world *world);
void boid_buffer_clear(boid_buffer *boid_buffer);

/* Writes the key `count`, and then a key for each array. With `as_binary` the arrays are attached
 * as binary parts instead, which the key `arrays` describes. */
void boid_buffer_write(const boid_buffer *boid_buffer, bool as_binary, reply *reply);

#endif
