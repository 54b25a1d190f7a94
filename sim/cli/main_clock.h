#ifndef COVEY_SIM_CLI_MAIN_CLOCK_H
#define COVEY_SIM_CLI_MAIN_CLOCK_H

#include <time.h>

/* Seconds since some fixed moment. A signal handler may call it. */
static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
