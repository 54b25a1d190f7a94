#include "tests/sim/models/twin.h"

#include <math.h>
#include <stdlib.h>

#define TURN (2 * M_PI)
#define ROUNDING 4e-7 /* of a few operations on floats, or of one term of a sum */

/* ---- Vectors ---- */

static double dot(vector a, vector b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static double length(vector a)
{
    return sqrt(dot(a, a));
}

static vector plus(vector a, vector b, double factor)
{
    for (int axis = 0; axis < 3; axis++)
        a.at[axis] += b.at[axis] * factor;
    a.error += fabs(factor) * b.error;
    return a;
}

static vector times(vector a, double factor)
{
    return plus((vector){0}, a, factor);
}

static vector unit_or(vector a, vector otherwise)
{
    if (length(a) == 0)
        return otherwise;
    a = times(a, 1 / length(a));
    a.error += ROUNDING;
    return a;
}

static vector unit(vector a)
{
    return unit_or(a, (vector){0});
}

static vector vector_of(const double at[3])
{
    return (vector){{at[0], at[1], at[2]}, 0};
}

static vector offset_between(const menagerie *plan, vector from, vector to)
{
    vector offset = plus(to, from, -1);
    for (int axis = 0; plan->edges == WRAP && axis < plan->axes; axis++)
        if (2 * fabs(offset.at[axis]) > plan->size[axis])
            offset.at[axis] -= copysign(plan->size[axis], offset.at[axis]);
    return offset;
}

animal twin_moved(const menagerie *plan, double resolution, animal self)
{
    for (int axis = 0; axis < plan->axes; axis++) {
        double *position = &self.position.at[axis], size = plan->size[axis];
        *position += nearbyint(self.velocity.at[axis] * plan->dt / resolution) * resolution;
        if (plan->edges == WRAP)
            *position -= size * floor(*position / size);
        while (plan->edges == BOUNCE && (*position < 0 || *position > size)) {
            *position = *position < 0 ? -*position : 2 * size - *position;
            self.velocity.at[axis] *= -1;
        }
    }
    return self;
}

/* ---- Who is near ---- */

typedef struct other {
    uint32_t number;
    const animal *animal;
    vector offset;
    double distance;
} other;

typedef struct scene {
    const menagerie *plan;
    const species *kind;
    animal self;
    other others[MOST_ANIMALS], neighbours[MOST_ANIMALS];
    uint32_t other_count, neighbour_count;
    bool doubtful;
} scene;

static bool is_nearer(double distance, double limit, bool *doubtful)
{
    *doubtful |= fabs(distance - limit) < 1e-6 * distance;
    return distance < limit;
}

static int by_distance(const void *a, const void *b)
{
    double difference = ((const other *)a)->distance - ((const other *)b)->distance;
    return (difference > 0) - (difference < 0);
}

static bool is_in_view(scene *view, const other *it)
{
    if (view->kind->field_of_view == 360)
        return true;
    double cosine = dot(unit(it->offset), unit(view->self.velocity));
    double least = cos(view->kind->field_of_view / 720 * TURN);
    view->doubtful |= fabs(cosine - least) < 2e-6;
    return cosine >= least;
}

static void find_neighbours(scene *view)
{
    const species *kind = view->kind;
    double radius = kind->radius;
    if (kind->model == COUZIN && !kind->overlap)
        radius = fmax(radius, kind->orientation_radius);
    view->neighbour_count = 0;
    for (const other *it = view->others; it < view->others + view->other_count; it++)
        if (kind->flocks_with[it->animal->species] &&
            is_nearer(it->distance, radius, &view->doubtful) && is_in_view(view, it))
            view->neighbours[view->neighbour_count++] = *it;
    if (!kind->nearest || view->neighbour_count <= kind->nearest)
        return;
    qsort(view->neighbours, view->neighbour_count, sizeof(other), by_distance);
    view->neighbour_count = kind->nearest;
    is_nearer(view->neighbours[kind->nearest - 1].distance,
              view->neighbours[kind->nearest].distance, &view->doubtful);
}

/* The nearest that is within the radius that its species has in `interests`, or NULL. With a
 * `species` of -1, of any. */
static const other *find_nearest(const scene *view, const interest *interests, int species,
                                 bool *doubtful)
{
    const other *nearest = NULL;
    for (const other *it = view->others; it < view->others + view->other_count; it++)
        if ((species < 0 || it->animal->species == (uint32_t)species) &&
            is_nearer(it->distance, interests[it->animal->species].radius, doubtful) &&
            (!nearest || is_nearer(it->distance, nearest->distance, doubtful)))
            nearest = it;
    return nearest;
}

static vector urges(scene *view)
{
    const species *kind = view->kind;
    vector sum = times(unit(vector_of(kind->prefer)), kind->prefer_weight);
    for (int species = 0; species < MOST_SPECIES; species++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            const interest *interests = sign < 0 ? kind->flee : kind->chase;
            const other *it = interests[species].radius > 0
                                  ? find_nearest(view, interests, species, &view->doubtful)
                                  : NULL;
            if (it)
                sum = plus(sum, unit(it->offset), sign * interests[species].weight);
        }
    }
    return sum;
}

static vector route(const scene *view)
{
    return unit(offset_between(view->plan, view->self.position, vector_of(view->kind->goal)));
}

/* No group is faster than 3, so a term is rounded to 2^-20 at the most. */
static vector sum_of_velocities(const scene *view)
{
    vector sum = {.error = view->neighbour_count * 0x1p-20};
    for (uint32_t i = 0; i < view->neighbour_count; i++)
        sum = plus(sum, view->neighbours[i].animal->velocity, 1);
    return sum;
}

/* ---- boids ---- */

static vector mean_offset(scene *view)
{
    const menagerie *plan = view->plan;
    bool circular = isinf(view->kind->radius) && !view->kind->nearest && plan->edges == WRAP;
    vector mean = {0};
    for (int axis = 0; axis < plan->axes; axis++) {
        double cosine = 0, sine = 0;
        for (const other *it = view->neighbours; it < view->neighbours + view->neighbour_count;
             it++) {
            mean.at[axis] += it->offset.at[axis] / view->neighbour_count;
            mean.error = fmax(mean.error, 2 * ROUNDING * it->distance);
            cosine += circular ? cos(it->offset.at[axis] / plan->size[axis] * TURN) : 0;
            sine += circular ? sin(it->offset.at[axis] / plan->size[axis] * TURN) : 0;
        }
        if (circular) {
            mean.at[axis] = atan2(sine, cosine) / TURN * plan->size[axis];
            view->doubtful |= fabs(atan2(sine, cosine)) > 3.14159 || hypot(sine, cosine) < 0.05;
        }
    }
    mean.error += isinf(view->kind->radius) ? 0 : ROUNDING * view->kind->radius;
    return mean;
}

static vector brought_within(vector a, double least, double most)
{
    double size = length(a);
    return size > 0 ? times(a, fmin(fmax(size, least), most) / size) : a;
}

static vector steer_boid(scene *view)
{
    const species *kind = view->kind;
    vector velocity = view->self.velocity, force = urges(view);
    if (view->neighbour_count) {
        vector theirs = times(sum_of_velocities(view), 1.0 / view->neighbour_count);
        force = plus(force, mean_offset(view), kind->cohesion);
        force = plus(force, plus(theirs, velocity, -1), kind->alignment);
    }
    for (const other *it = view->others; it < view->others + view->other_count; it++) {
        if (!is_nearer(it->distance, kind->close, &view->doubtful))
            continue;
        double least = fmax(it->distance, kind->close / 256);
        vector push = times(it->offset, 1 / (least * least));
        push.error = 0x1p-14 / kind->close + ROUNDING / least;
        force = plus(force, push, -kind->separation);
    }
    force = plus(force, plus(times(route(view), kind->speed), velocity, -1), kind->seek);
    force.error += ROUNDING * length(force);
    velocity = plus(velocity, brought_within(force, 0, kind->max_force), view->plan->dt);
    velocity.error += ROUNDING * kind->speed;
    return brought_within(velocity, kind->min_speed, kind->speed);
}

/* ---- vicsek and couzin ---- */

/* A unit vector at right angles to a direction. */
static vector side_of(scene *view, vector direction, uint64_t bits)
{
    if (view->plan->axes == 2)
        return (vector){{-direction.at[1], direction.at[0]}, direction.error};
    double spin = (double)((bits >> 32 & 0xff) << 12 | (bits & 0xfff)) * 0x1p-20 * TURN;
    double sign = direction.at[2] < 0 ? -1 : 1;
    view->doubtful |= fabs(direction.at[2]) <= direction.error;
    vector normal = unit(plus(direction, (vector){{0, 0, 1}, 0}, sign));
    vector flat = {{sign * cos(spin), sign * sin(spin)}, ROUNDING};
    vector side = plus(flat, normal, -2 * dot(flat, normal));
    side.error = 3 * direction.error + ROUNDING;
    return side;
}

static vector turned(vector from, vector side, double angle)
{
    vector to = plus(times(from, cos(angle)), side, sin(angle));
    to.error += ROUNDING * (1 + fabs(angle));
    return to;
}

static vector final_wish(scene *view, vector wish, double noise, uint64_t bits)
{
    vector heading = unit(view->self.velocity);
    wish = plus(plus(unit_or(wish, heading), urges(view), 1), route(view), view->kind->seek);
    wish = unit_or(wish, heading);
    return turned(wish, side_of(view, wish, bits), noise);
}

static vector steer_vicsek(scene *view, uint64_t bits)
{
    double noise = view->kind->noise * (((double)(bits >> 40) + 0.5) * 0x1p-24 - 0.5);
    return times(
        final_wish(view, plus(view->self.velocity, sum_of_velocities(view), 1), noise, bits),
        view->kind->speed);
}

static vector wish_of_couzin(scene *view)
{
    const species *kind = view->kind;
    vector away = {0}, along = unit(view->self.velocity), towards = {0};
    bool repelled = false, lines_up = false;
    for (const other *it = view->others; it < view->others + view->other_count; it++) {
        if (is_nearer(it->distance, kind->close, &view->doubtful)) {
            away = plus(away, unit(it->offset), -1);
            repelled = true;
        }
    }
    for (const other *it = view->neighbours; it < view->neighbours + view->neighbour_count; it++) {
        bool is_inner = is_nearer(it->distance, kind->orientation_radius, &view->doubtful);
        if (is_inner || kind->overlap) {
            along = plus(along, unit(it->animal->velocity), 1);
            lines_up = true;
        }
        if (!is_inner || kind->overlap)
            towards = plus(towards, unit(it->offset), 1);
    }
    return repelled ? away : plus(unit(towards), unit(along), lines_up);
}

static vector steer_couzin(scene *view, uint64_t bits)
{
    const species *kind = view->kind;
    double normal = sqrt(-2 * log(((double)(bits >> 40) + 1) * 0x1p-24)) *
                    cos((double)(bits >> 12 & 0xfffff) * 0x1p-20 * TURN);
    vector heading = unit(view->self.velocity);
    vector wish = final_wish(view, wish_of_couzin(view), kind->noise * normal, bits);
    wish.error += 3 * ROUNDING * kind->noise;
    double most = kind->turn_rate * view->plan->dt / 360 * TURN;
    if (acos(fmax(fmin(dot(heading, wish), 1), -1)) > most)
        wish = turned(heading, unit(plus(wish, heading, -dot(wish, heading))), most);
    return times(wish, kind->speed);
}

decision twin_decides(const menagerie *plan, const animal *cache, uint32_t number, animal self,
                      uint64_t bits)
{
    static scene view;
    view.plan = plan;
    view.kind = &plan->species[self.species];
    view.self = self;
    view.other_count = 0;
    view.doubtful = false;
    for (uint32_t i = 0; i < plan->population; i++) {
        vector offset = offset_between(plan, self.position, cache[i].position);
        if (i != number && cache[i].exists)
            view.others[view.other_count++] = (other){i, &cache[i], offset, length(offset)};
    }
    find_neighbours(&view);

    decision made = {0};
    const other *prey = find_nearest(&view, view.kind->catches, -1, &made.prey_is_doubtful);
    made.prey = prey ? (int32_t)prey->number : -1;
    if (view.kind->model == BOIDS)
        made.velocity = steer_boid(&view);
    else
        made.velocity = (view.kind->model == VICSEK ? steer_vicsek : steer_couzin)(&view, bits);
    made.velocity.error += ROUNDING * view.kind->speed;
    made.doubtful = view.doubtful || made.velocity.error > 0.01;
    return made;
}
