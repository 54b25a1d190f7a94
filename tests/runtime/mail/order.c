/* The canonical order of delivery, and that nothing depends on the threads. */
#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/suites.h"

/* Puppets 700, 300 and 5 are on different pages, and are cued in that order. */
static void tell_the_first(covey_context *context, const show *play, puppet *self,
                           const covey_message *message)
{
    (void)self;
    uint32_t word = word_in(message), number = covey_number_of(message->to);
    covey_id first = puppet_id(play, 0);
    if (message->from == COVEY_HOST && word) {
        say(context, first, number + 2);
        covey_send(context, play->other, &word_type, &(uint32_t){number + 1});
        say(context, first, number);
        covey_send_after(context, word, first, &word_type, &number);
    }
}

static void open_three_senders(show *play, uint32_t threads)
{
    open_show(play, new_runtime(threads), 1000, tell_the_first);
    MUST(play->runtime, covey_runtime_group(play->runtime, "first", &play->other));
    MUST(play->runtime, covey_runtime_join(play->runtime, play->other, puppet_id(play, 0)));
}

START_TEST(one_rounds_mail_comes_by_sender_and_then_as_it_was_sent)
{
    show play;
    open_three_senders(&play, thread_counts[_i]);
    cue(&play, puppet_id(&play, 700), 9);
    cue(&play, puppet_id(&play, 300), 9);
    cue(&play, puppet_id(&play, 5), 9);
    step(&play, 1);
    const uint32_t expected[] = {7, 6, 5, 302, 301, 300, 702, 701, 700};
    ck_assert_uint_eq(puppet_of(&play, 0)->heard, COVEY_COUNT(expected));
    ck_assert_mem_eq(puppet_of(&play, 0)->words, expected, sizeof expected);
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(delayed_mail_comes_by_when_it_was_sent_before_who_sent_it)
{
    show play;
    open_three_senders(&play, thread_counts[_i]);
    cue(&play, puppet_id(&play, 700), 2);
    cue(&play, puppet_id(&play, 300), 2);
    step(&play, 1);
    cue(&play, puppet_id(&play, 5), 1);
    step(&play, 1);
    cue(&play, puppet_id(&play, 0), 0);
    step(&play, 1);
    const uint32_t expected[] = {300, 700, 5, 0};
    ck_assert_uint_eq(puppet_of(&play, 0)->heard, 9 + COVEY_COUNT(expected));
    ck_assert_mem_eq(&puppet_of(&play, 0)->words[9], expected, sizeof expected);
    ck_assert_uint_eq(puppet_of(&play, 0)->ticks[9], 3);
    covey_runtime_destroy(play.runtime);
}
END_TEST

typedef struct outcome {
    uint64_t hash, counts[COVEY_ROUNDS + 1];
} outcome;

static outcome run_rabble(uint64_t seed, uint32_t threads, uint32_t share_above)
{
    covey_runtime_options options = {sizeof options, seed, threads, .share_above = share_above};
    covey_runtime *runtime;
    rabble crowd;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    MUST(runtime, gather_rabble(&crowd, runtime, 700));
    MUST(runtime, covey_runtime_step(runtime, 20));
    outcome result = {.hash = covey_runtime_hash(runtime)};
    for (int counter = 0; counter <= COVEY_ROUNDS; counter++)
        result.counts[counter] = covey_runtime_count(runtime, (covey_counter)counter);
    covey_runtime_destroy(runtime);
    return result;
}

START_TEST(random_programs_keep_the_order_and_one_hash_on_any_threads)
{
    uint64_t seed = (uint64_t)_i;
    outcome alone = run_rabble(seed, 1, 0);
    ck_assert_uint_gt(alone.counts[COVEY_MESSAGES], 30000);
    ck_assert_uint_gt(alone.counts[COVEY_DEAD_LETTERS], 0);
    ck_assert_uint_ne(alone.hash, run_rabble(seed + 100, 1, 0).hash);
    for (size_t i = 1; i < COVEY_COUNT(thread_counts); i++) {
        /* By default only the larger rounds are shared, so mail passes between both sorts. */
        outcome shared = run_rabble(seed, thread_counts[i], (_i + i) % 2);
        ck_assert_mem_eq(&shared, &alone, sizeof alone);
    }
}
END_TEST

void add_order_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_rounds_mail_comes_by_sender_and_then_as_it_was_sent, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, delayed_mail_comes_by_when_it_was_sent_before_who_sent_it, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, random_programs_keep_the_order_and_one_hash_on_any_threads, 0, 6);
}
