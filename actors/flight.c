#include "actors/flight.h"

#include "actors/records.h"

#include <math.h>

bool covey_flight_settle(const covey_space *space, covey_boid *boid)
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

static void settle_or_fail(covey_context *context, covey_boid *boid)
{
    const covey_space *space = &covey_rules_of(context)->space;
    if (covey_flight_settle(space, boid))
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
}

/* False if that leaves it outside the world. */
static inline bool advance(const covey_space *space, int axis, double dt, double *position,
                           float velocity)
{
    *position += covey_space_snap(space, (double)velocity * dt);
    return covey_space_holds(space, axis, *position);
}

static inline void move_all(covey_context *context, const covey_flocking *rules,
                            const covey_run *run, bool deep)
{
    const covey_space space = rules->space;
    const double dt = rules->dt;
    const size_t size = deep ? sizeof(covey_boid3) : sizeof(covey_boid);
    char *record = run->states;
    for (uint32_t lane = 0, count = run->count; lane < count; lane++, record += size) {
        covey_boid *boid = (covey_boid *)record;
        covey_fetch_beyond(boid, COVEY_STREAM_AHEAD);
        bool inside_x = advance(&space, 0, dt, &boid->x, boid->vx);
        bool inside_y = advance(&space, 1, dt, &boid->y, boid->vy);
        bool inside_z = !deep || advance(&space, 2, dt, &((covey_boid3 *)record)->z,
                                         ((covey_boid3 *)record)->vz);
        if (!inside_x || !inside_y || !inside_z) {
            covey_select(context, lane);
            settle_or_fail(context, boid);
        }
    }
}

void covey_flight_move(covey_context *context, const covey_flocking *rules, const covey_run *run)
{
    if (rules->space.axes == 3)
        move_all(context, rules, run, true);
    else
        move_all(context, rules, run, false);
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
        covey_fetch_beyond(boid, COVEY_STREAM_AHEAD);
        covey_fetch_beyond(sighting, COVEY_STREAM_AHEAD);
        memcpy(sighting, boid, size);
        memcpy(sighting + offsetof(covey_sighting, tick), &tick, sizeof tick);
    }
}

void covey_flight_describe(covey_context *context, const covey_run *run, const uint16_t *lanes,
                           uint32_t count, void *sightings)
{
    const covey_flocking *first = covey_settings(context);
    uint32_t tick = (uint32_t)covey_tick(context);
    if (sightings && first->space.axes == 3)
        describe_all(run, lanes, count, tick, sightings, sizeof(covey_sighting3));
    else if (sightings)
        describe_all(run, lanes, count, tick, sightings, sizeof(covey_sighting));
}

void covey_flight_take_place(covey_context *context, void *state, const covey_message *message)
{
    covey_boid *boid = state;
    covey_place3 place = {0};
    memcpy(&place, message->data, message->type->size);
    covey_boid_put(&covey_rules_of(context)->space, boid, 0,
                   &(covey_boid3){place.x, place.y, place.vx, place.vy, boid->group, boid->route,
                                  place.z, place.vz});
    settle_or_fail(context, boid);
}
