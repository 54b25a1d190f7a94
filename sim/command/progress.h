/* A progress bar on standard error. */
#ifndef COVEY_SIM_COMMAND_PROGRESS_H
#define COVEY_SIM_COMMAND_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    bool is_shown;
    uint64_t final_tick;
    double started, drawn; /* in seconds */
    int width;             /* of what is on the screen */
} progress;

/* It shows only if it is wanted, and standard error is a terminal. */
progress progress_start(bool is_wanted, uint64_t final_tick);
void progress_update(progress *progress, uint64_t tick);
/* Leaves the line empty. */
void progress_end(progress *progress);

#endif
