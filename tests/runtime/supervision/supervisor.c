/* Tests what supervisors restart, and when they give up. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/failing_actors.h"

#include <stdlib.h>

/* Two supervisors. Where a test builds a tree, "crew" is beneath "board". */
#define INNER(...) ((covey_supervisor){.name = "crew", __VA_ARGS__})
#define OUTER(...) ((covey_supervisor){.name = "board", __VA_ARGS__})

static uint64_t restarts(const failing_actors *all)
{
    return covey_runtime_restarts(all->runtime, COVEY_NOBODY);
}

static uint64_t annex_of(const failing_actors *all, covey_id id)
{
    return *(const uint64_t *)covey_runtime_annex(all->runtime, id);
}

START_TEST(one_for_one_restarts_only_the_actor_that_failed_from_its_declared_state)
{
    failing_actors all;
    failing_actors_init(&all, thread_counts[_i]);
    ADD_SUPERVISOR(&all, INNER(), {all.plain_kind, .state = &(failing_actor){.value = 40}});
    covey_id victim = plain_id(&all, 600), watcher = trapping_id(&all, 0);
    instruct(&all, watcher, MONITOR, victim);
    instruct_and_step(&all, all.plain_kind, COUNT, 0);
    instruct(&all, plain_id(&all, 0), SEND_COUNT, victim);
    instruct_and_step(&all, victim, FAIL, 0);

    /* The restarted actor got "started" before the mail that was already on its way. */
    const failing_actor *self = state_of(&all, victim);
    ck_assert(self->starts == 1 && self->starter == COVEY_RESTART);
    ck_assert(self->value_then == 40 && self->value == 41 && annex_of(&all, victim) == 1);
    ck_assert(state_of(&all, victim + 1)->value == 1 && annex_of(&all, victim + 1) == 1);
    ck_assert_str_eq(all.log, "1 at tick 3, hand/600 failed: broke at 1; crew restarted it\n");
    size_t count;
    const covey_letter *letter = covey_runtime_inbox(all.runtime, &count);
    ck_assert(count == 1 && letter->from == victim && letter->type == &covey_restarted_type);

    instruct_and_step(&all, plain_id(&all, 1), CRASH, victim);
    self = state_of(&all, watcher);
    ck_assert(self->downs == 2 && self->restarted && self->cause == COVEY_CAUSE_CRASH);
    ck_assert_uint_eq(self->by, plain_id(&all, 1));
    ck_assert_uint_eq(covey_runtime_restarts(all.runtime, all.plain_kind), 2);
    ck_assert_uint_eq(covey_runtime_restarts(all.runtime, all.trapping_kind), 0);
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_supervisor_changes_no_hash_while_nothing_fails)
{
    failing_actors all, plain;
    failing_actors_init(&all, 2);
    failing_actors_init(&plain, 2);
    ADD_SUPERVISOR(&all, INNER(), {.id = all.plain_kind}, {.id = trapping_id(&all, 3)});
    instruct_and_step(&all, plain_id(&all, 1), STOP, 0);
    instruct_and_step(&plain, plain_id(&plain, 1), STOP, 0);
    ck_assert_uint_eq(covey_runtime_hash(all.runtime), covey_runtime_hash(plain.runtime));
    covey_runtime_destroy(all.runtime);
    covey_runtime_destroy(plain.runtime);
}
END_TEST

/* Two children fail at once, which counts as one restart against the limit. */
START_TEST(one_for_all_and_rest_for_one_take_the_other_children_along)
{
    failing_actors all;
    failing_actors_init(&all, 3);
    bool is_all = _i == 0;
    covey_id inner = ADD_SUPERVISOR(
        &all, INNER(.strategy = is_all ? COVEY_ONE_FOR_ALL : COVEY_REST_FOR_ONE, .max_restarts = 1),
        {.id = trapping_id(&all, 9)}, {.id = trapping_id(&all, 300)},
        {trapping_id(&all, 2), .restart = COVEY_TEMPORARY}, {.id = trapping_id(&all, 301)},
        {.id = all.plain_kind});
    ADD_SUPERVISOR(&all, OUTER(), {.id = plain_id(&all, 7)});
    instruct(&all, trapping_id(&all, 0), MONITOR, plain_id(&all, 999));
    instruct(&all, all.plain_kind, COUNT, 0);
    instruct_and_step(&all, all.trapping_kind, COUNT, 0);
    instruct(&all, trapping_id(&all, 300), FAIL, 0);
    instruct_and_step(&all, trapping_id(&all, 301), FAIL, 0);

    ck_assert_uint_eq(state_of(&all, trapping_id(&all, 9))->value, !is_all);
    ck_assert_ptr_null(state_of(&all, trapping_id(&all, 2)));
    ck_assert(state_of(&all, plain_id(&all, 8))->value == 0 &&
              state_of(&all, plain_id(&all, 7))->value == 1);
    ck_assert_uint_eq(restarts(&all), 999 + 2 + is_all);
    const failing_actor *watcher = state_of(&all, trapping_id(&all, 0));
    ck_assert(watcher->downs == 1 && watcher->cause == COVEY_CAUSE_SHUTDOWN &&
              watcher->by == inner);
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(each_sort_of_child_meets_a_stop_a_failure_and_a_crash_in_its_own_way)
{
    static const char *const outcomes[] = {/* Dead, Restarted, or Ends the step */
                                           [COVEY_TRANSIENT] = "DRR",
                                           [COVEY_PERMANENT] = "RRR",
                                           [COVEY_TEMPORARY] = "DDD",
                                           [COVEY_STRICT] = "DER",
                                           [COVEY_FALLBACK] = "DER"};
    failing_actors all;
    failing_actors_init(&all, 1);
    covey_id child = plain_id(&all, 0);
    ADD_SUPERVISOR(&all, INNER(), {child, .restart = (covey_restart)(_i / 3)});
    instruct(&all, child, (verb[]){STOP, FAIL, CRASH}[_i % 3], child);
    covey_status status = covey_runtime_step(all.runtime, 1);
    ck_assert_int_eq(status != COVEY_OK      ? 'E'
                     : state_of(&all, child) ? 'R'
                                             : 'D',
                     outcomes[_i / 3][_i % 3]);
    ck_assert_uint_eq(restarts(&all), outcomes[_i / 3][_i % 3] == 'R');
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_monitor_contains_the_failure_of_a_fallback_child_but_not_of_a_strict_one)
{
    failing_actors all;
    failing_actors_init(&all, 2);
    ADD_SUPERVISOR(&all, INNER(), {all.plain_kind, .restart = COVEY_FALLBACK},
                   {all.trapping_kind, .restart = COVEY_STRICT});
    MUST(all.runtime, covey_runtime_monitor(all.runtime, plain_id(&all, 1)));
    MUST(all.runtime, covey_runtime_monitor(all.runtime, trapping_id(&all, 1)));
    instruct_and_step(&all, plain_id(&all, 1), FAIL, 0);
    ck_assert_ptr_null(state_of(&all, plain_id(&all, 1)));

    covey_id outer = ADD_SUPERVISOR(&all, OUTER(), {.id = all.plain_kind});
    ck_assert_uint_eq(covey_runtime_supervisor_of(all.runtime, plain_id(&all, 2)), outer);
    instruct_and_step(&all, plain_id(&all, 2), FAIL, 0);
    ck_assert_uint_eq(restarts(&all), 1);
    instruct(&all, trapping_id(&all, 1), FAIL, 0);
    fail_tick(&all, "at tick 4, warden/1 failed: broke at 0");
    covey_runtime_destroy(all.runtime);
}
END_TEST

static void keep_value(void *state, const void *failed_state, covey_id actor, const void *settings)
{
    (void)settings;
    ((failing_actor *)state)->value =
        ((const failing_actor *)failed_state)->value + covey_number_of(actor);
}

START_TEST(a_child_may_salvage_from_its_state_and_a_stop_outweighs_a_crash)
{
    failing_actors all;
    failing_actors_init(&all, 2);
    ADD_SUPERVISOR(&all, INNER(), {all.plain_kind, .salvage = keep_value, .keeps_annex = true});
    MUST(all.runtime, covey_runtime_crash(all.runtime, plain_id(&all, 300)));
    MUST(all.runtime, covey_runtime_crash(all.runtime, plain_id(&all, 301)));
    instruct(&all, plain_id(&all, 300), COUNT, 0);
    instruct_and_step(&all, plain_id(&all, 301), STOP, 0);
    ck_assert_uint_eq(state_of(&all, plain_id(&all, 300))->value, 301);
    ck_assert_uint_eq(annex_of(&all, plain_id(&all, 300)), 1);
    ck_assert_ptr_null(state_of(&all, plain_id(&all, 301)));
    covey_runtime_destroy(all.runtime);
}
END_TEST

/* The restarts at ticks 2 and 4 are both within 5 ticks of tick 6, but the first is not within 5 of
 * tick 7. */
START_TEST(the_limit_counts_the_restarts_of_the_last_period_even_across_a_snapshot)
{
    failing_actors all, later;
    failing_actors_init(&all, 1);
    failing_actors_init(&later, 3);
    ADD_SUPERVISOR(&all, INNER(.max_restarts = 2, .period = 5), {.id = all.plain_kind});
    ADD_SUPERVISOR(&later, INNER(.max_restarts = 2, .period = 5), {.id = later.plain_kind});
    for (uint32_t i = 0; i < 2; i++) {
        instruct_and_step(&all, plain_id(&all, i), FAIL, 0);
        pass_tick(&all);
    }
    void *bytes;
    size_t size;
    MUST(all.runtime, covey_runtime_snapshot(all.runtime, &bytes, &size));
    MUST(later.runtime, covey_runtime_restore(later.runtime, bytes, size));
    ck_assert_uint_eq(restarts(&later), 2);
    instruct(&later, plain_id(&later, 5), FAIL, 0);
    fail_tick(&later, "at tick 6, hand/5 failed: broke at 0; so crew gave up, at its limit of 2 "
                      "restarts in 5 ticks, and it has no supervisor");
    pass_tick(&all);
    instruct_and_step(&all, plain_id(&all, 5), FAIL, 0);
    ck_assert_uint_eq(restarts(&all), 3);
    free(bytes);
    covey_runtime_destroy(all.runtime);
    covey_runtime_destroy(later.runtime);
}
END_TEST

START_TEST(a_supervisor_that_gives_up_is_restarted_with_all_its_children_until_the_top_gives_up)
{
    failing_actors all;
    failing_actors_init(&all, thread_counts[_i]);
    covey_id first = plain_id(&all, 0), second = plain_id(&all, 500);
    covey_id inner = ADD_SUPERVISOR(&all, INNER(.max_restarts = 1), {.id = first}, {.id = second});
    ADD_SUPERVISOR(&all, OUTER(.max_restarts = 1), {.id = inner});
    instruct_and_step(&all, second, COUNT, 0);
    instruct_and_step(&all, first, FAIL, 0);
    ck_assert_uint_eq(state_of(&all, second)->value, 1);
    instruct_and_step(&all, first, FAIL, 0);
    ck_assert_uint_eq(state_of(&all, second)->value, 0);
    ck_assert_uint_eq(covey_runtime_restarts(all.runtime, inner), 1);
    instruct_and_step(&all, first, FAIL, 0);

    instruct_and_step(&all, plain_id(&all, 9), LINK, first);
    instruct(&all, plain_id(&all, 9), FAIL, 0);
    fail_tick(&all, "at tick 7, hand/9 failed: broke at 0; so hand/0 failed through its link to "
                    "hand/9; so crew gave up, at its limit of 1 restart in 60 ticks; so board gave "
                    "up, at its limit of 1 restart in 60 ticks, and it has no supervisor");
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_child_that_fails_as_it_restarts_reaches_the_limit_within_the_tick)
{
    failing_actors all;
    failing_actors_init(&all, 2);
    ADD_SUPERVISOR(&all, INNER(), {all.plain_kind, .state = &(failing_actor){.fails_at_start = 1}});
    instruct(&all, plain_id(&all, 4), FAIL, 0);
    fail_tick(&all, "at tick 2, hand/4 failed: could not start; so crew gave up, at its limit of 3 "
                    "restarts in 60 ticks, and it has no supervisor");
    ck_assert_uint_eq(restarts(&all), 3);
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_long_chain_is_told_by_its_two_ends)
{
    failing_actors all;
    failing_actors_init(&all, 1);
    ADD_SUPERVISOR(&all, INNER(.max_restarts = 50), {.id = all.plain_kind});
    for (uint32_t i = 0; i < 99; i++)
        instruct(&all, plain_id(&all, i), LINK, plain_id(&all, i + 1));
    instruct(&all, plain_id(&all, 0), FAIL, 0);
    ck_assert_int_eq(covey_runtime_step(all.runtime, 1), COVEY_ERROR_ACTOR);
    const char *error = covey_runtime_error(all.runtime)->message;
    assert_contains(error, "hand/0 failed: broke at 0; so did 46 more; so hand/47 failed");
    assert_contains(error, "link to hand/49; so crew gave up");
    covey_runtime_destroy(all.runtime);
}
END_TEST

START_TEST(a_supervisor_that_is_declared_wrongly_is_refused_and_leaves_nothing_behind)
{
    failing_actors all;
    failing_actors_init(&all, 1);
    covey_id inner = ADD_SUPERVISOR(&all, INNER(), {.id = all.trapping_kind},
                                    {all.plain_kind, .restart = COVEY_FALLBACK});
    covey_id outer = ADD_SUPERVISOR(&all, OUTER(), {.id = inner}), id;
    const struct {
        covey_child child;
        const char *complaint;
    } cases[] = {
        {{.id = COVEY_HOST}, "a child must be"},
        {{.id = all.trapping_kind}, "cannot supervise warden/*: it has a supervisor already"},
        {{.id = all.plain_kind}, "it has a supervisor already"},
        {{outer, .restart = COVEY_TEMPORARY}, "only an actor can be temporary"},
        {{outer, .restart = (covey_restart)9}, "no covey_restart"},
    };
    for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
        covey_child children[] = {{.id = all.plain_kind}, cases[i].child};
        covey_supervisor wrong = {sizeof wrong, "wrong", children, 2,
                                  .child_size = sizeof *children};
        ck_assert_int_eq(covey_runtime_add_supervisor(all.runtime, &wrong, &id),
                         COVEY_ERROR_ARGUMENT);
        assert_contains(covey_runtime_error(all.runtime)->message, cases[i].complaint);
        ck_assert_uint_eq(covey_runtime_supervisor_of(all.runtime, all.plain_kind), inner);
    }
    covey_child top = {.id = outer};
    ck_assert_int_eq(covey_runtime_supervise(all.runtime, inner, &top, sizeof top),
                     COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(all.runtime)->message, "beneath itself");
    ck_assert_int_eq(covey_runtime_supervise(all.runtime, all.plain_kind, &top, sizeof top),
                     COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_runtime_supervise(all.runtime, inner, NULL, sizeof top),
                     COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_runtime_add_supervisor(all.runtime, &(covey_supervisor){0}, &id),
                     COVEY_ERROR_ARGUMENT);
    covey_runtime_destroy(all.runtime);
}
END_TEST

void add_supervision_supervisor_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, one_for_one_restarts_only_the_actor_that_failed_from_its_declared_state, 0, 3);
    tcase_add_test(tests, a_supervisor_changes_no_hash_while_nothing_fails);
    tcase_add_loop_test(tests, one_for_all_and_rest_for_one_take_the_other_children_along, 0, 2);
    tcase_add_loop_test(tests, each_sort_of_child_meets_a_stop_a_failure_and_a_crash_in_its_own_way,
                        0, 15);
    tcase_add_test(tests,
                   a_monitor_contains_the_failure_of_a_fallback_child_but_not_of_a_strict_one);
    tcase_add_test(tests, a_child_may_salvage_from_its_state_and_a_stop_outweighs_a_crash);
    tcase_add_test(tests, the_limit_counts_the_restarts_of_the_last_period_even_across_a_snapshot);
    tcase_add_loop_test(
        tests, a_supervisor_that_gives_up_is_restarted_with_all_its_children_until_the_top_gives_up,
        0, 3);
    tcase_add_test(tests, a_child_that_fails_as_it_restarts_reaches_the_limit_within_the_tick);
    tcase_add_test(tests, a_long_chain_is_told_by_its_two_ends);
    tcase_add_test(tests,
                   a_supervisor_that_is_declared_wrongly_is_refused_and_leaves_nothing_behind);
}
