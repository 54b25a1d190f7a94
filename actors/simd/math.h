/* Trigonometry, logarithms and random draws, a vector at a time. They use only operations that give
 * the same bits on every processor, which libm does not. Angles are measured in turns. */
#ifndef COVEY_ACTORS_SIMD_MATH_H
#define COVEY_ACTORS_SIMD_MATH_H

#include "actors/simd/doubles.h"
#include "actors/simd/simd.h"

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
/* The Taylor series for the arctangent, for angles of up to a thirty-second of a turn. */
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
    const double_mask is_odd = (double_mask)((quarters & 1) != 0),
                      is_opposite = (double_mask)((quarters & 2) != 0);
    const doubles x = pick(is_odd, -sine, cosine), y = pick(is_odd, cosine, sine);
    return (direction){pick(is_opposite, -x, x), pick(is_opposite, -y, y)};
}

/* Returns the angle of (x, y). It is reduced to the first eighth of a turn, and then measured from
 * the nearest sixteenth. */
INLINE doubles turns_of(doubles x, doubles y)
{
    const doubles zero = all_doubles(0), across = magnitude(x), up = magnitude(y);
    const double_mask is_steep = below(across, up);
    const doubles longer = pick(is_steep, up, across);
    doubles tangent =
        pick(is_steep, across, up) / pick(below(zero, longer), longer, all_doubles(1));

    const double_mask past_one = below(all_doubles(0.198912367379658), tangent);
    const double_mask past_two = below(all_doubles(0.6681786379192989), tangent);
    const doubles back =
        pick(past_two, all_doubles(1), pick(past_one, all_doubles(0.41421356237309503), zero));
    doubles turns = pick(past_two, all_doubles(0.125), pick(past_one, all_doubles(0.0625), zero));
    tangent = (tangent - back) / (1 + back * tangent);
    turns += tangent * SERIES(ARCTANGENT, tangent * tangent) / TURN;

    turns = pick(is_steep, 0.25 - turns, turns);
    turns = pick(below(x, zero), 0.5 - turns, turns);
    return pick(below(y, zero), -turns, turns);
}

/* ---- Noise, in floats ----
 *
 * Results depend on every constant here, and on the order of every operation. */

#define RADIANS_IN_A_TURN 6.283185307179586

typedef struct sincos_pair {
    floats cosine, sine;
} sincos_pair;

INLINE floats polynomial(floats x, float a, float b, float c, float d, float e)
{
    return (((all(e) * x + all(d)) * x + all(c)) * x + all(b)) * x + all(a);
}

/* Returns the cosine and sine of an angle below 2^20 turns, to within 2e-7. It uses Taylor series
 * about the nearest quarter of a turn. */
INLINE sincos_pair sincos_of(floats turns)
{
    floats shifted = turns * all(4) + all(0x1.8p23F);
    floats angle = (turns - (shifted - all(0x1.8p23F)) * all(0.25F)) * all(0x1.921fb6p2F);
    floats square = angle * angle;
    floats sine = angle * polynomial(square, 1, -0x1.555556p-3F, 0x1.111112p-7F, -0x1.a01a02p-13F,
                                     0x1.71de3ap-19F);
    floats cosine = polynomial(square, 1, -0.5F, 0x1.555556p-5F, -0x1.6c16c2p-10F, 0x1.a01a02p-16F);

    words quarters = as_words(shifted);
    mask swapped = differ(quarters & all_words(1), all_words(0));
    words cosine_sign = ((quarters + all_words(1)) & all_words(2)) << 30;
    words sine_sign = (quarters & all_words(2)) << 30;
    return (sincos_pair){as_floats(as_words(choose(swapped, sine, cosine)) ^ cosine_sign),
                         as_floats(as_words(choose(swapped, cosine, sine)) ^ sine_sign)};
}

/* The natural logarithm of a normal, positive float, to within 3 parts in ten million. The value is
 * split into a power of two and a factor from 1/sqrt(2) to sqrt(2), whose logarithm comes from the
 * series for the inverse hyperbolic tangent. */
INLINE floats logarithm(floats value)
{
    const uint32_t one = 0x3f800000, root_half = 0x3f3504f3;
    words exponent = ((as_words(value) + all_words(one - root_half)) >> 23) - all_words(127);
    floats factor = as_floats(as_words(value) - (exponent << 23));
    floats ratio = (factor - all(1)) / (factor + all(1));
    return to_floats(exponent) * all(0x1.62e43p-1F) +
           ratio * polynomial(ratio * ratio, 2, 0x1.555556p-1F, 0x1.99999ap-2F, 0x1.24924ap-2F,
                              0x1.c71c72p-3F);
}

/* A boid's 64 random bits for a tick are shared out like this, from the top:
 *
 *   high word: 24 bits for the size of the angle, and 8 for the axis
 *   low word:  20 bits for the phase of a normal angle, and 12 more for the axis */

/* Returns a draw that is uniform and symmetrical in (-1/2, 1/2). */
INLINE floats uniform_of(const words draw[2])
{
    return to_floats((draw[0] >> 8) * all_words(2) - all_words(0xffffff)) * all(0x1p-25F);
}

/* Returns a normal draw with a deviation of 1, by the Box-Muller transform. */
INLINE floats normal_of(const words draw[2])
{
    floats share = to_floats((draw[0] >> 8) + all_words(1)) * all(0x1p-24F);
    return root(all(-2) * logarithm(share)) *
           sincos_of(to_floats(draw[1] >> 12) * all(0x1p-20F)).cosine;
}

/* Returns a draw that is uniform in [0, 1), for choosing an axis. */
INLINE floats spin_of(const words draw[2])
{
    return to_floats((draw[0] & all_words(0xff)) << 12 | (draw[1] & all_words(0xfff))) *
           all(0x1p-20F);
}

#endif
