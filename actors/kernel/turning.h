/* Vector arithmetic for the models whose boids keep one speed and choose only a heading. A boid's
 * wish is the direction in which its model would like it to go. */
#ifndef COVEY_ACTORS_KERNEL_TURNING_H
#define COVEY_ACTORS_KERNEL_TURNING_H

#include "actors/kernel/steering.h"
#include "actors/simd/math.h"

/* a + b * factor */
INLINE vec3 plus(vec3 a, vec3 b, floats factor)
{
    EACH_AXIS (axis, COVEY_MAX_AXES)
        a.at[axis] += b.at[axis] * factor;
    return a;
}

INLINE vec3 times(vec3 a, floats factor)
{
    EACH_AXIS (axis, COVEY_MAX_AXES)
        a.at[axis] *= factor;
    return a;
}

INLINE vec3 choose_vec3(mask where, vec3 yes, vec3 no)
{
    EACH_AXIS (axis, COVEY_MAX_AXES)
        no.at[axis] = choose(where, yes.at[axis], no.at[axis]);
    return no;
}

INLINE vec3 zero_vec3(void) { return (vec3){{all(0), all(0), all(0)}}; }

INLINE floats square_of(vec3 a) { return dot(a.at, a.at, COVEY_MAX_AXES); }

INLINE mask is_nonzero(vec3 a) { return less(all(0), square_of(a)); }

/* Returns `a` scaled to a length of 1, or `otherwise` if `a` is zero. */
INLINE vec3 unit_or(vec3 a, vec3 otherwise, size_t axes)
{
    floats length = root(square_of(a));
    mask has_length = less(all(0), length);
    EACH_AXIS (axis, axes)
        otherwise.at[axis] = choose(has_length, a.at[axis] / length, otherwise.at[axis]);
    return otherwise;
}

INLINE vec3 unit(vec3 a, size_t axes) { return unit_or(a, zero_vec3(), axes); }

/* Returns `own` plus a sum of terms that were each rounded to a multiple of `grain`. The result is
 * zero if rounding `own` in the same way makes it zero, as when two boids meet head on. */
INLINE vec3 sum_with(vec3 own, vec3 others, floats unit_size)
{
    const floats rounder = unit_size * all(0x1.8p23F);
    vec3 rounded;
    EACH_AXIS (axis, COVEY_MAX_AXES)
        rounded.at[axis] = ((own.at[axis] + rounder) - rounder) + others.at[axis];
    return choose_vec3(is_nonzero(rounded), plus(own, others, all(1)), zero_vec3());
}

/* Returns a unit vector at right angles to another. In 2-D it is a quarter turn further on. In 3-D,
 * `direction` determines two such vectors, and the result is `spin` turns round from the first
 * towards the second. */
INLINE vec3 perpendicular(vec3 direction, floats spin, size_t axes)
{
    const floats x = direction.at[0], y = direction.at[1], z = direction.at[2];
    if (axes < 3)
        return (vec3){{-y, x, all(0)}};
    /* The x and y axes, under the reflection that maps the further of +z and -z to `direction`. */
    floats sign = choose(less(z, all(0)), all(-1), all(1));
    floats scale = all(-1) / (sign + z), shear = x * y * scale;
    vec3 first = {{sign + x * x * scale, shear, -x}}, second = {{shear, sign + y * y * scale, -y}};
    sincos_pair round = sincos_of(spin);
    return plus(times(first, round.cosine), second, round.sine);
}

/* A wish that points away from the goal could cancel the pull along the route, and hold a boid back
 * for ever. So for a boid with priority, it is shortened until it cancels half of that at most. */
INLINE vec3 yielding_to_route(const boid_lanes *boids, vec3 wish)
{
    floats against = -dot(wish.at, boids->route.at, COVEY_MAX_AXES), most = boids->seek * all(0.5F);
    mask yields = less_where(less(all(0), boids->priority), most, against);
    return choose_vec3(yields, times(wish, most / against), wish);
}

/* Returns the direction that a boid wants: its model's wish plus its urge and its route, rotated by
 * `noise` turns. The result is zero only for a boid that is at rest and is drawn nowhere. */
INLINE vec3 final_direction(const boid_lanes *boids, vec3 heading, vec3 wish, floats noise,
                            size_t axes)
{
    vec3 drawn = plus(boids->urge, boids->route, boids->seek);
    wish = unit_or(wish, heading, axes);
    if (boids->has_routes)
        wish = yielding_to_route(boids, wish);
    wish = unit_or(plus(wish, drawn, all(1)), heading, axes);
    sincos_pair error = sincos_of(noise);
    vec3 turned = plus(times(wish, error.cosine), perpendicular(wish, spin_of(boids->draw), axes),
                       error.sine);
    return choose_vec3(is_nonzero(wish), turned, zero_vec3());
}

/* Adding 0 turns -0 into 0, so that a draw cannot change the state's bits when the noise is 0. */
INLINE vec3 at_speed(const boid_lanes *boids, vec3 heading, floats speed)
{
    return plus(zero_vec3(), heading, top_speed(boids, speed));
}

#endif
