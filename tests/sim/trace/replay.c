/* Tests that a trace records all that a host did, and that a replay is checked against it. */
#include <time.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/recording_host.h"

#define EMPTY "groups: {a: {count: 0}}\n"
#define TOWN                                                                                       \
    "groups: {a: {count: 12, goal: [22, 14], navigate: path}, b: {count: 8, goal: [1, 1]}}\n"      \
    "events: [{at: 3, block: [10, 0, 1, 12], every: 14}, {at: 9, open: [10, 0, 1, 12], every: "    \
    "14},"                                                                                         \
    " {at: 5, group: b, spawn: 2, every: 7}, {at: 20, set: {groups.a.max_speed: 2}}]\n"
#define MOST_STEPS 200

static const covey_options one_thread = {sizeof one_thread, .threads = 1};

static void direct_boids(covey_world *world, uint64_t *seed)
{
    uint32_t x = draw_below(seed, 24), y = draw_below(seed, 16), act = draw_below(seed, 5);
    covey_boid_options boid = {sizeof boid, x, {x + 0.5, y + 0.5}, {1, 0}, y % 2};
    covey_path_options path = {sizeof path, 5, x, y, 0, 0, 0, 0};
    covey_id id;
    covey_status status = COVEY_OK;
    if (act == 0 && (status = covey_world_add_boid(world, &boid, &id)) == COVEY_OK)
        status = covey_world_set_boid_goal(world, id, (double[]){3, 3});
    else if (act == 1)
        status = covey_world_set_cost(world, (covey_rectangle){x, y, 1, 1}, 1 + x % 9);
    else if (act == 2)
        status = covey_world_request_path(world, &path, &id);
    else if (act == 3)
        status = covey_world_set_number(world, "groups.b.cohesion", x / 100.0);
    ck_assert_msg(status == COVEY_OK, "%s", covey_world_error(world)->message);
}

/* What the host saw after each tick and each rollback. */
typedef struct history {
    uint64_t ticks[MOST_STEPS], hashes[MOST_STEPS], last_hash;
    size_t count, rollbacks;
} history;

static void note(history *history, const covey_world *world)
{
    history->ticks[history->count] = covey_world_tick(world);
    history->hashes[history->count++] = covey_world_hash(world);
}

/* Plays and records a game. The map comes from the host's array, and the recording begins in
 * mid-run. */
static void play_a_game(history *history, uint64_t seed)
{
    uint8_t cells[24 * 16];
    memset(cells, 1, sizeof cells);
    covey_options options = {sizeof options, .threads = 1 + seed % 2, .cells = cells,
                             .map_width = 24, .map_height = 16};
    absorber_fixture fixture = {0};
    covey_world *world = open_absorber_world(&fixture, TOWN, &options);
    step_to(world, draw_below(&seed, 6));
    give_random_input(world, &fixture, &seed);
    record(world, "t.mcap", 8);
    note(history, world);
    void *saved = NULL;
    size_t size = 0;
    for (uint32_t turn = 0; turn < 500 && history->count < 70; turn++) {
        uint32_t choice = draw_below(&seed, 40);
        if (choice < 14) {
            give_random_input(world, &fixture, &seed);
        } else if (choice < 22) {
            direct_boids(world, &seed);
        } else if (choice < 24) {
            covey_release(NULL, saved);
            ck_assert(covey_world_snapshot(world, &saved, &size) == COVEY_OK);
        } else {
            bool rolls_back = choice == 24 && saved;
            ck_assert((rolls_back ? covey_world_restore(world, saved, size)
                                  : covey_world_step(world, 1)) == COVEY_OK);
            history->rollbacks += rolls_back;
            note(history, world);
        }
    }
    send_payload(world, &fixture, 1);
    history->last_hash = covey_world_hash(world);
    covey_release(NULL, saved);
    covey_world_close(world);
}

static void check_seeking(const covey_trace *trace, const history *history, uint64_t tick)
{
    size_t last = history->count - 1;
    while (history->ticks[last] != tick)
        last--;
    absorber_fixture fixture = {0};
    covey_replay_options options = {sizeof options, &one_thread, register_absorbers, &fixture};
    covey_world *world;
    MUST_DO(covey_world_replay(&world, trace, tick, tick, &options, &error));
    ck_assert(covey_world_replay_has_ended(world));
    ck_assert_uint_eq(covey_world_hash(world), history->hashes[last]);
    covey_world_close(world);
    ck_assert_uint_eq(finish_replay(replay_from(trace, tick, &fixture, 1)), history->last_hash);
}

START_TEST(whatever_a_host_does_replays_on_other_threads_and_under_other_ids)
{
    size_t rollbacks = 0;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        history history = {0};
        play_a_game(&history, seed);
        covey_trace *trace = open_trace("t.mcap");
        ck_assert_uint_eq(covey_trace_facts_of(trace)->rollbacks, history.rollbacks);
        rollbacks += history.rollbacks;
        absorber_fixture fixture = {.has_decoy = true};
        covey_world *world = replay_from(trace, COVEY_TRACE_START, &fixture, 3 - seed % 3);
        for (size_t step = 0; step + 1 < history.count; step++) {
            ck_assert_uint_eq(covey_world_tick(world), history.ticks[step]);
            ck_assert_uint_eq(covey_world_hash(world), history.hashes[step]);
            ck_assert(!covey_world_replay_has_ended(world));
            ck_assert_msg(covey_world_step(world, 1) == COVEY_OK, "%s",
                          covey_world_error(world)->message);
        }
        ck_assert(covey_world_replay_has_ended(world));
        ck_assert_uint_eq(finish_replay(world), history.last_hash);
        uint64_t first = history.ticks[0], span = history.ticks[history.count - 1] - first;
        for (uint64_t part = 0; part <= 3; part++)
            check_seeking(trace, &history, first + span * part / 3);
        covey_trace_close(trace);
    }
    ck_assert_uint_gt(rollbacks, 8);
}
END_TEST

static uint64_t record_absorbers(absorber_fixture *fixture, uint64_t ticks, uint64_t snapshot_every)
{
    covey_world *world = open_absorber_world(fixture, EMPTY, &one_thread);
    record(world, "t.mcap", snapshot_every);
    step_to(world, ticks);
    uint64_t hash = covey_world_hash(world);
    MUST_DO(covey_world_end_trace(world, &error));
    covey_world_close(world);
    return hash;
}

START_TEST(a_pool_that_would_now_answer_otherwise_breaks_no_trace)
{
    absorber_fixture biased = {.pool_bias = 1}, plain = {0}, later = {.pool_bias = 1};
    uint64_t other = record_absorbers(&biased, 30, 0), hash = record_absorbers(&plain, 30, 0);
    ck_assert_uint_ne(other, hash);
    covey_trace *trace = open_trace("t.mcap");
    ck_assert_uint_eq(finish_replay(replay_from(trace, COVEY_TRACE_START, &later, 2)), hash);
    ck_assert_uint_eq(later.questions_answered, 0);
    covey_trace_close(trace);
}
END_TEST

START_TEST(answers_that_came_late_in_real_time_come_as_late_again)
{
    absorber_fixture punctual = {0}, slow = {.pool_waits = true}, again = {0};
    covey_options options = {sizeof options, .threads = 4, .realtime = true};
    covey_world *world = open_absorber_world(&slow, EMPTY, &options);
    record(world, "slow.mcap", 7);
    for (uint64_t tick = 1; tick <= 40; tick++) {
        slow.pool_waits = tick % 20 < 15;
        (void)nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
        step_to(world, tick);
    }
    uint64_t hash = covey_world_hash(world);
    slow.pool_waits = false;
    covey_world_close(world);
    ck_assert_uint_ne(hash, record_absorbers(&punctual, 40, 0));
    covey_trace *trace = open_trace("slow.mcap");
    ck_assert(covey_trace_facts_of(trace)->realtime);
    ck_assert_uint_eq(finish_replay(replay_from(trace, COVEY_TRACE_START, &again, 1)), hash);
    ck_assert_uint_eq(finish_replay(replay_from(trace, 15, &again, 2)), hash);
    covey_trace_close(trace);
}
END_TEST

START_TEST(a_replay_stops_at_the_first_tick_that_differs_and_can_be_stepped_on)
{
    absorber_fixture fixture = {0}, changed = {.odd_tick = 17};
    record_absorbers(&fixture, 30, 0);
    covey_trace *trace = open_trace("t.mcap");
    covey_world *world = replay_from(trace, COVEY_TRACE_START, &changed, 1);
    ck_assert_int_eq(covey_world_step(world, 30), COVEY_ERROR_DIFFERENCE);
    assert_contains(covey_world_error(world)->message, "differs at tick 17:");
    ck_assert_uint_eq(covey_world_tick(world), 17);
    ck_assert_int_eq(covey_world_step(world, 30), COVEY_ERROR_DIFFERENCE);
    ck_assert_uint_eq(covey_world_tick(world), 18);
    covey_world_close(world);
    covey_trace_close(trace);
}
END_TEST

START_TEST(a_behaviour_that_is_missing_is_named)
{
    absorber_fixture fixture = {0};
    record_absorbers(&fixture, 3, 0);
    covey_trace *trace = open_trace("t.mcap");
    covey_world *world;
    covey_error error;
    ck_assert_int_eq(covey_world_replay(&world, trace, 0, 3, NULL, &error), COVEY_ERROR_INPUT);
    ck_assert_ptr_null(world);
    assert_contains(error.message, "t.mcap: ");
    assert_contains(error.message, "a behaviour 'tinker'");
    covey_trace_close(trace);
}
END_TEST

/* Records a run that fails at tick 6. If `is_mended`, the host then goes back to tick 5 and on to
 * tick 9. */
static uint64_t record_poisoning(bool is_mended, covey_error *failure)
{
    absorber_fixture fixture = {0};
    covey_world *world = open_absorber_world(&fixture, EMPTY, &one_thread);
    record(world, "t.mcap", 0);
    step_to(world, 5);
    void *saved;
    size_t size;
    ck_assert(covey_world_snapshot(world, &saved, &size) == COVEY_OK);
    uint64_t hash = covey_world_hash(world);
    send_payload(world, &fixture, POISON);
    for (int attempt = 0; attempt < 2; attempt++)
        ck_assert_int_eq(covey_world_step(world, 4), COVEY_ERROR_ACTOR);
    *failure = *covey_world_error(world);
    if (is_mended) {
        ck_assert(covey_world_restore(world, saved, size) == COVEY_OK);
        step_to(world, 9);
        hash = covey_world_hash(world);
    }
    covey_release(NULL, saved);
    covey_world_close(world);
    return hash;
}

START_TEST(a_tick_that_failed_fails_again_in_the_same_words)
{
    covey_error failure;
    uint64_t hash = record_poisoning(false, &failure);
    covey_trace *trace = open_trace("t.mcap");
    const covey_trace_facts *facts = covey_trace_facts_of(trace);
    ck_assert(facts->finished && facts->last_tick == 5 && facts->last_hash == hash);
    ck_assert_str_eq(facts->failure, failure.message);
    absorber_fixture fixture = {0}, immune = {.is_immune = true};
    covey_world *world = replay_from(trace, COVEY_TRACE_END, &fixture, 2);
    ck_assert_uint_eq(covey_world_hash(world), hash);
    ck_assert_int_eq(covey_world_step(world, 100), COVEY_ERROR_ACTOR);
    ck_assert_str_eq(covey_world_error(world)->message, failure.message);
    covey_world_close(world);

    world = replay_from(trace, COVEY_TRACE_START, &immune, 1);
    ck_assert_int_eq(covey_world_step(world, 100), COVEY_ERROR_DIFFERENCE);
    assert_contains(covey_world_error(world)->message, "at tick 6: it went on where");
    covey_world_close(world);
    covey_trace_close(trace);
}
END_TEST

START_TEST(a_failure_that_the_host_rolled_back_is_gone_through)
{
    covey_error failure;
    uint64_t hash = record_poisoning(true, &failure);
    covey_trace *trace = open_trace("t.mcap");
    absorber_fixture fixture = {0};
    ck_assert_ptr_null(covey_trace_facts_of(trace)->failure);
    ck_assert_uint_eq(finish_replay(replay_from(trace, COVEY_TRACE_START, &fixture, 1)), hash);
    covey_trace_close(trace);
}
END_TEST

START_TEST(a_rollback_to_before_the_recording_began_makes_that_the_first_tick)
{
    const char *scenario = "groups: {a: {count: 5}}";
    covey_world *world = open_world(scenario, NULL);
    void *early;
    size_t size;
    step_to(world, 4);
    ck_assert_int_eq(covey_world_snapshot(world, &early, &size), COVEY_OK);
    step_to(world, 20);
    record(world, "t.mcap", 0);
    step_to(world, 22);
    ck_assert_int_eq(covey_world_restore(world, early, size), COVEY_OK);
    step_to(world, 7);
    covey_world_close(world);
    covey_release(NULL, early);

    covey_trace *trace = open_trace("t.mcap");
    const covey_trace_facts *facts = covey_trace_facts_of(trace);
    ck_assert(facts->first_tick == 4 && facts->last_tick == 7);
    uint64_t hashes[4];
    MUST_DO(covey_trace_hashes(trace, 4, 4, hashes, &error));
    for (uint32_t i = 0; i < 4; i++)
        ck_assert_uint_eq(hashes[i], hash_after(scenario, NULL, 4 + i));
    ck_assert_uint_eq(finish_replay(replay_from(trace, COVEY_TRACE_START, NULL, 1)), hashes[3]);
    ck_assert_uint_eq(finish_replay(replay_from(trace, 4, NULL, 1)), hashes[3]);
    covey_trace_close(trace);
}
END_TEST

START_TEST(seeking_runs_only_the_ticks_since_the_nearest_snapshot)
{
    absorber_fixture fixture = {0};
    record_absorbers(&fixture, 437, 100);
    covey_trace *trace = open_trace("t.mcap");
    ck_assert_uint_eq(covey_trace_facts_of(trace)->snapshots, 5);
    static const uint64_t cases[][2] = {
        {0, 0}, {99, 99}, {100, 0}, {251, 51}, {COVEY_TRACE_END, 37}};
    for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
        absorber_fixture again = {0};
        covey_world_close(replay_from(trace, cases[i][0], &again, 1));
        ck_assert_uint_eq(again.ticks_run, cases[i][1]);
    }
    covey_replay_options options = {sizeof options, &one_thread, register_absorbers, &fixture};
    covey_world *world;
    covey_error error;
    ck_assert_int_eq(covey_world_replay(&world, trace, 438, 500, &options, &error),
                     COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "holds ticks 0 to 437");
    ck_assert_int_eq(covey_world_replay(&world, trace, 20, 19, &options, &error),
                     COVEY_ERROR_ARGUMENT);
    covey_trace_close(trace);
}
END_TEST

START_TEST(a_replay_can_itself_be_recorded)
{
    history history = {0};
    play_a_game(&history, 3);
    covey_trace *trace = open_trace("t.mcap");
    absorber_fixture fixture = {0};
    covey_world *world = replay_from(trace, COVEY_TRACE_START, &fixture, 1);
    ck_assert_int_eq(covey_world_record(world, "./t.mcap", NULL, NULL), COVEY_ERROR_ARGUMENT);
    record(world, "copy.mcap", 0);
    finish_replay(world);
    covey_trace_close(trace);
    trace = open_trace("copy.mcap");
    ck_assert_uint_eq(finish_replay(replay_from(trace, COVEY_TRACE_START, &fixture, 1)),
                      history.last_hash);
    covey_trace_close(trace);
}
END_TEST

void add_trace_replay_tests(TCase *tests)
{
    tcase_add_test(tests, whatever_a_host_does_replays_on_other_threads_and_under_other_ids);
    tcase_add_test(tests, a_pool_that_would_now_answer_otherwise_breaks_no_trace);
    tcase_add_test(tests, answers_that_came_late_in_real_time_come_as_late_again);
    tcase_add_test(tests, a_replay_stops_at_the_first_tick_that_differs_and_can_be_stepped_on);
    tcase_add_test(tests, a_behaviour_that_is_missing_is_named);
    tcase_add_test(tests, a_tick_that_failed_fails_again_in_the_same_words);
    tcase_add_test(tests, a_failure_that_the_host_rolled_back_is_gone_through);
    tcase_add_test(tests, a_rollback_to_before_the_recording_began_makes_that_the_first_tick);
    tcase_add_test(tests, seeking_runs_only_the_ticks_since_the_nearest_snapshot);
    tcase_add_test(tests, a_replay_can_itself_be_recorded);
}
