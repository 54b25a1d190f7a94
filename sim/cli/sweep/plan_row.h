/* What one run came to. */
#ifndef COVEY_SIM_CLI_SWEEP_PLAN_ROW_H
#define COVEY_SIM_CLI_SWEEP_PLAN_ROW_H

#include "sim/cli/sweep/plan.h"

/* It is nothing but 64-bit words. Free it with free. */
typedef struct row {
    uint64_t fingerprint, seed; /* which say what run it is, in any sweep */
    uint64_t hash, ticks;
    /* Each metric's mean, and then each one's last value. NaN for one that its world lacks. */
    double values[];
} row;

static inline size_t row_size(const plan *plan)
{
    return sizeof(row) + 2 * plan->metric_count * sizeof(double);
}

#endif
