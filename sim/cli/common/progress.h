/* A progress bar on standard error. */
#ifndef COVEY_SIM_CLI_COMMON_PROGRESS_H
#define COVEY_SIM_CLI_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    bool is_shown;
    const char *unit;      /* such as "tick" */
    uint64_t first, last;  /* the count at the start, and at the end */
    double started, drawn; /* in seconds */
    int width;             /* of what is on the screen */
} progress;

/* It shows only if it is wanted, and standard error is a terminal. */
progress progress_start(bool is_wanted, uint64_t final_tick);
/* The same for work that is counted in some other unit, or is partly done already. */
progress progress_start_at(bool is_wanted, const char *unit, uint64_t first, uint64_t last);
void progress_update(progress *progress, uint64_t tick);
void progress_set(progress *progress, double count);
/* Empties the line for a message, until the next update. */
void progress_clear(const progress *progress);
/* The same for whichever bar is on the screen, from any thread. */
void progress_clear_any(void);
/* Leaves the line empty. */
void progress_end(progress *progress);

#endif
