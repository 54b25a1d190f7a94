/* Tests every model and feature on random worlds, against the reference and on every kernel and
 * thread count. */
#include <math.h>

#include "actors/kernel/kernel.h"
#include "tests/sim/suites.h"
#include "tests/sim/support/reference_models.h"

#define WORLDS 108
#define TICKS 3
#define NOISE_PURPOSE 9

static reference_boid moved[MOST_BOIDS], cache[MOST_BOIDS];
static uint64_t hungry_at[MOST_BOIDS];

static reference_boid reference_boid_in(const covey_world *world, uint32_t number)
{
    if (!is_alive(world, number))
        return (reference_boid){0};
    covey_boid3 boid = boid3_at(world, number);
    return (reference_boid){true,
                            boid.group,
                            {{boid.x, boid.y, boid.z}, 0},
                            {{boid.vx, boid.vy, boid.vz}, 0},
                            (boid.route & COVEY_ROUTE_ARRIVED) != 0};
}

static decision decide(const covey_world *world, const random_world *plan, uint32_t number)
{
    uint64_t tick = covey_world_tick(world);
    const reference_boid *self = &moved[number];
    if (!self->exists || (tick + number) % plan->groups[self->group].think_every)
        return (decision){self->velocity, .prey = -1};
    covey_id id = covey_actor_id(covey_world_boids(world), number);
    return reference_decide(
        plan, cache, number, *self,
        covey_runtime_random(covey_world_runtime(world), id, NOISE_PURPOSE, tick));
}

static void compare(uint32_t number, reference_boid actual, decision expected)
{
    double error = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (actual.position.at[axis] != moved[number].position.at[axis])
            ck_abort_msg("boid %u is at %.17g, not %.17g", number, actual.position.at[axis],
                         moved[number].position.at[axis]);
        error = hypot(error, actual.velocity.at[axis] - expected.velocity.at[axis]);
    }
    if (!expected.doubtful && !(error <= expected.velocity.error))
        ck_abort_msg("boid %u steers %g out, above %g", number, error, expected.velocity.error);
}

/* Predators catch in order of their numbers. Returns how many boids could not be checked, because
 * rounding might decide. */
static uint32_t check_tick(const covey_world *world, const random_world *plan)
{
    bool caught[MOST_BOIDS] = {0};
    uint32_t doubts = 0;
    for (uint32_t i = 0; i < plan->population; i++) {
        decision expected = decide(world, plan, i);
        doubts += expected.doubtful;
        if (is_alive(world, i))
            compare(i, reference_boid_in(world, i), expected);
        if (expected.prey < 0 || hungry_at[i] > covey_world_tick(world) || caught[expected.prey])
            continue;
        if (expected.prey_is_doubtful)
            ck_abort_msg("this world is too close a call for the reference; leave out its seed");
        caught[expected.prey] = true;
        hungry_at[i] = covey_world_tick(world) +
                       plan->groups[moved[i].group].catches[cache[expected.prey].group].cooldown;
    }
    for (uint32_t i = 0; i < plan->population; i++) {
        if (is_alive(world, i) != (moved[i].exists && !caught[i]))
            ck_abort_msg("boid %u should %s", i, is_alive(world, i) ? "have been caught" : "live");
        cache[i].exists &= !caught[i];
    }
    return doubts;
}

START_TEST(each_tick_of_each_model_agrees_with_a_brute_force_reference)
{
    random_world plan = draw_random_world((uint64_t)_i);
    covey_world *world = open_random_world(&plan, thread_counts[_i / 18 % 3], NULL);
    memset(hungry_at, 0, sizeof hungry_at);
    uint32_t doubts = 0;
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        for (uint32_t i = 0; i < plan.population; i++)
            moved[i] =
                reference_move(&plan, covey_world_resolution(world), reference_boid_in(world, i));
        if ((tick - 1) % plan.poll_every == 0)
            memcpy(cache, moved, sizeof cache);
        step_to(world, tick);
        doubts += check_tick(world, &plan);
    }
    ck_assert_double_le(doubts, 0.05 * TICKS * plan.population);
    covey_world_close(world);
}
END_TEST

static uint64_t hash_of(const random_world *plan, uint32_t threads, const char *kernel)
{
    covey_world *world = open_random_world(plan, threads, kernel);
    step_to(world, TICKS);
    uint64_t hash = covey_world_hash(world);
    covey_world_close(world);
    return hash;
}

/* Threads change the tiles only in a world of a few thousand boids. */
START_TEST(every_kernel_and_thread_count_gives_one_hash)
{
    static const char *const names[] = {"avx512", "avx2", "scalar"};
    random_world plan = draw_random_world(1000 + (uint64_t)_i);
    if (_i % 5 == 0)
        plan.groups[0].count += 2100;
    uint64_t expected = hash_of(&plan, 1, NULL);
    for (size_t i = 0; i < COVEY_COUNT(names); i++) {
        const covey_kernel *kernel;
        if (covey_kernel_choose(names[i], &kernel, NULL) == COVEY_OK)
            ck_assert_uint_eq(hash_of(&plan, thread_counts[1 + (_i + i) % 3], names[i]), expected);
    }
}
END_TEST

void add_models_agreement_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_tick_of_each_model_agrees_with_a_brute_force_reference, 0,
                        WORLDS);
    tcase_add_loop_test(tests, every_kernel_and_thread_count_gives_one_hash, 0, 18);
}
