/* How the boids move together. */
#include "sim/metrics/metrics.h"

#include <math.h>

#include "actors/totals.h"
#include "sim/world.h"

typedef struct vector {
    double x, y;
} vector;

static double length_of(vector v)
{
    return sqrt(v.x * v.x + v.y * v.y);
}

static vector unit(vector v)
{
    double length = length_of(v);
    return length > 0 ? (vector){v.x / length, v.y / length} : (vector){0, 0};
}

static vector velocity_of(const covey_boid *boid)
{
    return (vector){boid->vx, boid->vy};
}

/* Visits every boid in id order. Starts as zeros. */
typedef struct walk {
    covey_span span;
    uint32_t index;
} walk;

static inline const covey_boid *next_boid(const covey_world *world, walk *walk)
{
    while (walk->index == walk->span.count) {
        if (!covey_runtime_view(world->runtime, covey_world_boids(world), &walk->span))
            return NULL;
        walk->index = 0;
    }
    return (const covey_boid *)walk->span.records + walk->index++;
}

static double per_boid(const covey_world *world, double sum)
{
    double boids = covey_measure_boids(world);
    return boids > 0 ? sum / boids : 0;
}

/* Rounding can carry a mean of unit vectors just past 1. */
static double at_most_one(double mean)
{
    return mean < 1 ? mean : 1;
}

double covey_measure_polarisation(const covey_world *world)
{
    vector sum = {0, 0};
    walk walk = {0};
    for (const covey_boid *boid; (boid = next_boid(world, &walk));) {
        vector heading = unit(velocity_of(boid));
        sum.x += heading.x;
        sum.y += heading.y;
    }
    return at_most_one(per_boid(world, length_of(sum)));
}

static vector centre_of(const covey_world *world)
{
    const covey_space *space = &world->scenario.space;
    covey_totals totals = {0};
    walk walk = {0};
    for (const covey_boid *boid; (boid = next_boid(world, &walk));)
        covey_totals_add(&totals, space, (const double[]){boid->x, boid->y});
    return (vector){covey_totals_centre(&totals, space, 0), covey_totals_centre(&totals, space, 1)};
}

double covey_measure_angular_momentum(const covey_world *world)
{
    const covey_space *space = &world->scenario.space;
    vector centre = centre_of(world);
    double sum = 0;
    walk walk = {0};
    for (const covey_boid *boid; (boid = next_boid(world, &walk));) {
        vector outward = unit((vector){covey_space_offset(space, 0, centre.x, boid->x),
                                       covey_space_offset(space, 1, centre.y, boid->y)});
        vector heading = unit(velocity_of(boid));
        sum += outward.x * heading.y - outward.y * heading.x;
    }
    return at_most_one(per_boid(world, fabs(sum)));
}

double covey_measure_mean_speed(const covey_world *world)
{
    double sum = 0;
    walk walk = {0};
    for (const covey_boid *boid; (boid = next_boid(world, &walk));)
        sum += length_of(velocity_of(boid));
    return per_boid(world, sum);
}
