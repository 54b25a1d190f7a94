/* The mean of a sample and its standard error, by Welford's method. Equal values have exactly that
 * mean, and no error. */
#ifndef COVEY_SIM_CLI_SWEEP_RESULTS_ESTIMATE_H
#define COVEY_SIM_CLI_SWEEP_RESULTS_ESTIMATE_H

#include <math.h>

/* Starts as zeros. */
typedef struct estimate {
    double count, mean, squares;
} estimate;

static inline void estimate_add(estimate *estimate, double value)
{
    double step = value - estimate->mean;
    estimate->mean += step / ++estimate->count;
    estimate->squares += step * (value - estimate->mean);
}

/* NaN with no values. */
static inline double estimate_mean(estimate estimate)
{
    return estimate.count > 0 ? estimate.mean : NAN;
}

/* NaN with fewer than two. */
static inline double estimate_error(estimate estimate)
{
    return estimate.count > 1 ? sqrt(estimate.squares / (estimate.count - 1) / estimate.count)
                              : NAN;
}

#endif
