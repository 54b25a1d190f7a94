/* Frame timing and the histogram of tick times. */
#include "sim/cli/run/realtime.h"

#include <math.h>

#include "runtime/base/os.h"
#include "sim/cli/common/process.h"

#define LAST_BIN (DOUBLINGS * BINS_PER_DOUBLING - 1)

void pacer_begin(pacer *pacer, double now)
{
    pacer->due = now;
}

bool pacer_wait(const pacer *pacer, double most)
{
    double left = fmin(pacer->due - clock_seconds(), most);
    if (left <= 0)
        return true;
    covey_sleep((uint64_t)(left * 1e9));
    return clock_seconds() >= pacer->due;
}

static int bin_of(double seconds)
{
    int exponent;
    double fraction = frexp(fmax(seconds * 1e9, 1), &exponent);
    int bin = (exponent - 1) * BINS_PER_DOUBLING + (int)((2 * fraction - 1) * BINS_PER_DOUBLING);
    return bin < LAST_BIN ? bin : LAST_BIN;
}

static double bin_upper_bound(int bin)
{
    double fraction = 1 + (double)(bin % BINS_PER_DOUBLING + 1) / BINS_PER_DOUBLING;
    return bin == LAST_BIN ? INFINITY : ldexp(fraction, bin / BINS_PER_DOUBLING) / 1e9;
}

void pacer_count_tick(pacer *pacer, double seconds)
{
    pacer->ticks++;
    pacer->bins[bin_of(seconds)]++;
    pacer->worst = fmax(pacer->worst, seconds);
}

void pacer_end_frame(pacer *pacer, double now)
{
    pacer->due += 1 / pacer->hertz;
    if (now > pacer->due) {
        pacer->late++;
        pacer->due = now;
    }
}

double pacer_percentile(const pacer *pacer, uint32_t percent)
{
    uint64_t rank = (pacer->ticks * percent + 99) / 100, counted = pacer->bins[0];
    int bin = 0;
    while (counted < rank)
        counted += pacer->bins[++bin];
    return fmin(bin_upper_bound(bin), pacer->worst);
}
