/* Tests monitors and links. */
#include "runtime/supervision/relation_set.h"
#include "tests/runtime/suites.h"
#include "tests/runtime/support/failing_actors.h"

#include <stdlib.h>

static void expect_one_notice(const failing_actors *all, covey_id receiver, covey_id about,
                              covey_cause cause)
{
    const failing_actor *self = state_of(all, receiver);
    ck_assert_uint_eq(self->downs + self->exits, 1);
    ck_assert_uint_eq(self->about, about);
    ck_assert_uint_eq(self->cause, cause);
}

START_TEST(a_monitored_actor_dies_alone_and_its_monitor_hears_after_its_last_mail)
{
    failing_actors all;
    failing_actors_init(&all, thread_counts[_i]);
    covey_id watcher = plain_id(&all, 700), victim = plain_id(&all, 3);
    instruct(&all, watcher, MONITOR, victim);
    instruct_and_step(&all, watcher, MONITOR, victim);
    instruct(&all, victim, SEND_COUNT, watcher);
    instruct(&all, victim, FAIL, 0);
    instruct_and_step(&all, victim, SEND_COUNT, watcher);

    ck_assert_ptr_null(state_of(&all, victim));
    expect_one_notice(&all, watcher, victim, COVEY_CAUSE_FAILURE);
    ck_assert_uint_eq(state_of(&all, watcher)->value_then, 1);
    ck_assert_uint_eq(state_of(&all, watcher)->value, 1);
    ck_assert_uint_eq(covey_runtime_population(all.runtime, all.plain_kind), 999);
    ck_assert_str_eq(all.log, "1 at tick 3, hand/3 failed: broke at 0; it is not restarted\n"
                              "0 at tick 3, 'instruction' from host to hand/3 was dropped: the "
                              "receiver was not alive; more like it are only counted\n");
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_monitor_hears_of_a_stop_and_of_an_actor_that_is_already_gone)
{
    failing_actors all;
    failing_actors_init(&all, 2);
    instruct(&all, plain_id(&all, 1), MONITOR, plain_id(&all, 300));
    instruct_and_step(&all, plain_id(&all, 300), STOP, 0);
    instruct_and_step(&all, plain_id(&all, 2), MONITOR, plain_id(&all, 300));
    expect_one_notice(&all, plain_id(&all, 1), plain_id(&all, 300), COVEY_CAUSE_STOP);
    expect_one_notice(&all, plain_id(&all, 2), plain_id(&all, 300), COVEY_CAUSE_ABSENT);
    ck_assert_str_eq(all.log, "");
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_parent_that_monitors_at_once_hears_of_a_child_that_fails_as_it_starts)
{
    failing_actors all;
    failing_actors_init(&all, thread_counts[_i]);
    instruct_and_step(&all, trapping_id(&all, 5), SPAWN_FAILING, 0);
    expect_one_notice(&all, trapping_id(&all, 5), plain_id(&all, 1000), COVEY_CAUSE_FAILURE);
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_failure_ends_the_step_again_once_nobody_is_watching)
{
    static const verb links[][2] = {
        {MONITOR, DEMONITOR}, {LINK, UNLINK}, {MONITOR, STOP}, {LINK, STOP}};
    failing_actors all;
    failing_actors_init(&all, 2);
    instruct_and_step(&all, plain_id(&all, 1), links[_i][0], plain_id(&all, 600));
    instruct_and_step(&all, plain_id(&all, 1), links[_i][1], plain_id(&all, 600));
    instruct(&all, plain_id(&all, 600), FAIL, 0);
    fail_tick(&all, "at tick 4, hand/600 failed: broke at 0");
    ck_assert_ptr_nonnull(state_of(&all, plain_id(&all, 600)));
    ck_assert_str_eq(all.log, "2 at tick 4, hand/600 failed: broke at 0\n");
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_failure_runs_along_links_until_one_handles_the_exit)
{
    failing_actors all;
    failing_actors_init(&all, thread_counts[_i]);
    for (uint32_t i = 0; i < 600; i++)
        instruct(&all, plain_id(&all, i), LINK, plain_id(&all, i + 1));
    instruct(&all, trapping_id(&all, 0), LINK, plain_id(&all, 0));
    instruct_and_step(&all, trapping_id(&all, 0), LINK, plain_id(&all, 900));
    instruct_and_step(&all, plain_id(&all, 400), FAIL, 0);
    ck_assert_uint_eq(covey_runtime_population(all.runtime, all.plain_kind), 1000 - 601);
    ck_assert_ptr_nonnull(state_of(&all, plain_id(&all, 900)));
    expect_one_notice(&all, trapping_id(&all, 0), plain_id(&all, 0), COVEY_CAUSE_LINK);
    ck_assert_uint_eq(state_of(&all, trapping_id(&all, 0))->by, plain_id(&all, 1));
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_stop_harms_no_link_but_linking_to_the_dead_is_a_failure)
{
    failing_actors all;
    failing_actors_init(&all, 3);
    covey_id leaver = plain_id(&all, 500);
    instruct(&all, plain_id(&all, 1), LINK, leaver);
    instruct_and_step(&all, leaver, LINK, trapping_id(&all, 1));
    instruct_and_step(&all, leaver, STOP, 0);
    ck_assert_uint_eq(state_of(&all, plain_id(&all, 1))->exits, 0);
    expect_one_notice(&all, trapping_id(&all, 1), leaver, COVEY_CAUSE_STOP);

    instruct(&all, plain_id(&all, 2), LINK, leaver);
    instruct_and_step(&all, trapping_id(&all, 2), LINK, leaver);
    ck_assert_ptr_null(state_of(&all, plain_id(&all, 2)));
    expect_one_notice(&all, trapping_id(&all, 2), leaver, COVEY_CAUSE_ABSENT);
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(the_host_monitors_through_its_inbox_and_cannot_name_the_dead)
{
    failing_actors all;
    failing_actors_init(&all, thread_counts[_i]);
    covey_id victim = plain_id(&all, 800);
    MUST(all.runtime, covey_runtime_monitor(all.runtime, victim));
    instruct_and_step(&all, victim, FAIL, 0);
    size_t count;
    const covey_letter *letter = covey_runtime_inbox(all.runtime, &count);
    ck_assert(count == 1 && letter->from == victim && letter->type == &covey_down_type);
    ck_assert_str_eq(((const covey_down *)letter->data)->reason, "broke at 0");

    ck_assert_int_eq(covey_runtime_monitor(all.runtime, victim), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_runtime_monitor(all.runtime, all.plain_kind), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_runtime_crash(all.runtime, victim), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(all.runtime)->message, "cannot crash hand/800");

    MUST(all.runtime, covey_runtime_monitor(all.runtime, victim + 1));
    MUST(all.runtime, covey_runtime_demonitor(all.runtime, victim + 1));
    MUST(all.runtime, covey_runtime_crash(all.runtime, victim + 1));
    fail_tick(&all, "at tick 3, hand/801 was crashed by the host, and it has no supervisor");
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(monitoring_a_group_is_misuse)
{
    failing_actors all;
    failing_actors_init(&all, 1);
    instruct(&all, plain_id(&all, 1), MONITOR, all.trapping_kind);
    ck_assert_int_eq(covey_runtime_step(all.runtime, 1), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(all.runtime)->message, "hand/1 was refused: a monitor");
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(links_and_monitors_are_hashed_and_survive_a_snapshot_on_other_threads)
{
    failing_actors all, plain;
    failing_actors_init(&all, 1);
    failing_actors_init(&plain, 3);
    instruct(&all, plain_id(&all, 1), MONITOR, plain_id(&all, 300));
    instruct_and_step(&all, plain_id(&all, 300), LINK, plain_id(&all, 600));
    pass_tick(&plain);
    ck_assert_uint_ne(covey_runtime_hash(all.runtime), covey_runtime_hash(plain.runtime));

    void *bytes;
    size_t size;
    MUST(all.runtime, covey_runtime_snapshot(all.runtime, &bytes, &size));
    MUST(plain.runtime, covey_runtime_restore(plain.runtime, bytes, size));
    ck_assert_uint_eq(covey_runtime_hash(all.runtime), covey_runtime_hash(plain.runtime));
    instruct_and_step(&plain, plain_id(&plain, 600), FAIL, 0);
    expect_one_notice(&plain, plain_id(&plain, 1), plain_id(&plain, 300), COVEY_CAUSE_LINK);
    free(bytes);
    covey_runtime_destroy(all.runtime);
    covey_runtime_destroy(plain.runtime);
}
END_TEST

START_TEST(the_relation_set_agrees_with_a_plain_table)
{
    enum {
        OWNERS = 5,
        OTHERS = 60
    };
    uint64_t counts[OWNERS][OTHERS] = {0}, seed = 3;
    covey_relation_set links = {0};
    bool agrees = true;
    for (int turn = 0; turn < 20000; turn++) {
        covey_actor_relation tie = {.owner = draw_below(&seed, OWNERS), .count = 1};
        tie.other = draw_below(&seed, OTHERS);
        uint64_t *row = counts[tie.owner];
        row[tie.other] = draw_below(&seed, 2) ? row[tie.other] + 1 : 0;
        if (row[tie.other])
            covey_relation_set_add(&links, NULL, tie);
        else
            covey_relation_set_remove(&links, tie);
        const covey_actor_relation *next =
            covey_relation_set_seek(&links, (covey_actor_relation){.owner = tie.owner});
        for (uint32_t other = 0; agrees && other < OTHERS; other++)
            if (row[other] && (agrees = next && next->other == other && next->count == row[other]))
                next = covey_relation_set_after(&links, *next);
        agrees &= !next;
    }
    ck_assert(agrees);
    ck_assert_uint_le(links.used, (size_t)OWNERS * OTHERS);
    covey_relation_set_clear(&links, NULL);
}
END_TEST

void add_supervision_monitors_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, a_monitored_actor_dies_alone_and_its_monitor_hears_after_its_last_mail, 0, 3);
    tcase_add_test(tests, a_monitor_hears_of_a_stop_and_of_an_actor_that_is_already_gone);
    tcase_add_loop_test(
        tests, a_parent_that_monitors_at_once_hears_of_a_child_that_fails_as_it_starts, 0, 2);
    tcase_add_loop_test(tests, a_failure_ends_the_step_again_once_nobody_is_watching, 0, 4);
    tcase_add_loop_test(tests, a_failure_runs_along_links_until_one_handles_the_exit, 0, 3);
    tcase_add_test(tests, a_stop_harms_no_link_but_linking_to_the_dead_is_a_failure);
    tcase_add_loop_test(tests, the_host_monitors_through_its_inbox_and_cannot_name_the_dead, 0, 3);
    tcase_add_test(tests, monitoring_a_group_is_misuse);
    tcase_add_test(tests, links_and_monitors_are_hashed_and_survive_a_snapshot_on_other_threads);
    tcase_add_test(tests, the_relation_set_agrees_with_a_plain_table);
}
