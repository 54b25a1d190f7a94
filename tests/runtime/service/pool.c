/* Tests pools of background workers, with a pool that squares numbers. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

#include <covey/pool.h>

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
    DELAY = 3,
    CANCEL = 1000001, /* from the host, makes an actor cancel its requests */
    SLOW,             /* as a request, lasts until the test opens the gate */
    WRONG             /* as a request, is refused */
};

static atomic_bool gate_is_open, slow_one_began;

static covey_status square(covey_errand *errand, void *worker, const void *request, void *answer)
{
    (void)worker;
    uint32_t word = *(const uint32_t *)request;
    if (word == SLOW)
        slow_one_began = true;
    while (word == SLOW && !gate_is_open && !covey_errand_cancelled(errand))
        sched_yield();
    *(uint32_t *)answer = word == SLOW ? 1 : word * word;
    return word == WRONG ? COVEY_ERROR_ARGUMENT : COVEY_OK;
}

static void pass_to_pool(covey_context *context, const script_fixture *fixture,
                         scripted_actor *self, const covey_message *message)
{
    (void)self;
    uint32_t word = word_in(message);
    if (message->from == COVEY_HOST && word == CANCEL)
        covey_send(context, fixture->other, &covey_cancel_type, NULL);
    else if (message->from == COVEY_HOST)
        send_word(context, fixture->other, word ? word : covey_number_of(message->to));
}

static void open_pool(script_fixture *fixture, uint32_t threads, bool realtime, size_t count)
{
    static const covey_pool_options pool = {sizeof pool, "squares", &word_type,
                                            &word_type,  DELAY,     .work = square};
    covey_runtime_options options = {sizeof options, .threads = threads, .realtime = realtime};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    script_fixture_init(fixture, runtime, count, pass_to_pool);
    MUST(runtime, covey_runtime_add_pool(runtime, &pool, NULL, &fixture->other));
    gate_is_open = slow_one_began = false;
}

START_TEST(an_answer_comes_from_the_pool_exactly_when_it_is_due)
{
    script_fixture fixture;
    open_pool(&fixture, thread_counts[_i], false, 2000);
    host_send_word(&fixture, fixture.kind, 0);
    host_send_word(&fixture, fixture.kind, 9);
    step(&fixture, DELAY);
    ck_assert_uint_eq(covey_runtime_unanswered(fixture.runtime), 4000);
    step(&fixture, 1);
    ck_assert_uint_eq(covey_runtime_unanswered(fixture.runtime), 0);
    for (uint32_t number = 0; number < 2000; number++) {
        const scripted_actor *actor = scripted_state(&fixture, number);
        ck_assert(actor->heard == 4 && actor->words[2] == number * number && actor->words[3] == 81);
        ck_assert(actor->ticks[2] == 1 + DELAY && actor->senders[2] == fixture.other);
    }
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(cancelling_drops_the_senders_earlier_requests_and_no_others)
{
    script_fixture fixture;
    open_pool(&fixture, thread_counts[_i], false, 2);
    host_send_word(&fixture, scripted_id(&fixture, 0), SLOW);
    host_send_word(&fixture, scripted_id(&fixture, 1), 4);
    step(&fixture, 1);
    const uint32_t words_to_send[] = {5, CANCEL, 6};
    for (size_t i = 0; i < COVEY_COUNT(words_to_send); i++)
        host_send_word(&fixture, scripted_id(&fixture, 0), words_to_send[i]);
    step(&fixture, 2 * DELAY);
    ck_assert(scripted_state(&fixture, 0)->heard == 5 &&
              scripted_state(&fixture, 0)->words[4] == 36);
    ck_assert(scripted_state(&fixture, 1)->heard == 2 &&
              scripted_state(&fixture, 1)->words[1] == 16);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void step_until_heard(const script_fixture *fixture, uint32_t number, uint32_t heard)
{
    while (scripted_state(fixture, number)->heard < heard) {
        step(fixture, 1);
        sched_yield();
    }
}

START_TEST(in_real_time_neither_ticks_nor_short_work_wait_for_long_work)
{
    script_fixture fixture;
    open_pool(&fixture, 2, true, 50);
    host_send_word(&fixture, scripted_id(&fixture, 0), SLOW);
    for (uint32_t number = 1; number < 50; number++)
        host_send_word(&fixture, scripted_id(&fixture, number), 0);
    for (uint32_t number = 1; number < 50; number++) {
        step_until_heard(&fixture, number, 2);
        ck_assert_uint_ge(scripted_state(&fixture, number)->ticks[1], 1 + DELAY);
    }
    step(&fixture, 10);
    ck_assert_uint_eq(covey_runtime_unanswered(fixture.runtime), 1);
    gate_is_open = true;
    step_until_heard(&fixture, 0, 2);
    ck_assert_uint_eq(scripted_state(&fixture, 0)->words[1], 1);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static covey_status note_thread(covey_errand *errand, void *worker, const void *request,
                                void *answer)
{
    (void)worker, (void)request;
    *(uint32_t *)answer =
        !pthread_equal(pthread_self(), *(const pthread_t *)covey_errand_settings(errand));
    return COVEY_OK;
}

START_TEST(in_real_time_even_one_thread_leaves_the_work_to_another)
{
    static const covey_pool_options pool = {sizeof pool, "threads", &word_type,
                                            &word_type,  DELAY,     .work = note_thread};
    const pthread_t stepping_thread = pthread_self();
    script_fixture fixture;
    open_pool(&fixture, 1, true, 1);
    MUST(fixture.runtime,
         covey_runtime_add_pool(fixture.runtime, &pool, &stepping_thread, &fixture.other));
    host_send_word(&fixture, fixture.kind, 5);
    step_until_heard(&fixture, 0, 2);
    ck_assert_uint_eq(scripted_state(&fixture, 0)->words[1], true);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(closing_a_runtime_cancels_the_work_under_way)
{
    script_fixture fixture;
    open_pool(&fixture, 2, false, 1);
    host_send_word(&fixture, fixture.kind, SLOW);
    step(&fixture, 1);
    while (!slow_one_began)
        sched_yield();
    ck_assert_uint_eq(covey_runtime_unanswered(fixture.runtime), 1);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(unanswered_requests_are_in_the_hash_and_are_done_again_after_a_restore)
{
    script_fixture before, after;
    open_pool(&before, 2, false, 300);
    open_pool(&after, thread_counts[_i], false, 300);
    for (script_fixture *fixture = &before; fixture; fixture = fixture == &before ? &after : NULL) {
        host_send_word(fixture, fixture->kind, 0);
        step(fixture, 1);
    }
    host_send_word(&before, scripted_id(&before, 5), 0);
    host_send_word(&after, scripted_id(&after, 5), 0);
    step(&before, 1);
    step(&after, 1);
    ck_assert_uint_eq(covey_runtime_hash(before.runtime), covey_runtime_hash(after.runtime));
    MUST(before.runtime,
         covey_runtime_send(before.runtime, before.other, &word_type, &(uint32_t){2}));
    step(&before, 1);
    step(&after, 1);
    ck_assert_uint_ne(covey_runtime_hash(before.runtime), covey_runtime_hash(after.runtime));

    void *bytes;
    size_t size;
    MUST(before.runtime, covey_runtime_snapshot(before.runtime, &bytes, &size));
    MUST(after.runtime, covey_runtime_restore(after.runtime, bytes, size));
    ck_assert_uint_eq(covey_runtime_unanswered(after.runtime), 302);
    step(&before, 2);
    step(&after, 2);
    ck_assert_uint_eq(covey_runtime_hash(before.runtime), covey_runtime_hash(after.runtime));
    ck_assert(scripted_state(&after, 299)->words[1] == 299 * 299 &&
              scripted_state(&after, 299)->ticks[1] == 4);
    free(bytes);
    covey_runtime_destroy(before.runtime);
    covey_runtime_destroy(after.runtime);
}
END_TEST

START_TEST(a_request_that_is_refused_fails_the_step_in_which_it_is_due)
{
    script_fixture fixture;
    open_pool(&fixture, thread_counts[_i], false, 3);
    host_send_word(&fixture, scripted_id(&fixture, 2), WRONG);
    step(&fixture, DELAY);
    ck_assert_int_eq(covey_runtime_step(fixture.runtime, 1), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(fixture.runtime)->message,
                    "at tick 4, squares refused a request from puppet/2");
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_service_pool_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_answer_comes_from_the_pool_exactly_when_it_is_due, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, cancelling_drops_the_senders_earlier_requests_and_no_others, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, in_real_time_neither_ticks_nor_short_work_wait_for_long_work);
    tcase_add_test(tests, in_real_time_even_one_thread_leaves_the_work_to_another);
    tcase_add_test(tests, closing_a_runtime_cancels_the_work_under_way);
    tcase_add_loop_test(tests,
                        unanswered_requests_are_in_the_hash_and_are_done_again_after_a_restore, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, a_request_that_is_refused_fails_the_step_in_which_it_is_due, 0, 2);
}
