/* Moves boids by their velocities, keeps them inside the world, and copies them into sightings. */
#include "actors/boid/move.h"

#include "actors/boid/records.h"

#include <math.h>

/* Boids are moved in batches that are small enough that usually none of them crosses an edge. */
#define MOVED_TOGETHER 16

bool covey_boid_confine(const covey_space *space, covey_boid *boid)
{
    covey_boid3 whole = covey_boid_at(boid, 0, (uint32_t)space->axes);
    double *position[] = {&whole.x, &whole.y, &whole.z};
    float *velocity[] = {&whole.vx, &whole.vy, &whole.vz};
    bool has_place = true;
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++) {
        *position[axis] = covey_space_snap(space, *position[axis]);
        has_place &= covey_space_confine(space, axis, position[axis], velocity[axis]);
    }
    covey_boid_put(space, boid, 0, &whole);
    return has_place;
}

static void confine_or_fail(covey_context *context, covey_boid *boid)
{
    const covey_space *space = &covey_params_of(context)->space;
    if (covey_boid_confine(space, boid))
        return;
    double position[COVEY_MAX_AXES];
    covey_boid_position(space, boid, position);
    if (isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2]))
        covey_fail(context,
                   "it is beyond the %.0f units that this open world spans; a larger world.size "
                   "spans more",
                   space->high[0]);
    else
        covey_fail(context, "its position is not a finite number");
    /* A world that has failed can still be read and measured, which needs every boid inside it. */
    covey_boid3 whole = covey_boid_at(boid, 0, (uint32_t)space->axes);
    double *along[] = {&whole.x, &whole.y, &whole.z};
    for (int axis = 0; axis < COVEY_MAX_AXES; axis++)
        *along[axis] = fmin(fmax(*along[axis], space->low[axis]), space->high[axis]);
    covey_boid_put(space, boid, 0, &whole);
}

/* An x and a y in one 16-byte vector, which every processor supports. */
typedef double pair __attribute__((vector_size(2 * sizeof(double))));
/* The results of comparing two pairs. They are held as 32-bit halves, because compilers then keep
 * them in a vector. */
typedef int32_t pair_mask __attribute__((vector_size(sizeof(pair))));

static inline pair pair_at(const void *numbers)
{
    pair both;
    memcpy(&both, numbers, sizeof both);
    return both;
}

/* Does p += v * dt for some boids. Returns false if any of them is then outside the world. */
static inline bool advance(const covey_space *space, double dt, char *record, uint32_t count,
                           bool is_3d)
{
    const size_t size = is_3d ? sizeof(covey_boid3) : sizeof(covey_boid);
    pair_mask inside = {-1, -1, -1, -1};
    bool z_inside = true;
    for (const char *end = record + count * size; record < end; record += size) {
        const covey_boid *boid = (const covey_boid *)record;
        covey_prefetch_ahead(record, COVEY_STREAM_AHEAD);
        pair step = (pair){boid->vx, boid->vy} * dt;
        pair position = pair_at(record) + ((step + space->rounder) - space->rounder);
        memcpy(record, &position, sizeof position);
        inside &= (pair_mask)(position >= pair_at(space->low));
        inside &= (pair_mask)(position <= pair_at(space->high));
        if (is_3d) {
            covey_boid3 *whole = (covey_boid3 *)record;
            whole->z += covey_space_snap(space, (double)whole->vz * dt);
            z_inside &= covey_space_contains(space, 2, whole->z);
        }
    }
    return inside[0] && inside[2] && z_inside;
}

static void confine_lanes(covey_context *context, const covey_space *space, const covey_run *run,
                          uint32_t lane, uint32_t end)
{
    for (; lane < end; lane++) {
        covey_boid *boid = covey_boid_in(space, run->states, lane);
        const covey_boid3 whole = covey_boid_at(boid, 0, (uint32_t)space->axes);
        if (covey_space_contains(space, 0, whole.x) && covey_space_contains(space, 1, whole.y) &&
            covey_space_contains(space, 2, whole.z))
            continue;
        covey_select(context, lane);
        confine_or_fail(context, boid);
    }
}

static inline void move_all(covey_context *context, const covey_params *params,
                            const covey_run *run, bool is_3d)
{
    const covey_space space = params->space;
    const size_t size = is_3d ? sizeof(covey_boid3) : sizeof(covey_boid);
    for (uint32_t lane = 0; lane < run->count; lane += MOVED_TOGETHER) {
        const uint32_t count =
            run->count - lane < MOVED_TOGETHER ? run->count - lane : MOVED_TOGETHER;
        if (!advance(&space, params->dt, (char *)run->states + lane * size, count, is_3d))
            confine_lanes(context, &params->space, run, lane, lane + count);
    }
}

void covey_boid_move(covey_context *context, const covey_params *params, const covey_run *run)
{
    if (params->space.axes == 3)
        move_all(context, params, run, true);
    else
        move_all(context, params, run, false);
}

/* A sighting is a boid's state with the tick in place of its route. */
static inline void describe_all(const covey_run *run, const uint16_t *lanes, uint32_t count,
                                uint32_t tick, char *sighting, size_t size)
{
    _Static_assert(sizeof(covey_boid3) == sizeof(covey_sighting3) &&
                       offsetof(covey_boid, route) == offsetof(covey_sighting, tick),
                   "a sighting is laid out as a boid is");
    const char *boids = run->states;
    for (uint32_t i = 0; i < count; i++, sighting += size) {
        const char *boid = boids + (lanes ? lanes[i] : i) * size;
        covey_prefetch_ahead(boid, COVEY_STREAM_AHEAD);
        covey_prefetch_ahead(sighting, COVEY_STREAM_AHEAD);
        memcpy(sighting, boid, size);
        memcpy(sighting + offsetof(covey_sighting, tick), &tick, sizeof tick);
    }
}

void covey_boid_describe(covey_context *context, const covey_run *run, const uint16_t *lanes,
                         uint32_t count, void *sightings)
{
    const covey_params *first = covey_settings(context);
    uint32_t tick = (uint32_t)covey_tick(context);
    if (sightings && first->space.axes == 3)
        describe_all(run, lanes, count, tick, sightings, sizeof(covey_sighting3));
    else if (sightings)
        describe_all(run, lanes, count, tick, sightings, sizeof(covey_sighting));
}

void covey_boid_on_place(covey_context *context, void *state, const covey_message *message)
{
    covey_boid *boid = state;
    covey_place3 place = {0};
    memcpy(&place, message->data, message->type->size);
    covey_boid_put(&covey_params_of(context)->space, boid, 0,
                   &(covey_boid3){place.x, place.y, place.vx, place.vy, boid->group, boid->route,
                                  place.z, place.vz});
    confine_or_fail(context, boid);
}
