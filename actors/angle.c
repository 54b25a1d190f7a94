/* Makes the scalar build of the trigonometry in simd/math.h available to the rest of covey. */
#include "actors/angle.h"

#include "actors/simd/math.h"

covey_direction covey_direction_of(double turns)
{
    const direction found = direction_of(turns);
    return (covey_direction){found.x, found.y};
}

double covey_turns_of(double x, double y)
{
    return turns_of(x, y);
}
