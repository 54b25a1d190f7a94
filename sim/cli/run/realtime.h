/* Holds a run to one tick a frame, and keeps count of how it did in a fixed amount of memory. */
#ifndef COVEY_SIM_CLI_RUN_REALTIME_H
#define COVEY_SIM_CLI_RUN_REALTIME_H

#include <stdbool.h>
#include <stdint.h>

/* Tick times are counted in bins, so many to each doubling from a nanosecond up. */
#define BINS_PER_DOUBLING 128
#define DOUBLINGS 42

/* Starts as zeros but for `hertz`. Times are in seconds, and moments are clock_seconds. */
typedef struct pacer {
    double hertz;
    double due; /* when the next frame begins */
    uint64_t ticks, late;
    double worst;
    uint64_t bins[DOUBLINGS * BINS_PER_DOUBLING];
} pacer;

void pacer_begin(pacer *pacer, double now);
/* Sleeps until the next frame begins, but for no longer than `most`. True if it has begun. */
bool pacer_wait(const pacer *pacer, double most);

void pacer_count_tick(pacer *pacer, double seconds);
/* A frame whose work ends after the next should have begun is late. The frames after it are timed
 * from then, so that a run never hurries to catch up. */
void pacer_end_frame(pacer *pacer, double now);

/* The time that this share of the ticks kept within: never too low, and under 1% too high. */
double pacer_percentile(const pacer *pacer, uint32_t percent);

#endif
