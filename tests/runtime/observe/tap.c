/* Tests what a tap shows of the mail, and which trigger it finds for each message. */
#include <covey/pool.h>
#include <covey/reflect.h>
#include <covey/service.h>

#include "tests/runtime/suites.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/support/tap_log.h"

#include <stdlib.h>

/* ---- Cases worked out by hand ---- */

static void send_all_ways(covey_context *context, const script_fixture *fixture,
                          scripted_actor *self, const covey_message *message)
{
    static const covey_layout unhandled_type = COVEY_SIGNAL("riddle");
    (void)self;
    if (word_in(message) == 1) {
        send_word(context, scripted_id(fixture, 9000), 10);
        send_word(context, scripted_id(fixture, 2), 11);
        send_word(context, scripted_id(fixture, 2), 12);
        covey_send(context, scripted_id(fixture, 1), &unhandled_type, NULL);
        send_word(context, scripted_id(fixture, 3), 13);
        send_word(context, COVEY_HOST, 14);
    } else if (word_in(message) == 2) {
        send_word(context, scripted_id(fixture, 9000), 20);
        send_word(context, scripted_id(fixture, 2), 21);
        covey_stop(context);
    }
}

START_TEST(mail_shows_by_receiver_with_what_became_of_it)
{
    script_fixture fixture;
    tap_log seen;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), 300, send_all_ways);
    MUST(fixture.runtime, tap_log_init(&seen, fixture.runtime, true));
    host_send_word(&fixture, scripted_id(&fixture, 299), 1);
    host_send_word(&fixture, scripted_id(&fixture, 3), 2);
    step(&fixture, 1);
    assert_seen(&seen, "1.0.1.0 host>puppet/3 word 2 <outside\n"
                       "1.0.1.1 host>puppet/299 word 1 <outside\n"
                       "1.0.2.0 puppet/299>host word 14 <1.0.1.1\n"
                       "1.0.2.1 puppet/299>puppet/1 riddle 0 unhandled <1.0.1.1\n"
                       "1.0.2.2 puppet/3>puppet/2 word 21 <1.0.1.0\n"
                       "1.0.2.3 puppet/299>puppet/3 word 13 dead <1.0.1.1\n"
                       "1.0.2.4 puppet/299>puppet/2 word 11 <1.0.1.1\n"
                       "1.0.2.5 puppet/299>puppet/2 word 12 <1.0.1.1\n"
                       "1.0.2.6 puppet/3>puppet/9000 word 20 dead <1.0.1.0\n"
                       "1.0.2.7 puppet/299>puppet/9000 word 10 dead <1.0.1.1\n");
    tap_log_clear(&seen);
}
END_TEST

static covey_status double_it(covey_errand *errand, void *worker, const void *request, void *answer)
{
    (void)errand, (void)worker;
    *(uint32_t *)answer = 2 * *(const uint32_t *)request;
    return COVEY_OK;
}

/* Makes a chain in which each step triggers the next: a delayed message, a timer, a pool's answer,
 * a spawn and a signal to a group. */
static void relay(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                  const covey_message *message)
{
    (void)self;
    if (word_in(message) == 1)
        covey_send_after(context, 2, scripted_id(fixture, 1), &word_type, &(uint32_t){2});
    else if (word_in(message) == 2)
        covey_set_timer(context,
                        (covey_timer){scripted_id(fixture, 0), &signal_a_type, 5, .after = 1});
    else if (message->type == &signal_a_type)
        send_word(context, fixture->other, 50);
    else if (word_in(message) == 100)
        covey_spawn(context, fixture->kind, NULL);
    else if (message->type == &covey_spawned_type)
        covey_send(context, fixture->kind, &signal_b_type, NULL);
}

static void open_relay(script_fixture *fixture, uint32_t threads)
{
    script_fixture_init(fixture, new_runtime(threads), 2, relay);
    covey_pool_options pool = {sizeof pool, "doubler", &word_type,
                               &word_type,  3,         .work = double_it};
    MUST(fixture->runtime, covey_runtime_add_pool(fixture->runtime, &pool, NULL, &fixture->other));
    host_send_word(fixture, scripted_id(fixture, 0), 1);
}

START_TEST(a_trigger_is_found_across_delays_timers_pools_and_spawns)
{
    script_fixture fixture;
    tap_log seen;
    open_relay(&fixture, thread_counts[_i]);
    MUST(fixture.runtime, tap_log_init(&seen, fixture.runtime, true));
    covey_timer repeating = {scripted_id(&fixture, 1), &signal_b_type, 9, .after = 2, .every = 50};
    MUST(fixture.runtime, covey_runtime_set_timer(fixture.runtime, repeating));
    step(&fixture, 8);
    assert_seen(&seen, "1.0.1.0 host>puppet/0 word 1 <outside\n"
                       "2.9.1.0 clock>puppet/1 gong 0 <period\n"
                       "3.0.1.0 puppet/0>puppet/1 word 2 <1.0.1.0\n"
                       "4.5.1.0 clock>puppet/0 bell 0 <3.0.1.0\n"
                       "4.5.2.0 puppet/0>doubler word 50 <4.5.1.0\n"
                       "7.0.1.0 doubler>puppet/0 word 100 <4.5.2.0\n"
                       "7.0.2.0 puppet/2>puppet/0 spawned 0 <7.0.1.0\n"
                       "7.0.3.0 puppet/0>puppet/0 gong 0 <7.0.2.0\n"
                       "7.0.3.1 puppet/0>puppet/1 gong 0 <7.0.2.0\n"
                       "7.0.3.2 puppet/0>puppet/2 gong 0 <7.0.2.0\n");
    tap_log_clear(&seen);
}
END_TEST

START_TEST(what_was_waiting_before_the_tap_has_an_unknown_trigger)
{
    script_fixture fixture;
    tap_log seen;
    open_relay(&fixture, 1);
    step(&fixture, 1);
    MUST(fixture.runtime, tap_log_init(&seen, fixture.runtime, true));
    step(&fixture, 1);
    host_send_word(&fixture, scripted_id(&fixture, 1), 7);
    step(&fixture, 1);
    covey_runtime_remove_tap(fixture.runtime, seen.tap);
    step(&fixture, 5);
    assert_seen(&seen, "3.0.1.0 puppet/0>puppet/1 word 2 <?\n"
                       "3.0.1.1 host>puppet/1 word 7 <outside\n");
    tap_log_clear(&seen);
}
END_TEST

/* ---- A service that answers in a step ---- */

typedef struct backlog {
    covey_run runs[8];
    size_t count;
} backlog;

static void hold_requests(covey_context *context, const covey_run *run)
{
    backlog *member = run->states;
    member->runs[member->count++] = *run;
    covey_member_convene(context, 1);
}

static void answer_late(covey_context *context, void *state, uint32_t number,
                        const covey_note *notes, size_t note_count)
{
    backlog *member = state;
    (void)notes, (void)note_count;
    if (number == 0) {
        covey_member_tell(context, COVEY_EVERY_MEMBER, 0, 1);
        return;
    }
    for (size_t i = 0; i < member->count; i++)
        memcpy(covey_reply_run(context, &member->runs[i], &word_type), member->runs[i].messages,
               member->runs[i].count * sizeof(uint32_t));
    member->count = 0;
}

static void ask_twice(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                      const covey_message *message)
{
    (void)self;
    for (uint32_t i = 1; message->from == COVEY_HOST && i <= 2; i++)
        send_word(context, fixture->other, word_in(message) + i);
}

START_TEST(a_reply_from_a_step_is_triggered_by_its_own_request_and_notes_do_not_show)
{
    static const covey_handler handlers[] = {{&word_type, .run = hold_requests}};
    const covey_service echo = {
        sizeof echo, "echo", handlers, 1, .member_size = sizeof(backlog), .step = answer_late};
    script_fixture fixture;
    tap_log seen;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), 300, ask_twice);
    MUST(fixture.runtime,
         covey_runtime_add_service(fixture.runtime, &echo, NULL, COVEY_NOBODY, &fixture.other));
    MUST(fixture.runtime, tap_log_init(&seen, fixture.runtime, true));
    host_send_word(&fixture, scripted_id(&fixture, 4), 10);
    host_send_word(&fixture, scripted_id(&fixture, 260), 20);
    step(&fixture, 1);
    assert_seen(&seen, "1.0.1.0 host>puppet/4 word 10 <outside\n"
                       "1.0.1.1 host>puppet/260 word 20 <outside\n"
                       "1.0.2.0 puppet/4>echo word 11 <1.0.1.0\n"
                       "1.0.2.1 puppet/4>echo word 12 <1.0.1.0\n"
                       "1.0.2.2 puppet/260>echo word 21 <1.0.1.1\n"
                       "1.0.2.3 puppet/260>echo word 22 <1.0.1.1\n"
                       "1.0.3.0 echo>puppet/4 word 11 <1.0.2.0\n"
                       "1.0.3.1 echo>puppet/4 word 12 <1.0.2.1\n"
                       "1.0.3.2 echo>puppet/260 word 21 <1.0.2.2\n"
                       "1.0.3.3 echo>puppet/260 word 22 <1.0.2.3\n");
    tap_log_clear(&seen);
}
END_TEST

/* ---- Random actors ---- */

static void tap_random_actors(tap_log *seen, random_actors *population, uint32_t threads,
                              bool finds_triggers)
{
    covey_runtime *runtime = new_runtime(threads);
    MUST(runtime, random_actors_init(population, runtime, 600));
    MUST(runtime, tap_log_init(seen, runtime, finds_triggers));
    MUST(runtime, covey_runtime_step(runtime, 6));
}

static bool are_alike(const tap_entry *a, const tap_entry *b)
{
    return a->mark.tick == b->mark.tick && a->mark.round == b->mark.round &&
           a->mark.index == b->mark.index && a->outcome == b->outcome && a->from == b->from &&
           a->to == b->to && a->type == b->type &&
           memcmp(a->contents, b->contents, sizeof a->contents) == 0;
}

START_TEST(a_tap_sees_all_that_is_counted_the_same_at_any_thread_count_and_changes_nothing)
{
    random_actors population, reference, untapped;
    tap_log seen, expected;
    tap_random_actors(&expected, &reference, 1, true);
    tap_random_actors(&seen, &population, thread_counts[_i], false);
    ck_assert_uint_eq(seen.count, expected.count);
    ck_assert_uint_eq(seen.batches, expected.batches);
    size_t delivered = 0, unlike = 0;
    for (size_t i = 0; i < seen.count; i++) {
        delivered += seen.items[i].outcome == COVEY_MAIL_DELIVERED;
        unlike += !are_alike(&seen.items[i], &expected.items[i]);
    }
    ck_assert_uint_eq(unlike, 0);
    ck_assert_uint_eq(delivered, covey_runtime_count(seen.runtime, COVEY_MESSAGES) +
                                     covey_runtime_count(seen.runtime, COVEY_TIMERS));
    ck_assert_uint_eq(seen.count - delivered,
                      covey_runtime_count(seen.runtime, COVEY_DEAD_LETTERS));
    ck_assert_uint_gt(seen.count, delivered);

    covey_runtime *plain = new_runtime(1);
    MUST(plain, random_actors_init(&untapped, plain, 600));
    MUST(plain, covey_runtime_step(plain, 6));
    ck_assert_uint_eq(covey_runtime_hash(expected.runtime), covey_runtime_hash(plain));
    covey_runtime_destroy(plain);
    tap_log_clear(&seen);
    tap_log_clear(&expected);
}
END_TEST

static int by_mark(const void *key, const void *item)
{
    const covey_postmark *a = key, *b = &((const tap_entry *)item)->mark;
    const uint64_t left[] = {a->tick, a->round, a->index}, right[] = {b->tick, b->round, b->index};
    for (size_t i = 0; i < COVEY_COUNT(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

/* Each message says when it was sent, and the serial number of an echo is one more than that of its
 * request. */
START_TEST(each_random_message_is_triggered_by_one_that_its_sender_had_at_the_time)
{
    const size_t sent_tick = 2, sent_round = 3, serial = 5;
    random_actors population;
    tap_log seen;
    tap_random_actors(&seen, &population, thread_counts[_i], true);
    size_t checked = 0, wrong = 0;
    for (const tap_entry *entry = seen.items; entry < seen.items + seen.count; entry++) {
        if (!entry->type->size)
            continue;
        const tap_entry *cause =
            bsearch(&entry->trigger.mark, seen.items, seen.count, sizeof *entry, by_mark);
        checked++;
        wrong +=
            !cause || cause->to != entry->from || cause->mark.tick != entry->contents[sent_tick] ||
            cause->mark.round != entry->contents[sent_round] + 1 ||
            (entry->from == population.echo &&
             (cause->from != entry->to || cause->contents[serial] + 1 != entry->contents[serial]));
    }
    ck_assert_uint_gt(checked, 10000);
    ck_assert_uint_eq(wrong, 0);
    tap_log_clear(&seen);
}
END_TEST

START_TEST(a_message_to_a_whole_kind_shows_as_one_batch_a_page)
{
    script_fixture fixture;
    tap_log seen;
    script_fixture_init(&fixture, new_runtime(2), 1000, NULL);
    MUST(fixture.runtime, tap_log_init(&seen, fixture.runtime, false));
    host_send_word(&fixture, fixture.kind, 5);
    step(&fixture, 1);
    ck_assert_uint_eq(seen.count, 1000);
    ck_assert_uint_eq(seen.batches, 4);
    ck_assert_uint_eq(seen.items[999].to, scripted_id(&fixture, 999));
    ck_assert_uint_eq(seen.items[999].contents[0], 5);
    tap_log_clear(&seen);
}
END_TEST

START_TEST(a_tap_that_runs_out_of_memory_ends_the_step_without_a_leak)
{
    covey_status status = COVEY_ERROR_MEMORY;
    for (size_t fail_at = 1; status != COVEY_OK; fail_at++) {
        watched_memory memory = {.fail_at = fail_at};
        covey_runtime_options options = {sizeof options, .threads = 1,
                                         .allocator = watch_memory(&memory)};
        random_actors population;
        tap_log seen = {0};
        status = covey_runtime_new(&seen.runtime, &options, NULL);
        if (status == COVEY_OK)
            status = random_actors_init(&population, seen.runtime, 12);
        if (status == COVEY_OK)
            status = tap_log_init(&seen, seen.runtime, true);
        if (status == COVEY_OK)
            status = covey_runtime_step(seen.runtime, 3);
        ck_assert_int_eq(status, memory.calls < fail_at ? COVEY_OK : COVEY_ERROR_MEMORY);
        tap_log_clear(&seen);
        ck_assert_uint_eq(memory.live, 0);
    }
}
END_TEST

START_TEST(a_tap_without_a_function_is_refused)
{
    covey_runtime *runtime = new_runtime(1);
    covey_tap *tap;
    covey_tap_options options = {.struct_size = sizeof options};
    ck_assert_int_eq(covey_runtime_add_tap(runtime, &options, &tap), COVEY_ERROR_ARGUMENT);
    covey_runtime_destroy(runtime);
}
END_TEST

void add_observe_tap_tests(TCase *tests)
{
    const int counts = COVEY_COUNT(thread_counts);
    tcase_add_loop_test(tests, mail_shows_by_receiver_with_what_became_of_it, 0, counts);
    tcase_add_loop_test(tests, a_trigger_is_found_across_delays_timers_pools_and_spawns, 0, counts);
    tcase_add_test(tests, what_was_waiting_before_the_tap_has_an_unknown_trigger);
    tcase_add_loop_test(tests,
                        a_reply_from_a_step_is_triggered_by_its_own_request_and_notes_do_not_show,
                        0, counts);
    tcase_add_loop_test(
        tests, a_tap_sees_all_that_is_counted_the_same_at_any_thread_count_and_changes_nothing, 0,
        counts);
    tcase_add_loop_test(
        tests, each_random_message_is_triggered_by_one_that_its_sender_had_at_the_time, 0, 3);
    tcase_add_test(tests, a_message_to_a_whole_kind_shows_as_one_batch_a_page);
    tcase_add_test(tests, a_tap_that_runs_out_of_memory_ends_the_step_without_a_leak);
    tcase_add_test(tests, a_tap_without_a_function_is_refused);
}
