/* Computes the speed limits that let boids take a turn, or reach a goal, without overshooting. */
#include <float.h>

#include "actors/simd/simd.h"

/* The lanes beyond the last boid are never used, but they must hold ordinary numbers. */
INLINE floats load_column(const float *column, uint32_t first, mask present)
{
    return choose(present, as_floats(load_words(&column[first])), all(1));
}

INLINE void store_column(float *column, uint32_t first, floats values)
{
    memcpy(&column[first], &values, sizeof values);
}

INLINE void brake_vector(covey_brake_batch *boids, uint32_t first)
{
    const mask present = greater_signed(all_words(boids->count - first), lane_numbers());
    const floats ahead = load_column(boids->ahead, first, present);
    const floats squared_speed = load_column(boids->squared_speed, first, present);
    const floats acceleration = load_column(boids->acceleration, first, present);
    const floats turn_rate = load_column(boids->turn_rate, first, present);
    const floats room = load_column(boids->distance, first, present) +
                        load_column(boids->tolerance, first, present);

    floats sine =
        root(larger((squared_speed - ahead * ahead) / (squared_speed + all(FLT_MIN)), all(0)));
    store_column(boids->sine, first, sine);
    /* A target that is behind a boid counts as straight to one side of it. */
    sine = choose(less(ahead, all(0)), all(1), sine);

    /* This is the radius of the circle that leaves along the boid's heading and passes through its
     * target. Its cap of 2 * room gives the speed from which the boid can stop within `room`. */
    const floats radius = room / larger(all(2) * sine, all(0.5F));
    floats speed = smaller(root(acceleration * radius), turn_rate * radius);
    speed = smaller(speed, room / load_column(boids->interval, first, present));
    speed = smaller(speed, load_column(boids->top_speed, first, present));
    store_column(boids->speed, first, speed);

    /* A boid sheds its sideways speed no faster than its acceleration and its rate of turn
     * allow. */
    const floats sideways = speed * sine, safe_drift = all(boids->safe_drift);
    store_column(boids->drift, first,
                 larger(sideways * sideways / (all(2) * acceleration), sideways / turn_rate));
    store_column(boids->speed_by_wall, first,
                 smaller(root(all(2) * acceleration * safe_drift), turn_rate * safe_drift) / sine);
}

void KERNEL(covey_brake)(covey_brake_batch *boids)
{
    for (uint32_t first = 0; first < boids->count; first += LANES)
        brake_vector(boids, first);
}
