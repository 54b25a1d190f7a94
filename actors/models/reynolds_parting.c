#include "actors/angle.h"
#include "actors/kernel/kernel.h"

#include <math.h>

void covey_parting(uint32_t asker, uint32_t other, size_t axes, float strength, int64_t crowd[])
{
    /* The multipliers are 2^32 over the plastic number and its square, which spread the pairs of a
     * pile evenly round the circle. */
    uint32_t lower = asker < other ? asker : other, higher = asker < other ? other : asker;
    uint32_t angle = lower * 0xc13fa9a9U + higher * 0x91e10da5U;
    covey_direction towards = covey_direction_of(angle * 0x1p-32);

    double length = (double)(asker < other ? strength : -strength);
    if (axes == 3) {
        /* These are 2^32 times the fractional parts of the square roots of 2 and 3. */
        double height = (lower * 0x6a09e667U + higher * 0xbb67ae85U) * 0x1p-31 - 1;
        crowd[2] += llrint(height * length);
        length *= sqrt(1 - height * height);
    }
    crowd[0] += llrint(towards.x * length);
    crowd[1] += llrint(towards.y * length);
}
