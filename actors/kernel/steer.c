/* A boid's answer becomes its new velocity. */
#include "actors/kernel/vector.h"

#define RULE(member) as_floats(rules->word[WORD(covey_steering, member)])

INLINE floats length_of(const floats vector[COVEY_AXES])
{
    return root(vector[0] * vector[0] + vector[1] * vector[1]);
}

INLINE words load_words(const void *values)
{
    words loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

INLINE void steer_lanes(columns *boids, const columns *answers, const columns *rules,
                        const covey_routes *routes, uint32_t first)
{
    const floats zero = all(0), one = all(1);
    mask accompanied = differ(answers->word[WORD(covey_answer, neighbours)], all_words(0));
    floats velocity[COVEY_AXES], force[COVEY_AXES];
    for (size_t axis = 0; axis < COVEY_AXES; axis++) {
        floats offset = as_floats(answers->word[WORD(covey_answer, dx) + axis]);
        floats theirs = as_floats(answers->word[WORD(covey_answer, vx) + axis]);
        floats crowd = as_floats(answers->word[WORD(covey_answer, crowd_x) + axis]);
        velocity[axis] = as_floats(boids->word[WORD(covey_boid, vx) + axis]);
        floats social = RULE(cohesion) * offset + RULE(alignment) * (theirs - velocity[axis]);
        force[axis] = choose(accompanied, social, zero) - RULE(separation) * crowd;
        if (routes) {
            floats wish = RULE(max_speed) * as_floats(load_words(&routes->direction[axis][first]));
            force[axis] = choose(differ(load_words(&routes->exists[first]), all_words(0)),
                                 force[axis] + RULE(seek) * (wish - velocity[axis]), force[axis]);
        }
    }

    floats strength = length_of(force);
    floats shorten = choose(less(RULE(max_force), strength), RULE(max_force) / strength, one);
    for (size_t axis = 0; axis < COVEY_AXES; axis++)
        velocity[axis] += force[axis] * shorten * RULE(dt);

    floats speed = length_of(velocity);
    floats allowed = smaller(larger(speed, RULE(min_speed)), RULE(max_speed));
    floats stretch = choose(less(zero, speed), allowed / speed, one);
    for (size_t axis = 0; axis < COVEY_AXES; axis++)
        boids->word[WORD(covey_boid, vx) + axis] = as_words(velocity[axis] * stretch);
}

static void steer_whole_vectors(covey_boid *boids, const covey_answer *answers, uint32_t count,
                                const covey_steering *steering, bool one_group,
                                const covey_routes *routes, uint32_t first_route)
{
    for (uint32_t first = 0; first < count; first += LANES) {
        for (uint32_t lane = first; lane < first + LANES; lane += 2) {
            covey_fetch_beyond(&boids[lane], COVEY_STREAM_AHEAD);
            covey_fetch_beyond(&answers[lane], COVEY_STREAM_AHEAD);
        }
        columns states = load_records(&boids[first]), heard = load_records(&answers[first]);
        columns rules = one_group ? repeat_record(steering)
                                  : pick_records(steering, states.word[WORD(covey_boid, group)]);
        steer_lanes(&states, &heard, &rules, routes, first_route + first);
        store_records(&boids[first], states);
    }
}

void KERNEL(covey_steer)(covey_boid *boids, const covey_answer *answers, uint32_t count,
                         const covey_steering *steering, bool one_group, const covey_routes *routes)
{
    uint32_t whole = count / LANES * LANES, rest = count - whole;
    steer_whole_vectors(boids, answers, whole, steering, one_group, routes, 0);
    if (rest) {
        covey_boid last_boids[LANES] = {0};
        covey_answer last_answers[LANES] = {0};
        memcpy(last_boids, &boids[whole], rest * sizeof *boids);
        memcpy(last_answers, &answers[whole], rest * sizeof *answers);
        steer_whole_vectors(last_boids, last_answers, LANES, steering, one_group, routes, whole);
        memcpy(&boids[whole], last_boids, rest * sizeof *boids);
    }
}
