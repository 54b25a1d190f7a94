/* Steps a world by a trace: gives it the recorded inputs, and checks what comes of them. */
#ifndef COVEY_SIM_TRACE_PLAYER_H
#define COVEY_SIM_TRACE_PLAYER_H

#include "sim/trace/reader.h"

typedef struct covey_player {
    covey_trace_cursor walk;
    uint64_t step;                 /* the latest that it has taken */
    uint64_t last_step, last_tick; /* where it stops */
    bool plays_ending;             /* and then does what the host did afterwards */
} covey_player;

/* Makes a world of the trace's scenario into a replay, at tick `from`. The player is the world's,
 * whatever the status. */
covey_status covey_player_start(covey_world *world, const covey_trace *trace, uint64_t from,
                                uint64_t until, covey_error *error);
/* NULL is allowed. */
void covey_player_destroy(covey_player *player, const covey_allocator *allocator);

/* Any error is left in the world. */
covey_status covey_player_step(covey_world *world, uint32_t ticks);

#endif
