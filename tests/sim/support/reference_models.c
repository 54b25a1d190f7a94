/* The reference implementation of the boids, vicsek and couzin models. */
#include "tests/sim/support/reference_models.h"

#include <math.h>
#include <stdlib.h>

#define TURN (2 * M_PI)
#define ROUNDING 4e-7 /* the error of a few float operations, or of one term of a sum */
#define GOAL_RADIUS 2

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

static vector offset_between(const random_world *plan, vector from, vector to)
{
    vector offset = plus(to, from, -1);
    for (int axis = 0; plan->edges == WRAP && axis < plan->axes; axis++)
        if (2 * fabs(offset.at[axis]) > plan->size[axis])
            offset.at[axis] -= copysign(plan->size[axis], offset.at[axis]);
    return offset;
}

reference_boid reference_move(const random_world *plan, double resolution, reference_boid self)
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
    const vector goal = vector_of(plan->groups[self.group].goal);
    self.has_arrived |= length(offset_between(plan, self.position, goal)) <= GOAL_RADIUS;
    return self;
}

/* ---- Who is near ---- */

typedef struct other {
    uint32_t number;
    const reference_boid *boid;
    vector offset;
    double distance;
} other;

typedef struct surroundings {
    const random_world *plan;
    const group_spec *kind;
    reference_boid self;
    other others[MOST_BOIDS], neighbours[MOST_BOIDS];
    uint32_t other_count, neighbour_count;
    bool doubtful;
    vector route;
    double top_speed, priority;
} surroundings;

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

static bool is_in_view(surroundings *view, const other *it)
{
    if (view->kind->field_of_view == 360)
        return true;
    double cosine = dot(unit(it->offset), unit(view->self.velocity));
    double least = cos(view->kind->field_of_view / 720 * TURN);
    view->doubtful |= fabs(cosine - least) < 2e-6;
    return cosine >= least;
}

static void find_neighbours(surroundings *view)
{
    const group_spec *kind = view->kind;
    double radius = kind->radius;
    if (kind->model == COUZIN && !kind->overlap)
        radius = fmax(radius, kind->orientation_radius);
    view->neighbour_count = 0;
    for (const other *it = view->others; it < view->others + view->other_count; it++)
        if (kind->flocks_with[it->boid->group] &&
            is_nearer(it->distance, radius, &view->doubtful) && is_in_view(view, it))
            view->neighbours[view->neighbour_count++] = *it;
    if (!kind->nearest || view->neighbour_count <= kind->nearest)
        return;
    qsort(view->neighbours, view->neighbour_count, sizeof(other), by_distance);
    view->neighbour_count = kind->nearest;
    is_nearer(view->neighbours[kind->nearest - 1].distance,
              view->neighbours[kind->nearest].distance, &view->doubtful);
}

/* Returns the nearest boid that is within the radius that `interests` gives for its group, or NULL.
 * If `only_group` is not -1, only that group counts. */
static const other *find_nearest(const surroundings *view, const interest *interests,
                                 int only_group, bool *doubtful)
{
    const other *nearest = NULL;
    for (const other *it = view->others; it < view->others + view->other_count; it++)
        if ((only_group < 0 || it->boid->group == (uint32_t)only_group) &&
            is_nearer(it->distance, interests[it->boid->group].radius, doubtful) &&
            (!nearest || is_nearer(it->distance, nearest->distance, doubtful)))
            nearest = it;
    return nearest;
}

static vector biases(surroundings *view)
{
    const group_spec *kind = view->kind;
    vector sum = times(unit(vector_of(kind->prefer)), kind->prefer_weight);
    for (int group = 0; group < MOST_GROUPS; group++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            const interest *interests = sign < 0 ? kind->flee : kind->chase;
            const other *it = interests[group].radius > 0
                                  ? find_nearest(view, interests, group, &view->doubtful)
                                  : NULL;
            if (it)
                sum = plus(sum, unit(it->offset), sign * interests[group].weight);
        }
    }
    return sum;
}

/* ---- Braking ---- */

static double turn_rate_of(const group_spec *kind, double dt)
{
    const double seek = kind->seek > 0 ? fmax(kind->seek, 1) : 0;
    double share = kind->model == BOIDS ? fmin(seek * dt, 1) : seek / (1 + seek);
    if (kind->model == COUZIN)
        share = fmin(share, kind->turn_rate * dt / 360 * TURN);
    return share / (dt * kind->think_every);
}

static void set_course(surroundings *view)
{
    const group_spec *kind = view->kind;
    const vector offset = offset_between(view->plan, view->self.position, vector_of(kind->goal));
    const double interval = view->plan->dt * kind->think_every, distance = length(offset);
    const double turn_rate = turn_rate_of(kind, view->plan->dt);
    view->route = unit(offset);
    view->top_speed = kind->speed;
    view->priority = 0;
    if (turn_rate == 0)
        return;
    const double cosine = dot(view->route, unit(view->self.velocity));
    const double sine = cosine < 0 ? 1 : sqrt(fmax(1 - cosine * cosine, 0));
    const double room = distance + GOAL_RADIUS, radius = fmin(room / (2 * sine), 2 * room);
    double limit = fmin(turn_rate * radius, room / interval);
    if (kind->model == BOIDS)
        limit = fmin(limit, sqrt(kind->max_force / kind->think_every * radius));
    view->top_speed = is_nearer(limit, kind->speed, &view->doubtful) ? limit : kind->speed;

    const double last_steps = 8 * view->top_speed * interval;
    const double close =
        kind->model == VICSEK || (kind->model == BOIDS && kind->separation == 0) ? 0 : kind->close;
    if (!view->self.has_arrived &&
        (kind->seek >= 1 || view->top_speed < kind->speed ||
         is_nearer(distance, last_steps + GOAL_RADIUS + close, &view->doubtful)))
        view->priority = cosine < 0 ? 1 : fmax(1 - distance / last_steps, 0.1);
    /* covey bends a route that points straight behind, which other tests cover. */
    view->doubtful |= fabs(cosine) < 1e-5 || cosine < -0.9998;
}

/* The sine is worked out from floats, so a speed limit is a little less exact than the rest. */
static double speed_error(const surroundings *view)
{
    return view->top_speed < view->kind->speed ? 10 * ROUNDING * view->top_speed : 0;
}

/* No group is faster than 3, so a term is rounded to 2^-20 at the most. */
static vector sum_of_velocities(const surroundings *view)
{
    vector sum = {.error = view->neighbour_count * 0x1p-20};
    for (uint32_t i = 0; i < view->neighbour_count; i++)
        sum = plus(sum, view->neighbours[i].boid->velocity, 1);
    return sum;
}

/* ---- boids ---- */

static vector mean_offset(surroundings *view)
{
    const random_world *plan = view->plan;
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

static vector steer_boid(surroundings *view)
{
    const group_spec *kind = view->kind;
    vector velocity = view->self.velocity, force = biases(view), crowding = {0};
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
        crowding = plus(crowding, push, -kind->separation);
    }
    if (view->priority > 0) {
        crowding = brought_within(crowding, 0, kind->seek * view->top_speed * (1 - view->priority));
        crowding.error += ROUNDING * kind->seek * view->top_speed;
    }
    force = plus(force, crowding, 1);
    force = plus(force, plus(times(view->route, view->top_speed), velocity, -1), kind->seek);
    force.error += 2 * kind->seek * speed_error(view);
    force.error += ROUNDING * length(force);
    velocity = plus(velocity, brought_within(force, 0, kind->max_force), view->plan->dt);
    velocity.error += ROUNDING * kind->speed;
    return brought_within(velocity, view->top_speed < kind->speed ? 0 : kind->min_speed,
                          view->top_speed);
}

/* ---- vicsek and couzin ---- */

/* Returns a unit vector at right angles to `direction`. */
static vector side_of(surroundings *view, vector direction, uint64_t bits)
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

static vector final_direction(surroundings *view, vector desired, double noise, uint64_t bits)
{
    vector heading = unit(view->self.velocity);
    desired = unit_or(desired, heading);
    const double against = -dot(desired, view->route);
    if (view->priority > 0 && against > view->kind->seek / 2) {
        desired = times(desired, view->kind->seek / 2 / against);
        desired.error *= 1 + 1 / against;
    }
    desired = plus(plus(desired, biases(view), 1), view->route, view->kind->seek);
    desired = unit_or(desired, heading);
    return turned(desired, side_of(view, desired, bits), noise);
}

static vector steer_vicsek(surroundings *view, uint64_t bits)
{
    double noise = view->kind->noise * (((double)(bits >> 40) + 0.5) * 0x1p-24 - 0.5);
    return times(
        final_direction(view, plus(view->self.velocity, sum_of_velocities(view), 1), noise, bits),
        view->top_speed);
}

static vector couzin_direction(surroundings *view)
{
    const group_spec *kind = view->kind;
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
            along = plus(along, unit(it->boid->velocity), 1);
            lines_up = true;
        }
        if (!is_inner || kind->overlap)
            towards = plus(towards, unit(it->offset), 1);
    }
    return repelled ? away : plus(unit(towards), unit(along), lines_up);
}

static vector steer_couzin(surroundings *view, uint64_t bits)
{
    const group_spec *kind = view->kind;
    double normal = sqrt(-2 * log(((double)(bits >> 40) + 1) * 0x1p-24)) *
                    cos((double)(bits >> 12 & 0xfffff) * 0x1p-20 * TURN);
    vector heading = unit(view->self.velocity);
    vector desired = final_direction(view, couzin_direction(view), kind->noise * normal, bits);
    desired.error += 3 * ROUNDING * kind->noise;
    double most = kind->turn_rate * view->plan->dt / 360 * TURN;
    if (acos(fmax(fmin(dot(heading, desired), 1), -1)) > most)
        desired = turned(heading, unit(plus(desired, heading, -dot(desired, heading))), most);
    return times(desired, view->top_speed);
}

decision reference_decide(const random_world *plan, const reference_boid *cache, uint32_t number,
                          reference_boid self, uint64_t bits)
{
    static surroundings view;
    view.plan = plan;
    view.kind = &plan->groups[self.group];
    view.self = self;
    view.other_count = 0;
    view.doubtful = false;
    for (uint32_t i = 0; i < plan->population; i++) {
        vector offset = offset_between(plan, self.position, cache[i].position);
        if (i != number && cache[i].exists)
            view.others[view.other_count++] = (other){i, &cache[i], offset, length(offset)};
    }
    find_neighbours(&view);
    set_course(&view);

    decision made = {0};
    const other *prey = find_nearest(&view, view.kind->catches, -1, &made.prey_is_doubtful);
    made.prey = prey ? (int32_t)prey->number : -1;
    if (view.kind->model == BOIDS)
        made.velocity = steer_boid(&view);
    else
        made.velocity = (view.kind->model == VICSEK ? steer_vicsek : steer_couzin)(&view, bits);
    made.velocity.error += ROUNDING * view.kind->speed + speed_error(&view);
    made.doubtful = view.doubtful || made.velocity.error > 0.01;
    return made;
}
