#include "actors/angle.h"

#include <math.h>
#include <stdint.h>

static const double TURN = 6.283185307179586;

/* Taylor series, which within an eighth of a turn are exact to the last bit or two. */
static const double SINE[] = {
    1.0,          -1.0 / 6,        1.0 / 120,        -1.0 / 5040,
    1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000};
static const double COSINE[] = {1.0,
                                -1.0 / 2,
                                1.0 / 24,
                                -1.0 / 720,
                                1.0 / 40320,
                                -1.0 / 3628800,
                                1.0 / 479001600,
                                -1.0 / 87178291200,
                                1.0 / 20922789888000};
/* The same for tangents up to that of a thirty-second of a turn. */
static const double ARCTANGENT[] = {1.0,       -1.0 / 3, 1.0 / 5,   -1.0 / 7, 1.0 / 9,
                                    -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17, -1.0 / 19};

#define SERIES(terms, square) series(terms, sizeof(terms) / sizeof((terms)[0]), square)

static double series(const double *terms, int count, double square)
{
    double sum = terms[count - 1];
    for (int i = count - 2; i >= 0; i--)
        sum = sum * square + terms[i];
    return sum;
}

covey_direction covey_direction_of(double turns)
{
    double quarters = (4 * turns + 0x1.8p52) - 0x1.8p52;
    double angle = (turns - quarters / 4) * TURN;
    double cosine = SERIES(COSINE, angle * angle);
    double sine = angle * SERIES(SINE, angle * angle);
    switch ((uint64_t)(int64_t)quarters & 3) {
    case 0:
        return (covey_direction){cosine, sine};
    case 1:
        return (covey_direction){-sine, cosine};
    case 2:
        return (covey_direction){-cosine, -sine};
    default:
        return (covey_direction){sine, -cosine};
    }
}

double covey_turns_of(double x, double y)
{
    double across = fabs(x), up = fabs(y);
    if (across == 0 && up == 0)
        return 0;
    /* Fold into the first eighth of a turn, then step back to the nearest sixteenth. */
    double tangent = up > across ? across / up : up / across;
    double turns = 0;
    if (tangent > 0.6681786379192989) {
        turns = 0.125;
        tangent = (tangent - 1) / (1 + tangent);
    } else if (tangent > 0.198912367379658) {
        const double sixteenth = 0.41421356237309503;
        turns = 0.0625;
        tangent = (tangent - sixteenth) / (1 + sixteenth * tangent);
    }
    turns += tangent * SERIES(ARCTANGENT, tangent * tangent) / TURN;
    if (up > across)
        turns = 0.25 - turns;
    if (x < 0)
        turns = 0.5 - turns;
    return y < 0 ? -turns : turns;
}
