/* Tests the canonical order of delivery, and that no result depends on the number of threads. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/support/scripted_actor.h"

/* Actors 700, 300 and 5 are on different pages, and the host writes to them in that order. */
static void tell_the_first(covey_context *context, const script_fixture *fixture,
                           scripted_actor *self, const covey_message *message)
{
    (void)self;
    uint32_t word = word_in(message), number = covey_number_of(message->to);
    covey_id first = scripted_id(fixture, 0);
    if (message->from == COVEY_HOST && word) {
        send_word(context, first, number + 2);
        covey_send(context, fixture->other, &word_type, &(uint32_t){number + 1});
        send_word(context, first, number);
        covey_send_after(context, word, first, &word_type, &number);
    }
}

static void open_three_senders(script_fixture *fixture, uint32_t threads)
{
    script_fixture_init(fixture, new_runtime(threads), 1000, tell_the_first);
    MUST(fixture->runtime, covey_runtime_group(fixture->runtime, "first", &fixture->other));
    MUST(fixture->runtime,
         covey_runtime_join(fixture->runtime, fixture->other, scripted_id(fixture, 0)));
}

START_TEST(one_rounds_mail_comes_by_sender_and_then_as_it_was_sent)
{
    script_fixture fixture;
    open_three_senders(&fixture, thread_counts[_i]);
    host_send_word(&fixture, scripted_id(&fixture, 700), 9);
    host_send_word(&fixture, scripted_id(&fixture, 300), 9);
    host_send_word(&fixture, scripted_id(&fixture, 5), 9);
    step(&fixture, 1);
    const uint32_t expected[] = {7, 6, 5, 302, 301, 300, 702, 701, 700};
    ck_assert_uint_eq(scripted_state(&fixture, 0)->heard, COVEY_COUNT(expected));
    ck_assert_mem_eq(scripted_state(&fixture, 0)->words, expected, sizeof expected);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(delayed_mail_comes_by_when_it_was_sent_before_who_sent_it)
{
    script_fixture fixture;
    open_three_senders(&fixture, thread_counts[_i]);
    host_send_word(&fixture, scripted_id(&fixture, 700), 2);
    host_send_word(&fixture, scripted_id(&fixture, 300), 2);
    step(&fixture, 1);
    host_send_word(&fixture, scripted_id(&fixture, 5), 1);
    step(&fixture, 1);
    host_send_word(&fixture, scripted_id(&fixture, 0), 0);
    step(&fixture, 1);
    const uint32_t expected[] = {300, 700, 5, 0};
    ck_assert_uint_eq(scripted_state(&fixture, 0)->heard, 9 + COVEY_COUNT(expected));
    ck_assert_mem_eq(&scripted_state(&fixture, 0)->words[9], expected, sizeof expected);
    ck_assert_uint_eq(scripted_state(&fixture, 0)->ticks[9], 3);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

typedef struct outcome {
    uint64_t hash, counts[COVEY_ROUNDS + 1];
} outcome;

static outcome run_random_actors(uint64_t seed, uint32_t threads, uint32_t share_above)
{
    covey_runtime_options options = {sizeof options, seed, threads, .share_above = share_above};
    covey_runtime *runtime;
    random_actors population;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    MUST(runtime, random_actors_init(&population, runtime, 700));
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
    outcome alone = run_random_actors(seed, 1, 0);
    ck_assert_uint_gt(alone.counts[COVEY_MESSAGES], 30000);
    ck_assert_uint_gt(alone.counts[COVEY_DEAD_LETTERS], 0);
    ck_assert_uint_ne(alone.hash, run_random_actors(seed + 100, 1, 0).hash);
    for (size_t i = 1; i < COVEY_COUNT(thread_counts); i++) {
        /* By default only the larger rounds are shared among threads, so mail passes between shared
         * and unshared rounds. */
        outcome shared = run_random_actors(seed, thread_counts[i], (_i + i) % 2);
        ck_assert_mem_eq(&shared, &alone, sizeof alone);
    }
}
END_TEST

void add_mail_order_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_rounds_mail_comes_by_sender_and_then_as_it_was_sent, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, delayed_mail_comes_by_when_it_was_sent_before_who_sent_it, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, random_programs_keep_the_order_and_one_hash_on_any_threads, 0, 6);
}
