#include "actors/angle.h"
#include "actors/kernel/kernel.h"

#include <math.h>

void covey_parting(uint32_t asker, uint32_t other, const covey_sight *sight,
                   int64_t crowd[COVEY_AXES])
{
    /* The multipliers are 2^32 over the plastic number and its square, which spread the pairs of a
     * pile evenly round the circle. */
    uint32_t lower = asker < other ? asker : other, higher = asker < other ? other : asker;
    uint32_t angle = lower * 0xc13fa9a9U + higher * 0x91e10da5U;
    covey_direction towards = covey_direction_of(angle * 0x1p-32);

    double length = (double)(sight->crowd_scale / sqrtf(sight->least_squared));
    length = asker < other ? length : -length;
    crowd[0] += llrint(towards.x * length);
    crowd[1] += llrint(towards.y * length);
}
