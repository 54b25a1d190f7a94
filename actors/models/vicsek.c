/* Vicsek's model: a boid takes the heading of the sum of its own and its neighbours' velocities,
 * give or take a uniform angle. */
#include "actors/kernel/neighbour_sums.h"
#include "actors/kernel/turning.h"
#include "actors/models/model.h"

enum {
    SPEED,
    NOISE /* in turns */
};

INLINE void add_terms(const eyes *eyes, const glimpse *it, tally *tally, size_t axes)
{
    (void)eyes;
    add_velocity(it, it->seen, tally, axes);
}

INLINE bool minds_close(void)
{
    return false;
}

INLINE void add_close_terms(const eyes *eyes, const glimpse *it, mask close, tally *tally,
                            size_t axes)
{
    (void)eyes, (void)it, (void)close, (void)tally, (void)axes;
}

INLINE void conclude(const covey_scene *scene, const eyes *eyes, const range rows[], tally *tally,
                     overflow *extra, totals *totals, size_t axes)
{
    (void)rows;
    total_up(eyes, tally, extra, totals, axes);
    EACH_AXIS(axis, axes)
    {
        totals->value[OFFSET + axis] = all(0);
        totals->value[VELOCITY + axis] *= all(scene->velocity_unit);
    }
    totals->value[CROWD] = all(scene->velocity_unit);
}

INLINE triple new_velocity(const pilots *boids, size_t axes)
{
    triple wish = sum_with(boids->velocity, boids->theirs, boids->crowd.at[0]);
    floats noise = RULE(NOISE) * uniform_of(boids->draw);
    return at_speed(boids, final_wish(boids, unit(boids->velocity, axes), wish, noise, axes),
                    RULE(SPEED));
}

void KERNEL(covey_vicsek_look)(const covey_scene *scene)
{
    look(scene);
}

void KERNEL(covey_vicsek_steer)(const covey_helm *helm)
{
    steer(helm, 0, COVEY_MODEL_VICSEK);
}

#if LANES == 1
static covey_senses senses(const covey_group_options *group)
{
    return (covey_senses){.radius = group->radius};
}

static void derive(const covey_group_options *group, const covey_space *space, double dt,
                   covey_sight *sight, covey_steering *steering)
{
    (void)space, (void)dt, (void)sight;
    *steering = (covey_steering){
        {[SPEED] = (float)group->speed, [NOISE] = (float)(group->noise / RADIANS_IN_A_TURN)}};
}

static covey_agility agility(const covey_group_options *group, double dt, double interval)
{
    (void)dt;
    return (covey_agility){INFINITY, (float)(covey_turn_share(group->seek) / interval),
                           (float)interval, true};
}

const covey_model covey_vicsek_model = {
    COVEY_SUM_OF_VELOCITIES, offsetof(covey_group_options, speed), senses, derive, agility,
    .keeps_speed = true};
#endif
