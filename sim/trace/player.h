/* Steps a replay: gives the world the recorded inputs, and checks the results. */
#ifndef COVEY_SIM_TRACE_PLAYER_H
#define COVEY_SIM_TRACE_PLAYER_H

#include "sim/trace/reader.h"

typedef struct covey_player {
    covey_trace_cursor cursor;
    uint64_t step;                 /* the latest step played */
    uint64_t last_step, last_tick; /* where the replay stops */
    bool plays_ending;             /* whether to play the inputs that follow the last step */
} covey_player;

/* Turns a world of the trace's scenario into a replay that is at tick `from`. The world owns the
 * player, even if this fails. */
covey_status covey_player_start(covey_world *world, const covey_trace *trace, uint64_t from,
                                uint64_t until, covey_error *error);
/* `player` may be NULL. */
void covey_player_destroy(covey_player *player, const covey_allocator *allocator);

/* Any error is left in the world. */
covey_status covey_player_step(covey_world *world, uint32_t ticks);

#endif
