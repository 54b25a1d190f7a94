/* The choice of what to share, on machines that are only imagined, and the account of the time. */
#include "runtime/threads/scheduler.h"

#include <covey/stats.h>

#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

/* A tick has one large task and six small ones. Each takes its estimate on one thread. */
enum {
    LARGE = 40000,
    SMALL = 4000,
    SMALL_TASKS = 6,
    ALONE = LARGE + SMALL_TASKS * SMALL,
    TICKS = 40000
};

/* The mean time of a tick, where a shared task takes half as long and a `hand_over` more. */
static double run_ticks(covey_scheduler *governor, uint64_t hand_over)
{
    uint64_t total = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        uint64_t taken = 0;
        for (int task = 0; task <= SMALL_TASKS; task++) {
            uint64_t cost = task ? SMALL : LARGE;
            covey_scheduler_note_task(governor, cost);
            taken += cost >= covey_scheduler_threshold(governor) ? cost / 2 + hand_over : cost;
        }
        covey_scheduler_note_tick(governor, taken);
        total += taken;
    }
    return (double)total / TICKS;
}

static const struct {
    uint64_t hand_over;
    double best;
} machines[] = {{500, ALONE / 2.0 + 7 * 500},                    /* everything pays */
                {5000, LARGE / 2.0 + 5000 + SMALL_TASKS *SMALL}, /* only the large task does */
                {30000, ALONE}};                                 /* nothing does */

START_TEST(the_governor_comes_within_a_few_per_cent_of_the_best_threshold)
{
    covey_scheduler governor;
    covey_scheduler_init(&governor, 2);
    ck_assert_double_le(run_ticks(&governor, machines[_i].hand_over), 1.03 * machines[_i].best);
}
END_TEST

START_TEST(the_governor_follows_a_machine_that_changes)
{
    covey_scheduler governor;
    covey_scheduler_init(&governor, 2);
    const size_t turns[] = {0, 2, 1, 0, 1, 2};
    for (size_t i = 0; i < COVEY_COUNT(turns); i++) {
        run_ticks(&governor, machines[turns[i]].hand_over);
        ck_assert_double_le(run_ticks(&governor, machines[turns[i]].hand_over),
                            1.03 * machines[turns[i]].best);
    }
}
END_TEST

START_TEST(a_world_of_large_tasks_is_never_put_on_trial)
{
    covey_scheduler governor;
    covey_scheduler_init(&governor, 16);
    uint64_t threshold = covey_scheduler_threshold(&governor);
    for (int tick = 0; tick < 1000; tick++) {
        covey_scheduler_note_task(&governor, 1000000);
        covey_scheduler_note_task(&governor, SMALL);
        covey_scheduler_note_tick(&governor, 2000000);
        ck_assert_uint_eq(covey_scheduler_threshold(&governor), threshold);
    }
}
END_TEST

START_TEST(the_time_in_ticks_is_divided_into_serial_and_parallel)
{
    show play;
    uint32_t threads = thread_counts[_i];
    open_show(&play, new_runtime(threads), 2000, NULL);
    cue(&play, play.kind, 1);
    step(&play, 1);
    cue(&play, puppet_id(&play, 0), 1); /* which is for one thread alone */
    step(&play, 1);
    covey_teamwork teamwork;
    covey_stats_of_threads(play.runtime, &teamwork);
    ck_assert_uint_eq(teamwork.shared_tasks, threads > 1);
    ck_assert_double_gt(teamwork.serial_seconds, 0);
    ck_assert_int_eq(teamwork.serial_seconds<teamwork.seconds, threads> 1);
    ck_assert_int_eq(teamwork.parallel_seconds > 0, threads > 1);
    ck_assert_double_eq_tol(teamwork.serial_share *
                                (teamwork.serial_seconds + teamwork.parallel_seconds),
                            teamwork.serial_seconds, 1e-12);
    covey_runtime_destroy(play.runtime);
}
END_TEST

void add_governor_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_governor_comes_within_a_few_per_cent_of_the_best_threshold, 0,
                        COVEY_COUNT(machines));
    tcase_add_test(tests, the_governor_follows_a_machine_that_changes);
    tcase_add_test(tests, a_world_of_large_tasks_is_never_put_on_trial);
    tcase_add_loop_test(tests, the_time_in_ticks_is_divided_into_serial_and_parallel, 0,
                        COVEY_COUNT(thread_counts));
}
