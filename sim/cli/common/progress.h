/* A progress bar on standard error. */
#ifndef COVEY_SIM_CLI_COMMON_PROGRESS_H
#define COVEY_SIM_CLI_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    bool is_shown;
    const char *unit;      /* what is counted, such as "tick" */
    uint64_t first, last;  /* the count at the start, and at the end */
    double started, drawn; /* when it started and was last drawn, in clock_seconds() */
    int width;             /* the length of the line on the screen */
} progress;

/* Starts a bar that counts ticks from 0. It is shown only if it is wanted and standard error is a
 * terminal. */
progress progress_start(bool is_wanted, uint64_t final_tick);

/* Starts a bar for work that is counted in another unit, or is partly done already. */
progress progress_start_at(bool is_wanted, const char *unit, uint64_t first, uint64_t last);

/* These set the count, and redraw the bar at most ten times a second. */
void progress_update(progress *progress, uint64_t tick);
void progress_set(progress *progress, double count);

/* Erases whichever bar is on the screen until its next update, so that a message can be printed.
 * Any thread may call it. */
void progress_clear(void);

/* Erases the bar for good. */
void progress_end(progress *progress);

#endif
