/* A boid's answer becomes its new velocity, for any model. The file that includes this defines
 * new_velocity. */
#ifndef COVEY_ACTORS_KERNEL_STEERING_H
#define COVEY_ACTORS_KERNEL_STEERING_H

#include "actors/simd/transpose.h"

#define RULE(index) as_floats(boids->params.word[index])

/* In 2-D, z is 0. */
typedef struct triple {
    floats at[COVEY_MAX_AXES];
} triple;

/* A vector of boids, with all that they steer by. */
typedef struct pilots {
    columns params;
    triple velocity;
    words neighbours, close;      /* these two and the next three are the answer's */
    triple offset, theirs, crowd; /* dx, vx and crowd_x, and their kin */
    triple urge;                  /* from flee, chase and prefer */
    triple route;
    mask routed, brakes;
    floats priority;
    bool has_routes; /* any boid of the run may have one */
    floats seek;
    floats own_speed; /* less than 0 for none */
    words draw[2];
} pilots;

INLINE triple new_velocity(const pilots *boids, size_t axes);

/* The boid's own, or else its group's. */
INLINE floats top_speed(const pilots *boids, floats usual)
{
    return choose(less(boids->own_speed, all(0)), usual, boids->own_speed);
}

INLINE triple flat_triple(const columns *records, size_t first_word)
{
    return (triple){
        {as_floats(records->word[first_word]), as_floats(records->word[first_word + 1]), all(0)}};
}

INLINE void take_own(const covey_helm *helm, const columns *states, pilots *boids)
{
    const words groups = states->word[WORD(covey_boid, group)];
    boids->params =
        helm->one_group ? repeat_record(helm->steering) : pick_records(helm->steering, groups);
    boids->velocity = flat_triple(states, WORD(covey_boid, vx));
    boids->own_speed = all(-1);
    boids->has_routes = false;
}

/* What a boid in a plain world has. */
INLINE void take_basics(const covey_helm *helm, uint32_t first, const columns *states,
                        const columns *answers, pilots *boids)
{
    take_own(helm, states, boids);
    boids->neighbours = answers->word[WORD(covey_answer, neighbours)];
    boids->offset = flat_triple(answers, WORD(covey_answer, dx));
    boids->theirs = flat_triple(answers, WORD(covey_answer, vx));
    boids->crowd = flat_triple(answers, WORD(covey_answer, crowd_x));
    boids->close = boids->draw[0] = boids->draw[1] = all_words(0);
    boids->urge = boids->route = (triple){{all(0), all(0), all(0)}};
    boids->seek = all(0);
    boids->priority = all(0);
    boids->routed = boids->brakes = less(all(0), all(0));
    if (!helm->routes)
        return;
    boids->routed = differ(load_words(&helm->routes->exists[first]), all_words(0));
    boids->has_routes = true;
    boids->brakes = less(all(0), as_floats(load_words(&helm->routes->speed_limit[first])));
    boids->priority = as_floats(load_words(&helm->routes->priority[first]));
    EACH_AXIS (axis, COVEY_MAX_AXES)
        boids->route.at[axis] = as_floats(load_words(&helm->routes->direction[axis][first]));
}

INLINE columns leanings_of(const covey_helm *helm, const columns *states)
{
    return helm->one_group ? repeat_record(helm->leanings)
                           : pick_records(helm->leanings, states->word[WORD(covey_boid, group)]);
}

#define WIDE(member) tails.word[TAIL_WORD(covey_wide_answer, member)]

INLINE void take_wide_answers(const void *answers, uint32_t count, pilots *boids, size_t axes)
{
    columns tails = load_tails(answers, sizeof(covey_wide_answer), count);
    boids->close = WIDE(close);
    boids->urge.at[0] = as_floats(WIDE(urge_x));
    boids->urge.at[1] = as_floats(WIDE(urge_y));
    if (axes < 3)
        return;
    boids->urge.at[2] = as_floats(WIDE(urge_z));
    boids->offset.at[2] = as_floats(WIDE(dz));
    boids->theirs.at[2] = as_floats(WIDE(vz));
    boids->crowd.at[2] = as_floats(WIDE(crowd_z));
}

INLINE void take_extras(const covey_helm *helm, uint32_t first, const columns *leanings,
                        pilots *boids)
{
    boids->seek = as_floats(leanings->word[WORD(covey_leaning, seek)]);
    EACH_AXIS (axis, COVEY_MAX_AXES)
        boids->urge.at[axis] += as_floats(leanings->word[WORD(covey_leaning, prefer) + axis]);
    if (helm->speeds)
        boids->own_speed = as_floats(load_words(&helm->speeds[first]));
    for (size_t half = 0; helm->draws && half < 2; half++)
        boids->draw[half] = load_words(&helm->draws[half][first]);
}

INLINE void give_velocities(char *states, uint32_t lanes, triple velocity, size_t axes)
{
    static const size_t offsets[] = {offsetof(covey_boid3, vx), offsetof(covey_boid3, vy),
                                     offsetof(covey_boid3, vz)};
    const size_t size = axes == 3 ? sizeof(covey_boid3) : sizeof(covey_boid);
    float values[COVEY_MAX_AXES][LANES];
    memcpy(values, &velocity, sizeof values);
    for (; lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        for (size_t axis = 0; axis < axes; axis++)
            memcpy(states + lane * size + offsets[axis], &values[axis][lane], sizeof(float));
    }
}

INLINE void steer_vector(const covey_helm *helm, uint32_t first, uint32_t model)
{
    const size_t axes = helm->axes == 3 ? 3 : 2;
    const size_t size = axes == 3 ? sizeof(covey_boid3) : sizeof(covey_boid);
    const size_t answer_size = helm->wide ? sizeof(covey_wide_answer) : sizeof(covey_answer);
    const uint32_t count = helm->count - first < LANES ? helm->count - first : LANES;
    char *own = (char *)helm->boids + first * size;
    const char *heard = (const char *)helm->answers + first * answer_size;

    columns states = load_heads(own, size, count), leanings = leanings_of(helm, &states);
    uint32_t lanes = ((1U << count) - 1) &
                     ~lanes_of(differ(leanings.word[WORD(covey_leaning, model)], all_words(model)));
    if (!lanes)
        return;
    columns answers = load_heads(heard, answer_size, count);
    pilots boids;
    take_basics(helm, first, &states, &answers, &boids);
    if (axes == 3)
        boids.velocity.at[2] =
            as_floats(load_tails(own, size, count).word[TAIL_WORD(covey_boid3, vz)]);
    if (helm->wide)
        take_wide_answers(heard, count, &boids, axes);
    take_extras(helm, first, &leanings, &boids);
    give_velocities(own, lanes, axes == 3 ? new_velocity(&boids, 3) : new_velocity(&boids, 2),
                    axes);
}

/* A model's covey_steer, for the boids from `first` on. */
INLINE void steer(const covey_helm *helm, uint32_t first, uint32_t model)
{
    for (; first < helm->count; first += LANES)
        steer_vector(helm, first, model);
}

#endif
