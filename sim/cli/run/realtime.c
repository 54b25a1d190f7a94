#include "sim/cli/run/realtime.h"

#include <math.h>

#include "sim/cli/main.h"

#define LAST_BIN (DOUBLINGS * BINS_PER_DOUBLING - 1)

void pace_begin(pace *pace, double now)
{
    pace->due = now;
}

bool pace_wait(const pace *pace, double most)
{
    double left = fmin(pace->due - clock_seconds(), most);
    if (left <= 0)
        return true;
    time_t whole = (time_t)left;
    (void)nanosleep(&(struct timespec){whole, (long)((left - (double)whole) * 1e9)}, NULL);
    return clock_seconds() >= pace->due;
}

static int bin_of(double seconds)
{
    int exponent;
    double fraction = frexp(fmax(seconds * 1e9, 1), &exponent);
    int bin = (exponent - 1) * BINS_PER_DOUBLING + (int)((2 * fraction - 1) * BINS_PER_DOUBLING);
    return bin < LAST_BIN ? bin : LAST_BIN;
}

static double top_of(int bin)
{
    double fraction = 1 + (double)(bin % BINS_PER_DOUBLING + 1) / BINS_PER_DOUBLING;
    return bin == LAST_BIN ? INFINITY : ldexp(fraction, bin / BINS_PER_DOUBLING) / 1e9;
}

void pace_count_tick(pace *pace, double seconds)
{
    pace->ticks++;
    pace->bins[bin_of(seconds)]++;
    pace->worst = fmax(pace->worst, seconds);
}

void pace_end_frame(pace *pace, double now)
{
    pace->due += 1 / pace->hertz;
    if (now > pace->due) {
        pace->late++;
        pace->due = now;
    }
}

double pace_percentile(const pace *pace, uint32_t percent)
{
    uint64_t rank = (pace->ticks * percent + 99) / 100, counted = pace->bins[0];
    int bin = 0;
    while (counted < rank)
        counted += pace->bins[++bin];
    return fmin(top_of(bin), pace->worst);
}
