/* Keeps clients from filling the machine's memory. ZeroMQ holds all the parts of a message before
 * it shows any, and has no limit on their number, so what is watched is the whole process. */
#ifndef COVEY_SIM_CLI_SERVE_MEMORY_LIMIT_H
#define COVEY_SIM_CLI_SERVE_MEMORY_LIMIT_H

#include "sim/cli/serve/request.h"

/* Zeros are no limit. */
typedef struct memory_limit {
    uint64_t limit;  /* in bytes */
    uint64_t margin; /* how far beyond that the process may go before it hangs up */
    uint64_t least;  /* that the process has held since it last hung up on its clients */
    uint64_t held;   /* when it was last measured */
    double measured_at;
} memory_limit;

/* 0 is half of covey_memory_limit. */
memory_limit memory_limit_of(uint64_t megabytes);

/* Fails a call that would add to the world, and that many boids, unless there is room. */
void memory_limit_check(const memory_limit *memory_limit, call *call, uint64_t more_boids);

/* Whether the process is so far over that only hanging up can stop it. Call it every turn. */
bool memory_limit_is_overrun(memory_limit *memory_limit);

#endif
