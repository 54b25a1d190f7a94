/* The trigonometry of "actors/angle.h", a vector at a time. */
#ifndef COVEY_ACTORS_SIMD_MATH_H
#define COVEY_ACTORS_SIMD_MATH_H

#include "actors/simd/doubles.h"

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

INLINE doubles series(const double *terms, size_t count, doubles square)
{
    doubles sum = all_doubles(terms[count - 1]);
    UNROLLED
    for (size_t i = 2; i <= count; i++)
        sum = sum * square + terms[count - i];
    return sum;
}

typedef struct direction {
    doubles x, y;
} direction;

INLINE direction direction_of(doubles turns)
{
    const longs quarters = as_longs(4 * turns + WHOLE_ROUNDER);
    const doubles angle = (turns - nearest_whole(4 * turns) / 4) * TURN;
    const doubles cosine = SERIES(COSINE, angle * angle);
    const doubles sine = angle * SERIES(SINE, angle * angle);
    const truths is_odd = (truths)((quarters & 1) != 0),
                 is_opposite = (truths)((quarters & 2) != 0);
    const doubles x = pick(is_odd, -sine, cosine), y = pick(is_odd, cosine, sine);
    return (direction){pick(is_opposite, -x, x), pick(is_opposite, -y, y)};
}

/* It folds into the first eighth of a turn, then steps back to the nearest sixteenth. */
INLINE doubles turns_of(doubles x, doubles y)
{
    const doubles zero = all_doubles(0), across = magnitude(x), up = magnitude(y);
    const truths is_steep = below(across, up);
    const doubles longer = pick(is_steep, up, across);
    doubles tangent =
        pick(is_steep, across, up) / pick(below(zero, longer), longer, all_doubles(1));

    const truths past_one = below(all_doubles(0.198912367379658), tangent);
    const truths past_two = below(all_doubles(0.6681786379192989), tangent);
    const doubles back =
        pick(past_two, all_doubles(1), pick(past_one, all_doubles(0.41421356237309503), zero));
    doubles turns = pick(past_two, all_doubles(0.125), pick(past_one, all_doubles(0.0625), zero));
    tangent = (tangent - back) / (1 + back * tangent);
    turns += tangent * SERIES(ARCTANGENT, tangent * tangent) / TURN;

    turns = pick(is_steep, 0.25 - turns, turns);
    turns = pick(below(x, zero), 0.5 - turns, turns);
    return pick(below(y, zero), -turns, turns);
}

#endif
