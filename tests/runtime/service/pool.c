/* Pools of background actors. This one squares numbers. */
#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/suites.h"

#include <covey/pool.h>

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
    DELAY = 3,
    CANCEL = 1000001, /* as a cue, makes a puppet cancel */
    SLOW,             /* as a request, lasts until the test opens the gate */
    WRONG             /* is refused */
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

static void pass_to_pool(covey_context *context, const show *play, puppet *self,
                         const covey_message *message)
{
    (void)self;
    uint32_t word = word_in(message);
    if (message->from == COVEY_HOST && word == CANCEL)
        covey_send(context, play->other, &covey_cancel_type, NULL);
    else if (message->from == COVEY_HOST)
        say(context, play->other, word ? word : covey_number_of(message->to));
}

static void open_pool(show *play, uint32_t threads, bool realtime, size_t count)
{
    static const covey_pool_options pool = {sizeof pool, "squares", &word_type,
                                            &word_type,  DELAY,     .work = square};
    covey_runtime_options options = {sizeof options, .threads = threads, .realtime = realtime};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    open_show(play, runtime, count, pass_to_pool);
    MUST(runtime, covey_runtime_add_pool(runtime, &pool, NULL, &play->other));
    gate_is_open = slow_one_began = false;
}

START_TEST(an_answer_comes_from_the_pool_exactly_when_it_is_due)
{
    show play;
    open_pool(&play, thread_counts[_i], false, 2000);
    cue(&play, play.kind, 0);
    cue(&play, play.kind, 9);
    step(&play, DELAY);
    ck_assert_uint_eq(covey_runtime_unanswered(play.runtime), 4000);
    step(&play, 1);
    ck_assert_uint_eq(covey_runtime_unanswered(play.runtime), 0);
    for (uint32_t number = 0; number < 2000; number++) {
        const puppet *actor = puppet_of(&play, number);
        ck_assert(actor->heard == 4 && actor->words[2] == number * number && actor->words[3] == 81);
        ck_assert(actor->ticks[2] == 1 + DELAY && actor->senders[2] == play.other);
    }
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(cancelling_drops_the_senders_earlier_requests_and_no_others)
{
    show play;
    open_pool(&play, thread_counts[_i], false, 2);
    cue(&play, puppet_id(&play, 0), SLOW);
    cue(&play, puppet_id(&play, 1), 4);
    step(&play, 1);
    const uint32_t cues[] = {5, CANCEL, 6};
    for (size_t i = 0; i < COVEY_COUNT(cues); i++)
        cue(&play, puppet_id(&play, 0), cues[i]);
    step(&play, 2 * DELAY);
    ck_assert(puppet_of(&play, 0)->heard == 5 && puppet_of(&play, 0)->words[4] == 36);
    ck_assert(puppet_of(&play, 1)->heard == 2 && puppet_of(&play, 1)->words[1] == 16);
    covey_runtime_destroy(play.runtime);
}
END_TEST

static void step_until_heard(const show *play, uint32_t number, uint32_t heard)
{
    while (puppet_of(play, number)->heard < heard) {
        step(play, 1);
        sched_yield();
    }
}

START_TEST(in_real_time_neither_ticks_nor_short_work_wait_for_long_work)
{
    show play;
    open_pool(&play, 2, true, 50);
    cue(&play, puppet_id(&play, 0), SLOW);
    for (uint32_t number = 1; number < 50; number++)
        cue(&play, puppet_id(&play, number), 0);
    for (uint32_t number = 1; number < 50; number++) {
        step_until_heard(&play, number, 2);
        ck_assert_uint_ge(puppet_of(&play, number)->ticks[1], 1 + DELAY);
    }
    step(&play, 10);
    ck_assert_uint_eq(covey_runtime_unanswered(play.runtime), 1);
    gate_is_open = true;
    step_until_heard(&play, 0, 2);
    ck_assert_uint_eq(puppet_of(&play, 0)->words[1], 1);
    covey_runtime_destroy(play.runtime);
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
    show play;
    open_pool(&play, 1, true, 1);
    MUST(play.runtime, covey_runtime_add_pool(play.runtime, &pool, &stepping_thread, &play.other));
    cue(&play, play.kind, 5);
    step_until_heard(&play, 0, 2);
    ck_assert_uint_eq(puppet_of(&play, 0)->words[1], true);
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(closing_a_runtime_cancels_the_work_under_way)
{
    show play;
    open_pool(&play, 2, false, 1);
    cue(&play, play.kind, SLOW);
    step(&play, 1);
    while (!slow_one_began)
        sched_yield();
    ck_assert_uint_eq(covey_runtime_unanswered(play.runtime), 1);
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(unanswered_requests_are_in_the_hash_and_are_done_again_after_a_restore)
{
    show before, after;
    open_pool(&before, 2, false, 300);
    open_pool(&after, thread_counts[_i], false, 300);
    for (show *play = &before; play; play = play == &before ? &after : NULL) {
        cue(play, play->kind, 0);
        step(play, 1);
    }
    cue(&before, puppet_id(&before, 5), 0);
    cue(&after, puppet_id(&after, 5), 0);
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
    ck_assert(puppet_of(&after, 299)->words[1] == 299 * 299 &&
              puppet_of(&after, 299)->ticks[1] == 4);
    free(bytes);
    covey_runtime_destroy(before.runtime);
    covey_runtime_destroy(after.runtime);
}
END_TEST

START_TEST(a_request_that_is_refused_fails_the_step_in_which_it_is_due)
{
    show play;
    open_pool(&play, thread_counts[_i], false, 3);
    cue(&play, puppet_id(&play, 2), WRONG);
    step(&play, DELAY);
    ck_assert_int_eq(covey_runtime_step(play.runtime, 1), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(play.runtime)->message,
                    "at tick 4, squares refused a request from puppet/2");
    covey_runtime_destroy(play.runtime);
}
END_TEST

void add_pool_tests(TCase *tests)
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
