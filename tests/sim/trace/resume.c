/* Tests that resuming a trace gives the run that never stopped, and that a branch gives the run
 * with a matching event. */
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/recording_host.h"

#define FLOCK "world: {size: [60, 60]}\ngroups: {a: {count: 40}}\n"
#define SLOWED "events: [{at: 4, set: {groups.a.max_speed: 0.7}}"

/* `fixture` may be NULL. */
static covey_status resume(covey_world **world, uint64_t from, const char *const *overrides,
                           absorber_fixture *fixture, covey_error *error)
{
    covey_options options = options_with(overrides);
    options.threads = 1 + from % 2;
    covey_replay_options replay = {sizeof replay, &options, fixture ? register_absorbers : NULL,
                                   fixture};
    covey_trace *trace = open_trace("t.mcap");
    covey_status status = covey_world_resume(world, trace, from, &replay, error);
    covey_trace_close(trace);
    return status;
}

/* The floods of this scenario take several ticks, and paths and the absorbers' mail are always on
 * their way. */
static void write_random_scenario(char *text, size_t room, uint64_t *seed)
{
    uint32_t draws[9];
    for (size_t i = 0; i < COVEY_COUNT(draws); i++)
        draws[i] = draw_below(seed, 1000);
    (void)snprintf(
        text, room,
        "seed: %u\nworld: {size: [48, 40], walls: [[%u, 0, 1, 30]]}\nflock: {poll_every: %u}\n"
        "navigation: {path_delay: %u, cells_per_tick: %u}\n"
        "groups:\n  a: {count: %u, goal: [46, 2], think_every: %u}\n"
        "  b: {count: 10, goal: [1, 38], navigate: path}\n"
        "events:\n- {at: %u, block: [40, 5, 1, 35], every: 11}\n"
        "- {at: 8, open: [40, 5, 1, 35], every: 11}\n- {at: 2, group: b, spawn: 3, every: 5}\n"
        "- {at: %u, group: a, goal: [2, 2]}\n- {at: 21, set: {dt: 0.5, flock.poll_every: 2}}\n",
        draws[0], 5 + draws[1] % 30, 1 + draws[2] % 4, 1 + draws[3] % 5, 100 + draws[4] % 400,
        draws[5] % 300, 1 + draws[6] % 3, 1 + draws[7] % 7, 1 + draws[8] % 30);
}

START_TEST(random_runs_cut_at_random_ticks_go_on_as_if_they_had_never_stopped)
{
    for (uint64_t round = 1; round <= 16; round++) {
        uint64_t seed = round;
        char scenario[1024];
        write_random_scenario(scenario, sizeof scenario, &seed);
        covey_options options = options_with(NULL);
        absorber_fixture fixture = {0};
        covey_world *world = open_absorber_world(&fixture, scenario, &options);
        step_to(world, 45);
        uint64_t hash = covey_world_hash(world), cut = draw_below(&seed, 40);
        covey_world_close(world);

        world = open_absorber_world(&fixture, scenario, &options);
        record(world, "t.mcap", 1 + draw_below(&seed, 12));
        step_to(world, cut);
        covey_world_close(world);
        uint64_t from = round % 2 ? COVEY_TRACE_END : draw_below(&seed, (uint32_t)cut + 1);
        MUST_DO(resume(&world, from, NULL, &fixture, &error));
        ck_assert_uint_eq(covey_world_tick(world), round % 2 ? cut : from);
        record(world, "rest.mcap", 0);
        step_to(world, 45);
        ck_assert_uint_eq(covey_world_hash(world), hash);
        covey_world_close(world);

        covey_trace *rest = open_trace("rest.mcap");
        ck_assert_uint_eq(finish_replay(replay_from(rest, COVEY_TRACE_START, &fixture, 1)), hash);
        covey_trace_close(rest);
    }
}
END_TEST

static void record_scenario(const char *scenario)
{
    covey_world *world = open_world(scenario, NULL);
    record(world, "t.mcap", 8);
    step_to(world, 30);
    covey_world_close(world);
}

/* Returns the hash at tick 30 of a branch from tick 10, and checks that the branch's own trace
 * replays. */
static uint64_t branch(const char *const *overrides)
{
    covey_world *world;
    MUST_DO(resume(&world, 10, overrides, NULL, &error));
    record(world, "branch.mcap", 8);
    step_to(world, 30);
    uint64_t hash = covey_world_hash(world);
    covey_world_close(world);
    covey_trace *trace = open_trace("branch.mcap");
    ck_assert_uint_eq(covey_trace_facts_of(trace)->first_tick, 10);
    ck_assert_uint_eq(finish_replay(replay_from(trace, COVEY_TRACE_START, NULL, 1)), hash);
    ck_assert_uint_eq(finish_replay(replay_from(trace, 17, NULL, 1)), hash);
    covey_trace_close(trace);
    return hash;
}

START_TEST(a_branch_is_the_run_with_a_set_event_at_the_next_tick)
{
    record_scenario(FLOCK);
    ck_assert_uint_eq(branch(OVERRIDES("ticks=5000")), hash_after(FLOCK, NULL, 30));
    ck_assert_uint_eq(
        branch(OVERRIDES("groups.a.radius=3", "flock.poll_every=4")),
        hash_after(FLOCK "events: [{at: 11, set: {groups.a.radius: 3, flock.poll_every: 4}}]", NULL,
                   30));
    ck_assert_uint_eq(branch(OVERRIDES("groups.a.goal=[30, 30]")),
                      hash_after(FLOCK "events: [{at: 11, group: a, goal: [30, 30]}]", NULL, 30));
}
END_TEST

START_TEST(a_branch_overrules_an_earlier_event_and_can_add_later_ones)
{
    record_scenario(FLOCK SLOWED "]");
    ck_assert_uint_eq(
        branch(OVERRIDES("groups.a.max_speed=1", "events.1={at: 15, group: a, spawn: 5}")),
        hash_after(FLOCK SLOWED ", {at: 11, set: {groups.a.max_speed: 1}},"
                                " {at: 15, group: a, spawn: 5}]",
                   NULL, 30));
}
END_TEST

START_TEST(a_branch_with_another_seed_draws_other_numbers_from_then_on)
{
    record_scenario(FLOCK "events: [{at: 20, group: a, spawn: 5}]");
    ck_assert_uint_ne(branch(OVERRIDES("seed=2")), branch(OVERRIDES("seed=1")));
    ck_assert_uint_eq(branch(OVERRIDES("seed=1")), branch(NULL));
    record_scenario(FLOCK);
    ck_assert_uint_eq(branch(OVERRIDES("seed=2")), branch(NULL));
}
END_TEST

START_TEST(a_branch_cannot_change_what_is_fixed)
{
    record_scenario(FLOCK);
    covey_world *world;
    covey_error error;
    ck_assert_int_eq(resume(&world, 10, OVERRIDES("groups.a.count=9"), NULL, &error),
                     COVEY_ERROR_INPUT);
    ck_assert_ptr_null(world);
    assert_contains(error.message, "--set groups.a.count=9: ");
    assert_contains(error.message, "cannot change in mid-run");
}
END_TEST

void add_trace_resume_tests(TCase *tests)
{
    tcase_add_test(tests, random_runs_cut_at_random_ticks_go_on_as_if_they_had_never_stopped);
    tcase_add_test(tests, a_branch_is_the_run_with_a_set_event_at_the_next_tick);
    tcase_add_test(tests, a_branch_overrules_an_earlier_event_and_can_add_later_ones);
    tcase_add_test(tests, a_branch_with_another_seed_draws_other_numbers_from_then_on);
    tcase_add_test(tests, a_branch_cannot_change_what_is_fixed);
}
