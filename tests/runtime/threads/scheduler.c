/* Tests the choice of which tasks to share among threads, on simulated machines, and the accounting
 * of serial and parallel time. */
#include "runtime/threads/scheduler.h"

#include <covey/stats.h>

#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

/* A tick has one large task and six small ones. On one thread, each takes exactly its estimated
 * cost. */
enum {
    LARGE = 40000,
    SMALL = 4000,
    SMALL_TASKS = 6,
    ALONE = LARGE + SMALL_TASKS * SMALL,
    TICKS = 40000
};

/* Returns the mean time of a tick, if a shared task takes half as long plus `hand_over`. */
static double run_ticks(covey_scheduler *scheduler, uint64_t hand_over)
{
    uint64_t total = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        uint64_t taken = 0;
        for (int task = 0; task <= SMALL_TASKS; task++) {
            uint64_t cost = task ? SMALL : LARGE;
            covey_scheduler_note_task(scheduler, cost);
            taken += cost >= covey_scheduler_threshold(scheduler) ? cost / 2 + hand_over : cost;
        }
        covey_scheduler_note_tick(scheduler, taken);
        total += taken;
    }
    return (double)total / TICKS;
}

static const struct {
    uint64_t hand_over;
    double best;
} machines[] = {{500, ALONE / 2.0 + 7 * 500},                    /* all are worth sharing */
                {5000, LARGE / 2.0 + 5000 + SMALL_TASKS *SMALL}, /* only the large task is */
                {30000, ALONE}};                                 /* none is */

START_TEST(the_scheduler_comes_within_a_few_per_cent_of_the_best_threshold)
{
    covey_scheduler scheduler;
    covey_scheduler_init(&scheduler, 2);
    ck_assert_double_le(run_ticks(&scheduler, machines[_i].hand_over), 1.03 * machines[_i].best);
}
END_TEST

START_TEST(the_scheduler_follows_a_machine_that_changes)
{
    covey_scheduler scheduler;
    covey_scheduler_init(&scheduler, 2);
    const size_t turns[] = {0, 2, 1, 0, 1, 2};
    for (size_t i = 0; i < COVEY_COUNT(turns); i++) {
        run_ticks(&scheduler, machines[turns[i]].hand_over);
        ck_assert_double_le(run_ticks(&scheduler, machines[turns[i]].hand_over),
                            1.03 * machines[turns[i]].best);
    }
}
END_TEST

START_TEST(the_threshold_never_moves_in_a_world_of_large_tasks)
{
    covey_scheduler scheduler;
    covey_scheduler_init(&scheduler, 16);
    uint64_t threshold = covey_scheduler_threshold(&scheduler);
    for (int tick = 0; tick < 1000; tick++) {
        covey_scheduler_note_task(&scheduler, 1000000);
        covey_scheduler_note_task(&scheduler, SMALL);
        covey_scheduler_note_tick(&scheduler, 2000000);
        ck_assert_uint_eq(covey_scheduler_threshold(&scheduler), threshold);
    }
}
END_TEST

START_TEST(the_time_in_ticks_is_divided_into_serial_and_parallel)
{
    script_fixture fixture;
    uint32_t threads = thread_counts[_i];
    script_fixture_init(&fixture, new_runtime(threads), 2000, NULL);
    host_send_word(&fixture, fixture.kind, 1);
    step(&fixture, 1);
    host_send_word(&fixture, scripted_id(&fixture, 0), 1); /* this runs on one thread alone */
    step(&fixture, 1);
    covey_teamwork teamwork;
    covey_stats_of_threads(fixture.runtime, &teamwork);
    ck_assert_uint_eq(teamwork.shared_tasks, threads > 1);
    ck_assert_double_gt(teamwork.serial_seconds, 0);
    ck_assert_int_eq(teamwork.serial_seconds<teamwork.seconds, threads> 1);
    ck_assert_int_eq(teamwork.parallel_seconds > 0, threads > 1);
    ck_assert_double_eq_tol(teamwork.serial_share *
                                (teamwork.serial_seconds + teamwork.parallel_seconds),
                            teamwork.serial_seconds, 1e-12);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_threads_scheduler_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_scheduler_comes_within_a_few_per_cent_of_the_best_threshold, 0,
                        COVEY_COUNT(machines));
    tcase_add_test(tests, the_scheduler_follows_a_machine_that_changes);
    tcase_add_test(tests, the_threshold_never_moves_in_a_world_of_large_tasks);
    tcase_add_loop_test(tests, the_time_in_ticks_is_divided_into_serial_and_parallel, 0,
                        COVEY_COUNT(thread_counts));
}
