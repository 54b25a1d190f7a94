/* The functions that noise needs, in floats and from operations that are the same everywhere. Every
 * constant and the order of every operation here decide results. */
#ifndef COVEY_ACTORS_SIMD_MATH_SERIES_H
#define COVEY_ACTORS_SIMD_MATH_SERIES_H

#include "actors/simd/simd.h"

#define RADIANS_IN_A_TURN 6.283185307179586

typedef struct bearing {
    floats cosine, sine;
} bearing;

INLINE floats polynomial(floats x, float a, float b, float c, float d, float e)
{
    return (((all(e) * x + all(d)) * x + all(c)) * x + all(b)) * x + all(a);
}

/* Of an angle below 2^20 turns, to within 2e-7. These are Taylor series about the nearest quarter
 * of a turn. */
INLINE bearing bearing_of(floats turns)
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
    return (bearing){as_floats(as_words(choose(swapped, sine, cosine)) ^ cosine_sign),
                     as_floats(as_words(choose(swapped, cosine, sine)) ^ sine_sign)};
}

/* The natural logarithm of a normal, positive float, to within 3 parts in ten million. It is split
 * into a power of two and a factor within the square root of 2 of 1, and the factor goes through
 * the series for the inverse hyperbolic tangent. */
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

/* Uniform and symmetrical in (-1/2, 1/2). */
INLINE floats uniform_of(const words draw[2])
{
    return to_floats((draw[0] >> 8) * all_words(2) - all_words(0xffffff)) * all(0x1p-25F);
}

/* Normal, with a deviation of 1, by the Box-Muller transform. */
INLINE floats normal_of(const words draw[2])
{
    floats share = to_floats((draw[0] >> 8) + all_words(1)) * all(0x1p-24F);
    return root(all(-2) * logarithm(share)) *
           bearing_of(to_floats(draw[1] >> 12) * all(0x1p-20F)).cosine;
}

/* Uniform in [0, 1). */
INLINE floats spin_of(const words draw[2])
{
    return to_floats((draw[0] & all_words(0xff)) << 12 | (draw[1] & all_words(0xfff))) *
           all(0x1p-20F);
}

#endif
