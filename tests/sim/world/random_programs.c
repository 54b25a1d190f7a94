/* Tests that seeded random programs of a host's actors run alike on any threads, from a snapshot
 * and from a trace. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/random_host_actors.h"
#include "tests/sim/support/world_fixture.h"

#define SEEDS 4
#define TICKS 24

typedef struct run_record {
    covey_world *world;
    uint64_t hashes[TICKS + 1];
    uint64_t log_digest; /* a digest of every line of the log, in order */
    uint32_t causes;     /* a bit for each cause that has led to a restart */
} run_record;

static void digest_line(void *user, covey_log_level level, const char *line)
{
    run_record *run = user;
    for (run->log_digest += level; *line; line++)
        run->log_digest = run->log_digest * 131 + (unsigned char)*line;
}

static void begin(run_record *run, int seed, uint32_t threads)
{
    static const char scenario[] =
        RANDOM_ACTOR_ROLES(600) "links: [{from: mortal, to: phoenix, jitter: 2, loss: 0.2}]";
    char override[32];
    (void)snprintf(override, sizeof override, "seed=%d", seed);
    covey_options options = random_actor_options(threads);
    options.overrides = OVERRIDES(override);
    options.override_count = 1;
    options.log = (covey_log){digest_line, run};
    *run = (run_record){0};
    covey_error error;
    ck_assert_msg(covey_world_open_text(&run->world, scenario, strlen(scenario), NULL, &options,
                                        &error) == COVEY_OK,
                  "%s", error.message);
}

/* Runs on to tick `until`. The host takes part by crashing and monitoring actors that are still
 * alive. */
static void go_on(run_record *run, uint64_t until)
{
    covey_runtime *runtime = covey_world_runtime(run->world);
    covey_id kind = covey_world_role(run->world, "phoenix")->kind;
    for (uint32_t tick = (uint32_t)covey_world_tick(run->world) + 1; tick <= until; tick++) {
        covey_id victim = covey_actor_id(kind, tick * 23);
        if (covey_runtime_state(runtime, victim))
            MUST(runtime,
                 (tick % 2 ? covey_runtime_crash : covey_runtime_monitor)(runtime, victim));
        ck_assert_msg(covey_world_step(run->world, 1) == COVEY_OK, "%s",
                      covey_world_error(run->world)->message);
        run->hashes[tick] = covey_world_hash(run->world);
        size_t count;
        const covey_letter *letters = covey_runtime_inbox(runtime, &count);
        for (size_t i = 0; i < count; i++)
            if (letters[i].type == &covey_restarted_type)
                run->causes |= 1U << ((const covey_down *)letters[i].data)->cause;
    }
}

START_TEST(a_random_program_gives_one_hash_and_one_log_at_any_thread_count)
{
    run_record first, other;
    begin(&first, _i, 1);
    go_on(&first, TICKS);
    for (covey_cause cause = COVEY_CAUSE_FAILURE; cause <= COVEY_CAUSE_LIMIT; cause++)
        ck_assert_msg(first.causes >> cause & 1, "no restart had cause %d", cause);
    for (size_t i = 1; i < COVEY_COUNT(thread_counts); i++) {
        begin(&other, _i, thread_counts[i]);
        go_on(&other, TICKS);
        ck_assert(memcmp(first.hashes, other.hashes, sizeof first.hashes) == 0);
        ck_assert_uint_eq(first.log_digest, other.log_digest);
        covey_world_close(other.world);
    }
    covey_world_close(first.world);
}
END_TEST

START_TEST(a_random_program_goes_on_from_a_snapshot_on_other_threads)
{
    run_record first, other;
    begin(&first, _i, 2);
    begin(&other, _i, 3);
    go_on(&first, 5 + 4 * (uint64_t)_i);
    void *bytes;
    size_t size;
    ck_assert_int_eq(covey_world_snapshot(first.world, &bytes, &size), COVEY_OK);
    ck_assert_int_eq(covey_world_restore(other.world, bytes, size), COVEY_OK);
    go_on(&first, TICKS);
    go_on(&other, TICKS);
    ck_assert_uint_eq(first.hashes[TICKS], other.hashes[TICKS]);
    ck_assert_uint_eq(covey_runtime_restarts(covey_world_runtime(first.world), COVEY_NOBODY),
                      covey_runtime_restarts(covey_world_runtime(other.world), COVEY_NOBODY));
    free(bytes);
    covey_world_close(first.world);
    covey_world_close(other.world);
}
END_TEST

START_TEST(a_random_program_replays_from_its_trace_from_any_tick)
{
    run_record first;
    covey_error error;
    begin(&first, _i, 2);
    covey_record_options recording = {sizeof recording, .snapshot_every = 7};
    ck_assert_int_eq(covey_world_record(first.world, "random.mcap", &recording, &error), COVEY_OK);
    go_on(&first, TICKS);
    ck_assert_int_eq(covey_world_end_trace(first.world, &error), COVEY_OK);
    covey_world_close(first.world);

    covey_trace *trace;
    covey_world *again;
    covey_options options = random_actor_options(_i % 2 ? 3 : 1);
    covey_replay_options replaying = {sizeof replaying, .world = &options};
    ck_assert_int_eq(covey_trace_open(&trace, "random.mcap", NULL, &error), COVEY_OK);
    ck_assert_msg(covey_world_replay(&again, trace, 5 * (uint64_t)_i, COVEY_TRACE_END, &replaying,
                                     &error) == COVEY_OK,
                  "%s", error.message);
    for (uint64_t tick = 5 * (uint64_t)_i + 1; tick <= TICKS; tick++) {
        ck_assert_msg(covey_world_step(again, 1) == COVEY_OK, "%s",
                      covey_world_error(again)->message);
        ck_assert_uint_eq(covey_world_hash(again), first.hashes[tick]);
    }
    covey_world_close(again);
    covey_trace_close(trace);
}
END_TEST

void add_world_random_programs_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_random_program_gives_one_hash_and_one_log_at_any_thread_count, 0,
                        SEEDS);
    tcase_add_loop_test(tests, a_random_program_goes_on_from_a_snapshot_on_other_threads, 0, SEEDS);
    tcase_add_loop_test(tests, a_random_program_replays_from_its_trace_from_any_tick, 0, SEEDS);
}
