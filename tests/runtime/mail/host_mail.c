/* Tests mail to the host, and posts from other threads. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

#include <covey/blob.h>
#include <pthread.h>

static void tell_the_host(covey_context *context, const script_fixture *fixture,
                          scripted_actor *self, const covey_message *message)
{
    (void)fixture, (void)self;
    send_word(context, COVEY_HOST, word_in(message));
    send_word(context, COVEY_HOST, word_in(message) + 1);
    covey_send_after(context, 1, COVEY_HOST, &signal_a_type, NULL);
}

START_TEST(the_host_gets_its_mail_in_canonical_order_until_the_next_step)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), 700, tell_the_host);
    host_send_word(&fixture, fixture.kind, 10);
    step(&fixture, 1);
    MUST(fixture.runtime, covey_runtime_step_on(fixture.runtime, 1));
    size_t count;
    const covey_letter *letters = covey_runtime_inbox(fixture.runtime, &count);
    ck_assert_uint_eq(count, 2100);
    for (uint32_t i = 0; i < 1400; i++)
        ck_assert(letters[i].tick == 1 && letters[i].from == scripted_id(&fixture, i / 2) &&
                  *(const uint32_t *)letters[i].data == 10 + i % 2);
    for (uint32_t i = 1400; i < 2100; i++)
        ck_assert(letters[i].tick == 2 && letters[i].from == scripted_id(&fixture, i - 1400) &&
                  letters[i].type == &signal_a_type);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_DEAD_LETTERS), 0);
    step(&fixture, 1);
    covey_runtime_inbox(fixture.runtime, &count);
    ck_assert_uint_eq(count, 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(an_inbox_that_outgrows_the_mail_limit_names_the_sender)
{
    covey_runtime *runtime;
    covey_runtime_options options = {sizeof options, .threads = 1, .max_mail_bytes = 4000};
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    script_fixture fixture;
    script_fixture_init(&fixture, runtime, 1, tell_the_host);
    MUST(runtime,
         covey_runtime_set_timer(runtime, (covey_timer){fixture.kind, &signal_b_type, .every = 1}));
    for (int i = 0; i < 100; i++)
        step(&fixture, 1);
    ck_assert_int_eq(covey_runtime_step(runtime, 100), COVEY_ERROR_LIMIT);
    assert_contains(covey_runtime_error(runtime)->message,
                    "puppet/0 was the busiest sender when the host's inbox passed 4000");
    covey_runtime_destroy(runtime);
}
END_TEST

/* Each word from the host brings back two letters of 36 bytes, and a tick later one of 32. The
 * replies to the last word pass the limit. */
START_TEST(a_full_inbox_blames_the_busiest_sender_and_not_the_last)
{
    covey_runtime *runtime;
    covey_runtime_options options = {sizeof options, .threads = 1, .max_mail_bytes = 26ULL * 104};
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    script_fixture fixture;
    script_fixture_init(&fixture, runtime, 3, tell_the_host);
    host_send_word(&fixture, scripted_id(&fixture, 0), 1);
    for (int i = 0; i < 25; i++) {
        host_send_word(&fixture, scripted_id(&fixture, 1), 1);
        MUST(runtime, covey_runtime_step_on(runtime, 1));
    }
    host_send_word(&fixture, scripted_id(&fixture, 2), 1);
    ck_assert_int_eq(covey_runtime_step_on(runtime, 1), COVEY_ERROR_LIMIT);
    assert_contains(covey_runtime_error(runtime)->message, "puppet/1 was the busiest sender when");
    covey_runtime_destroy(runtime);
}
END_TEST

#define POSTS 2000

static void count_in_order(covey_context *context, const script_fixture *fixture,
                           scripted_actor *self, const covey_message *message)
{
    (void)fixture;
    if (word_in(message) != self->value++)
        covey_fail(context, "a post came out of turn");
}

typedef struct poster {
    const script_fixture *fixture;
    uint32_t number;
    pthread_t thread;
} poster;

static void *post_words(void *argument)
{
    const poster *self = argument;
    for (uint32_t word = 0; word < POSTS; word++)
        covey_runtime_post(self->fixture->runtime, scripted_id(self->fixture, self->number),
                           &word_type, &word, NULL);
    return NULL;
}

START_TEST(posts_from_other_threads_during_steps_all_arrive_in_their_order)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(2), 3, count_in_order);
    poster posters[3];
    for (uint32_t i = 0; i < 3; i++) {
        posters[i] = (poster){.fixture = &fixture, .number = i};
        ck_assert_int_eq(pthread_create(&posters[i].thread, NULL, post_words, &posters[i]), 0);
    }
    for (uint32_t i = 0; i < 3; i++) {
        step(&fixture, 200);
        pthread_join(posters[i].thread, NULL);
    }
    step(&fixture, 1);
    for (uint32_t i = 0; i < 3; i++)
        ck_assert_uint_eq(scripted_state(&fixture, i)->value, POSTS);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(a_post_may_hold_no_blob_and_one_of_an_unknown_type_is_a_dead_letter)
{
    static const covey_field fields[] = {{"blob", COVEY_BLOB, 0, 8}};
    static const covey_layout blob_message = COVEY_LAYOUT("parcel", covey_blob, fields);
    static const covey_layout unknown = COVEY_SIGNAL("stranger");
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 1, NULL);
    covey_error error;
    ck_assert_int_eq(covey_runtime_post(fixture.runtime, fixture.kind, &blob_message, NULL, &error),
                     COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "'parcel' holds a blob");
    ck_assert_int_eq(covey_runtime_post(fixture.runtime, fixture.kind, NULL, NULL, NULL),
                     COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_runtime_post(fixture.runtime, fixture.kind, &unknown, NULL, NULL),
                     COVEY_OK);
    step(&fixture, 1);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_DEAD_LETTERS), 1);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(a_post_that_waits_is_in_no_hash_and_outlasts_a_restore)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 1, count_in_order);
    void *bytes;
    size_t size;
    MUST(fixture.runtime, covey_runtime_snapshot(fixture.runtime, &bytes, &size));
    uint64_t hash = covey_runtime_hash(fixture.runtime);
    ck_assert_int_eq(covey_runtime_post(fixture.runtime, fixture.kind, &word_type, NULL, NULL),
                     COVEY_OK);
    ck_assert_uint_eq(covey_runtime_hash(fixture.runtime), hash);
    MUST(fixture.runtime, covey_runtime_restore(fixture.runtime, bytes, size));
    step(&fixture, 1);
    ck_assert_uint_eq(scripted_state(&fixture, 0)->value, 1);
    covey_release(covey_runtime_allocator(fixture.runtime), bytes);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_mail_host_mail_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_host_gets_its_mail_in_canonical_order_until_the_next_step, 0, 4);
    tcase_add_test(tests, an_inbox_that_outgrows_the_mail_limit_names_the_sender);
    tcase_add_test(tests, a_full_inbox_blames_the_busiest_sender_and_not_the_last);
    tcase_add_test(tests, posts_from_other_threads_during_steps_all_arrive_in_their_order);
    tcase_add_test(tests, a_post_that_waits_is_in_no_hash_and_outlasts_a_restore);
    tcase_add_test(tests, a_post_may_hold_no_blob_and_one_of_an_unknown_type_is_a_dead_letter);
}
