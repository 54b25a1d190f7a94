/* The reference implementation of the `boids` model. */
#include "tests/actors/support/reference_boids.h"

#include <math.h>

#define TURN (2 * M_PI)

reference_boid reference_boid_of(const covey_boid *boid)
{
    return (reference_boid){{boid->x, boid->y}, {boid->vx, boid->vy}, boid->group};
}

reference_boid reference_move(const world_spec *world, const double size[2], reference_boid before)
{
    for (int axis = 0; axis < 2; axis++) {
        double *position = &before.position[axis];
        *position += before.velocity[axis] * world->dt;
        if (world->edges == COVEY_WRAP)
            *position -= floor(*position / size[axis]) * size[axis];
        while (world->edges == COVEY_BOUNCE && (*position < 0 || *position > size[axis])) {
            *position = *position < 0 ? -*position : 2 * size[axis] - *position;
            before.velocity[axis] = -before.velocity[axis];
        }
    }
    return before;
}

typedef struct neighbour_sums {
    double count, offset[2], velocity[2], cosine[2], sine[2];
    double crowd[2], crowd_count, crowd_size;
    bool doubtful;
    double separation_radius; /* the asker's */
} neighbour_sums;

static bool is_below(double value, double limit, double doubt, neighbour_sums *sums)
{
    sums->doubtful |= fabs(value - limit) < doubt;
    return value < limit;
}

static bool flocks_with(const covey_group_options *group, uint32_t other)
{
    for (size_t i = 0; i < group->flocks_with_count; i++)
        if (group->flocks_with[i] == other)
            return true;
    return false;
}

static bool is_in_view(const covey_group_options *group, const reference_boid *self,
                       const double d[2], neighbour_sums *sums)
{
    const double *v = self->velocity;
    if (group->field_of_view >= 360 || (v[0] == 0 && v[1] == 0) || (d[0] == 0 && d[1] == 0))
        return true;
    double angle = atan2(fabs(v[0] * d[1] - v[1] * d[0]), v[0] * d[0] + v[1] * d[1]);
    return is_below(angle, group->field_of_view / 720 * TURN, 5e-6, sums);
}

static void consider(const world_spec *world, const double size[2], const reference_boid *self,
                     const reference_boid *other, neighbour_sums *sums)
{
    const covey_group_options *group = &world->groups[self->group];
    double d[2];
    for (int axis = 0; axis < 2; axis++) {
        d[axis] = other->position[axis] - self->position[axis];
        if (world->edges == COVEY_WRAP)
            d[axis] -= size[axis] * nearbyint(d[axis] / size[axis]);
    }
    double distance = sqrt(d[0] * d[0] + d[1] * d[1]), close = sums->separation_radius;
    if (is_below(distance, close, 1e-6 * close, sums)) {
        double least = fmax(distance, close / 256);
        sums->doubtful |= distance == 0;
        sums->crowd[0] += d[0] / (least * least);
        sums->crowd[1] += d[1] / (least * least);
        sums->crowd_count++;
        sums->crowd_size += 1 / least;
    }
    if (!flocks_with(group, other->group) ||
        !is_below(distance, group->radius, 1e-6 * distance, sums) ||
        !is_in_view(group, self, d, sums))
        return;
    sums->count++;
    for (int axis = 0; axis < 2; axis++) {
        sums->offset[axis] += d[axis];
        sums->velocity[axis] += other->velocity[axis];
        if (isinf(group->radius)) {
            sums->cosine[axis] += cos(d[axis] / size[axis] * TURN);
            sums->sine[axis] += sin(d[axis] / size[axis] * TURN);
        }
    }
}

static double mean_offset(const world_spec *world, double size, bool sees_all, neighbour_sums *sums,
                          int axis)
{
    if (!sees_all || world->edges != COVEY_WRAP)
        return sums->offset[axis] / sums->count;
    double turns = atan2(sums->sine[axis], sums->cosine[axis]) / TURN;
    sums->doubtful |= fabs(turns) > 0.499999 || hypot(sums->sine[axis], sums->cosine[axis]) < 0.01;
    return turns * size;
}

static double rescale(double vector[2], double least, double most)
{
    double length = hypot(vector[0], vector[1]);
    double factor = length > 0 ? fmin(fmax(length, least), most) / length : 1;
    vector[0] *= factor;
    vector[1] *= factor;
    return factor;
}

expected_steering reference_steer(const world_spec *world, const double size[2],
                                  const reference_boid *cache, uint32_t number, reference_boid self)
{
    const covey_group_options *group = &world->groups[self.group];
    neighbour_sums sums = {.separation_radius = option_of(group, "separation_radius")};
    for (uint32_t other = 0; other < world->boid_count; other++)
        if (other != number)
            consider(world, size, &self, &cache[other], &sums);

    /* The real model rounds each term of the separation to 2^-14 of the smallest term that there
     * can be. */
    double force[2],
        error = 2e-6 + fabs(option_of(group, "separation")) *
                           (sums.crowd_count * 0x1p-14 / option_of(group, "separation_radius") +
                            sums.crowd_size * 5e-7);
    for (int axis = 0; axis < 2; axis++) {
        force[axis] = -option_of(group, "separation") * sums.crowd[axis];
        if (sums.count == 0)
            continue;
        double pull = option_of(group, "cohesion") *
                      mean_offset(world, size[axis], isinf(group->radius), &sums, axis);
        force[axis] += pull + option_of(group, "alignment") *
                                  (sums.velocity[axis] / sums.count - self.velocity[axis]);
        error += fabs(pull) * 5e-7;
    }
    error *= rescale(force, 0, option_of(group, "max_force"));

    expected_steering result = {.doubtful = sums.doubtful};
    for (int axis = 0; axis < 2; axis++)
        result.velocity[axis] = self.velocity[axis] + force[axis] * world->dt;
    result.tolerance = 1e-6 + error * world->dt *
                                  rescale(result.velocity, option_of(group, "min_speed"),
                                          option_of(group, "max_speed"));
    return result;
}
