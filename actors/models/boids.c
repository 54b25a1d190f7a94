/* Reynolds's model: a boid is drawn to its neighbours' centre and to their velocity, and is pushed
 * from any boid that is too near. */
#include "actors/kernel/looking.h"
#include "actors/kernel/steering.h"
#include "actors/models/model.h"

/* In its sight. */
enum {
    LEAST_SQUARED, /* what any shorter distance counts as */
    CROWD_SCALE,   /* a power of two that makes d / |d|^2 at most 2^23 */
    CROWD_UNIT     /* undoes that, into world units */
};

/* In its steering. */
enum {
    COHESION,
    ALIGNMENT,
    SEPARATION,
    MAX_FORCE,
    MIN_SPEED,
    MAX_SPEED,
    DT,
    SEEK
};

/* ---- Looking ---- */

INLINE void add_terms(const eyes *eyes, const glimpse *it, tally *tally, size_t axes)
{
    words *sums = tally->sums;
    mask close = less_where(it->is_other, it->squared, SIGHT(close_squared));
    floats weight = choose(
        close, OWN_SIGHT(CROWD_SCALE) / larger(it->squared, OWN_SIGHT(LEAST_SQUARED)), all(0));
    tally->closest = choose(close, smaller(tally->closest, it->squared), tally->closest);
    add_velocity(it, it->seen, tally, axes);
    EACH_AXIS(axis, axes)
    {
        words units = as_words(it->offset[axis] + SIGHT(offset_rounder));
        sums[OFFSET + axis] = add_where(it->seen, sums[OFFSET + axis], units);
        sums[CROWD + axis] += round_to_words(it->offset[axis] * weight);
    }
}

/* Adds the push of every other boid at the very same point as the asker in one lane. */
SHARED void part_lane(const covey_scene *scene, const covey_spot *asker, const range rows[],
                      overflow *extra, int lane)
{
    const size_t axes = scene->axes;
    const float *own = scene->sights[asker->label >> 16].own;
    int64_t crowd[COVEY_MAX_AXES] = {0};
    EACH_OTHER(other, rows, axes)
    {
        bool together = other->number != asker->number;
        for (size_t axis = 0; axis < axes; axis++)
            together &= ALONG(other, position, axis) == ALONG(asker, position, axis) &&
                        (scene->geometry != COVEY_FAR ||
                         ALONG(other, high, axis) == ALONG(asker, high, axis));
        if (together)
            covey_parting(asker->number, other->number, axes,
                          own[CROWD_SCALE] / sqrtf(own[LEAST_SQUARED]), crowd);
    }
    EACH_AXIS(axis, COVEY_MAX_AXES)
    extra->sums[CROWD + axis][lane] += crowd[axis];
}

INLINE void conclude(const covey_scene *scene, const eyes *eyes, const range rows[], tally *tally,
                     overflow *extra, totals *totals, size_t axes)
{
    uint32_t touching = lanes_of(less(tally->closest, all(1))) & ((1U << eyes->count) - 1);
    if (touching)
        spill(eyes, tally, extra, axes);
    for (int lane = 0; touching >> lane; lane++)
        if ((touching >> lane) & 1)
            part_lane(scene, spot_after(eyes->askers, (size_t)lane, axes), rows, extra, lane);
    total_up(eyes, tally, extra, totals, axes);

    /* The rounder's exponent alone is 2^23 units. */
    floats offset_unit = as_floats(as_words(SIGHT(offset_rounder)) & all_words(EXPONENT_BITS)) *
                         all(0x1p-23F * scene->quantum);
    floats *value = totals->value, share = all(1) / larger(value[COUNT], all(1));
    EACH_AXIS(axis, axes)
    {
        value[OFFSET + axis] = value[OFFSET + axis] * share * offset_unit;
        value[VELOCITY + axis] = value[VELOCITY + axis] * share * all(scene->velocity_unit);
        value[CROWD + axis] *= OWN_SIGHT(CROWD_UNIT);
    }
}

/* The commonest scene is worth a loop with nothing left to decide. */
void KERNEL(covey_boids_look)(const covey_scene *scene)
{
    if (scene->axes == 2 && scene->geometry == COVEY_NEAR && !scene->choosy && !scene->nearest)
        answer_all(scene, (manner){2, .geometry = COVEY_NEAR});
    else
        look(scene);
}

/* ---- Steering ---- */

INLINE triple force_on(const pilots *boids, floats max_speed, size_t axes)
{
    mask accompanied = differ(boids->neighbours, all_words(0));
    triple force = {{all(0), all(0), all(0)}};
    EACH_AXIS(axis, axes)
    {
        floats velocity = boids->velocity.at[axis];
        floats social = RULE(COHESION) * boids->offset.at[axis] +
                        RULE(ALIGNMENT) * (boids->theirs.at[axis] - velocity);
        floats sum = choose(accompanied, social, all(0)) - RULE(SEPARATION) * boids->crowd.at[axis];
        floats seeking = RULE(SEEK) * (max_speed * boids->route.at[axis] - velocity);
        sum = choose(boids->routed, sum + seeking, sum);
        /* Subtracting leaves even -0 as it is when there is no urge. */
        force.at[axis] = sum - (all(0) - boids->urge.at[axis]);
    }
    return force;
}

INLINE triple new_velocity(const pilots *boids, size_t axes)
{
    floats max_speed = top_speed(boids, RULE(MAX_SPEED));
    triple force = force_on(boids, max_speed, axes), velocity = boids->velocity;
    floats strength = root(dot(force.at, force.at, axes));
    floats shorten = choose(less(RULE(MAX_FORCE), strength), RULE(MAX_FORCE) / strength, all(1));
    EACH_AXIS(axis, axes)
    velocity.at[axis] += force.at[axis] * shorten * RULE(DT);

    floats speed = root(dot(velocity.at, velocity.at, axes));
    floats allowed = smaller(larger(speed, RULE(MIN_SPEED)), max_speed);
    floats stretch = choose(less(all(0), speed), allowed / speed, all(1));
    EACH_AXIS(axis, axes)
    velocity.at[axis] *= stretch;
    return velocity;
}

/* Whole vectors of boids that have nothing but the basics. Returns how many it steered. */
static uint32_t steer_plainly(const covey_helm helm)
{
    covey_boid *own = helm.boids;
    const covey_answer *heard = helm.answers;
    uint32_t first = 0;
    for (; first + LANES <= helm.count; first += LANES) {
        for (uint32_t lane = first; lane < first + LANES; lane += 2) {
            covey_fetch_beyond(&own[lane], COVEY_STREAM_AHEAD);
            covey_fetch_beyond(&heard[lane], COVEY_STREAM_AHEAD);
        }
        columns states = load_records(&own[first]), answers = load_records(&heard[first]);
        pilots boids;
        take_basics(&helm, first, &states, &answers, &boids);
        triple velocity = new_velocity(&boids, COVEY_AXES);
        EACH_AXIS(axis, COVEY_AXES)
        states.word[WORD(covey_boid, vx) + axis] = as_words(velocity.at[axis]);
        store_records(&own[first], states);
    }
    return first;
}

void KERNEL(covey_boids_steer)(const covey_helm *helm)
{
    steer(helm, helm->plain ? steer_plainly(*helm) : 0, COVEY_MODEL_BOIDS);
}

/* ---- From the options ---- */

#if LANES == 1
static covey_senses senses(const covey_group_options *group)
{
    return (covey_senses){group->radius, group->separation == 0 ? 0 : group->separation_radius};
}

/* The smallest power of two that is greater than a positive value. */
static double power_above(double value)
{
    int exponent;
    (void)frexp(value, &exponent);
    return ldexp(1, exponent);
}

static void derive(const covey_group_options *group, const covey_space *space, double dt,
                   covey_sight *sight, covey_steering *steering)
{
    double radius = isinf(group->radius) ? 0 : group->radius / space->quantum;
    /* No two points are closer than a quantum. */
    double least = fmax(senses(group).close / space->quantum / 256, 1);
    double crowd_scale = 0x1p22 * power_above(least);
    sight->offset_rounder = (float)(0x1.8p23 * power_above(fmax(radius * 0x1p-22, 0.5)));
    sight->own[LEAST_SQUARED] = (float)least * (float)least;
    sight->own[CROWD_SCALE] = (float)crowd_scale;
    sight->own[CROWD_UNIT] = (float)(1 / (crowd_scale * space->quantum));
    *steering = (covey_steering){{[COHESION] = (float)group->cohesion,
                                  [ALIGNMENT] = (float)group->alignment,
                                  [SEPARATION] = (float)group->separation,
                                  [MAX_FORCE] = (float)group->max_force,
                                  [MIN_SPEED] = (float)group->min_speed,
                                  [MAX_SPEED] = (float)group->max_speed,
                                  [DT] = (float)dt,
                                  [SEEK] = (float)group->seek}};
}

const covey_model covey_boids_model = {COVEY_MEAN_VELOCITY,
                                       offsetof(covey_group_options, max_speed), senses, derive};
#endif
