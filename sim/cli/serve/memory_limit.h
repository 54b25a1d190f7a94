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
    uint64_t margin; /* how far over the limit it may go before it drops its clients */
    uint64_t least;  /* the least that it has held since it last dropped them */
    uint64_t held;   /* what it held when it was last measured */
    double measured_at;
} memory_limit;

/* With 0 megabytes, the limit is half of covey_memory_limit. */
memory_limit memory_limit_of(uint64_t megabytes);

/* Fails a call that would add to the world, unless there is room for that and for `more_boids`. */
void memory_limit_check(const memory_limit *memory_limit, call *call, uint64_t more_boids);

/* Returns whether the process is so far over the limit that it must drop its clients. Call it every
 * turn. */
bool memory_limit_is_overrun(memory_limit *memory_limit);

#endif
