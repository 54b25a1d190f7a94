/* Paces a run at one tick a frame, for --realtime, and keeps statistics of its tick times in a
 * fixed amount of memory. */
#ifndef COVEY_SIM_CLI_RUN_REALTIME_H
#define COVEY_SIM_CLI_RUN_REALTIME_H

#include <stdbool.h>
#include <stdint.h>

/* Tick times are counted in a histogram with logarithmic bins, which start at a nanosecond. */
#define BINS_PER_DOUBLING 128
#define DOUBLINGS 42

/* To start a pacer, set `hertz` and leave the rest zero. Times are in seconds, and moments come
 * from clock_seconds(). */
typedef struct pacer {
    double hertz;
    double due; /* when the next frame begins */
    uint64_t ticks, late;
    double worst;
    uint64_t bins[DOUBLINGS * BINS_PER_DOUBLING];
} pacer;

void pacer_begin(pacer *pacer, double now);
/* Sleeps until the next frame begins, but for at most `most` seconds. Returns true if the frame has
 * begun. */
bool pacer_wait(const pacer *pacer, double most);

void pacer_count_tick(pacer *pacer, double seconds);
/* Ends a frame, which is late if the next should have begun by `now`. Later frames are then timed
 * from `now`, so that a run never hurries to catch up. */
void pacer_end_frame(pacer *pacer, double now);

/* Returns a percentile of the tick times. It is never too low, and is less than 1% too high. */
double pacer_percentile(const pacer *pacer, uint32_t percent);

#endif
