/* Keeps clients from filling the machine's memory.
 *
 * ZeroMQ holds all the parts of a message before it delivers any, and does not limit their number.
 * So counting what clients send is not enough, and the server watches the memory of the whole
 * process instead. */
#ifndef COVEY_SIM_CLI_SERVE_MEMORY_LIMIT_H
#define COVEY_SIM_CLI_SERVE_MEMORY_LIMIT_H

#include "sim/cli/serve/request.h"

/* A struct of zeros means no limit. */
typedef struct memory_limit {
    uint64_t limit;  /* in bytes */
    uint64_t margin; /* how far over the limit the server may go before it drops its clients */
    uint64_t least;  /* the lowest resident size since the clients were last dropped */
    uint64_t held;   /* the resident size when it was last measured */
    double measured_at;
} memory_limit;

/* If `megabytes` is 0, the limit is half of covey_memory_limit(). */
memory_limit memory_limit_of(uint64_t megabytes);

/* Fails the call if the process is over the limit, or would be with `more_boids` more boids. */
void memory_limit_check(const memory_limit *memory_limit, call *call, uint64_t more_boids);

/* Returns whether the process is so far over the limit that it must drop its clients. Call it on
 * every pass of the main loop. */
bool memory_limit_is_overrun(memory_limit *memory_limit);

#endif
