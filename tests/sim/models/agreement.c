/* Every model and feature on random worlds: against the twin, and on any kernel and threads. */
#include <math.h>

#include "actors/kernel/kernel.h"
#include "tests/sim/suites.h"
#include "tests/sim/support/reference_models.h"

#define WORLDS 108
#define TICKS 3
#define NOISE_PURPOSE 9

static animal moved[MOST_ANIMALS], cache[MOST_ANIMALS];
static uint64_t hungry_at[MOST_ANIMALS];

static animal animal_in(const covey_world *world, uint32_t number)
{
    if (!is_alive(world, number))
        return (animal){0};
    covey_boid3 boid = animal_at(world, number);
    return (animal){true,
                    boid.group,
                    {{boid.x, boid.y, boid.z}, 0},
                    {{boid.vx, boid.vy, boid.vz}, 0},
                    (boid.route & COVEY_ROUTE_ARRIVED) != 0};
}

static decision decide(const covey_world *world, const menagerie *plan, uint32_t number)
{
    uint64_t tick = covey_world_tick(world);
    const animal *self = &moved[number];
    if (!self->exists || (tick + number) % plan->species[self->species].think_every)
        return (decision){self->velocity, .prey = -1};
    covey_id id = covey_actor_id(covey_world_boids(world), number);
    return twin_decides(plan, cache, number, *self,
                        covey_runtime_random(covey_world_runtime(world), id, NOISE_PURPOSE, tick));
}

static void compare(uint32_t number, animal actual, decision expected)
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

/* Predators take their turns by number. Returns how many boids the twin was not sure of. */
static uint32_t check_tick(const covey_world *world, const menagerie *plan)
{
    bool caught[MOST_ANIMALS] = {0};
    uint32_t doubts = 0;
    for (uint32_t i = 0; i < plan->population; i++) {
        decision expected = decide(world, plan, i);
        doubts += expected.doubtful;
        if (is_alive(world, i))
            compare(i, animal_in(world, i), expected);
        if (expected.prey < 0 || hungry_at[i] > covey_world_tick(world) || caught[expected.prey])
            continue;
        if (expected.prey_is_doubtful)
            ck_abort_msg("this world is too close a call for the twin; leave out its seed");
        caught[expected.prey] = true;
        hungry_at[i] =
            covey_world_tick(world) +
            plan->species[moved[i].species].catches[cache[expected.prey].species].cooldown;
    }
    for (uint32_t i = 0; i < plan->population; i++) {
        if (is_alive(world, i) != (moved[i].exists && !caught[i]))
            ck_abort_msg("boid %u should %s", i, is_alive(world, i) ? "have been caught" : "live");
        cache[i].exists &= !caught[i];
    }
    return doubts;
}

START_TEST(each_tick_of_each_model_agrees_with_a_brute_force_twin)
{
    menagerie plan = random_menagerie((uint64_t)_i);
    covey_world *world = open_menagerie(&plan, thread_counts[_i / 18 % 3], NULL);
    memset(hungry_at, 0, sizeof hungry_at);
    uint32_t doubts = 0;
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        for (uint32_t i = 0; i < plan.population; i++)
            moved[i] = twin_moved(&plan, covey_world_resolution(world), animal_in(world, i));
        if ((tick - 1) % plan.poll_every == 0)
            memcpy(cache, moved, sizeof cache);
        step_to(world, tick);
        doubts += check_tick(world, &plan);
    }
    ck_assert_double_le(doubts, 0.05 * TICKS * plan.population);
    covey_world_close(world);
}
END_TEST

static uint64_t hash_of(const menagerie *plan, uint32_t threads, const char *kernel)
{
    covey_world *world = open_menagerie(plan, threads, kernel);
    step_to(world, TICKS);
    uint64_t hash = covey_world_hash(world);
    covey_world_close(world);
    return hash;
}

/* Threads change the tiles only in a world of a few thousand boids. */
START_TEST(every_kernel_and_thread_count_gives_one_hash)
{
    static const char *const names[] = {"avx512", "avx2", "scalar"};
    menagerie plan = random_menagerie(1000 + (uint64_t)_i);
    if (_i % 5 == 0)
        plan.species[0].count += 2100;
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
    tcase_add_loop_test(tests, each_tick_of_each_model_agrees_with_a_brute_force_twin, 0, WORLDS);
    tcase_add_loop_test(tests, every_kernel_and_thread_count_gives_one_hash, 0, 18);
}
