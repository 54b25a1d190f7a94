/* Tests how long blobs and bulletins live, and how they are hashed and saved. */
#include "tests/runtime/suites.h"

#include <covey/blob.h>

#include <stdlib.h>

enum {
    PRODUCERS = 600,
    WORDS = 500
};

/* In each tick, a producer makes a blob of the tick and its own number. It keeps its first blob for
 * ever, and sends each blob to itself with a delay. Producer 7 also publishes them. */
typedef struct producer {
    covey_blob first;
    uint64_t sum; /* of the last word of each blob that it has received or read in the bulletin */
} producer;

static const covey_field producer_fields[] = {COVEY_FIELD(producer, first, COVEY_BLOB),
                                              COVEY_FIELD(producer, sum, COVEY_U64)};
static const covey_field blob_message_fields[] = {{"contents", COVEY_BLOB, 0, sizeof(covey_blob)}};
static const covey_layout producer_state = COVEY_LAYOUT("hoarder", producer, producer_fields);
static const covey_layout blob_message_type =
    COVEY_LAYOUT("parcel", covey_blob, blob_message_fields);
static const covey_layout produce_type = COVEY_SIGNAL("hoard");

static uint32_t last_word(const covey_blobs *blobs, covey_blob blob)
{
    size_t count;
    const uint32_t *words = covey_blob_words(blobs, blob, &count);
    return words ? words[count - 1] : 0;
}

static void produce(covey_context *context, void *state, const covey_message *message)
{
    producer *self = state;
    uint32_t words[WORDS] = {covey_number_of(message->to),
                             [WORDS - 1] = (uint32_t)covey_tick(context)};
    covey_blob blob = covey_blob_of_words(covey_blobs_of(context), words, WORDS);
    self->first = self->first ? self->first : blob;
    self->sum +=
        1000 * (uint64_t)last_word(covey_blobs_of(context), covey_bulletin(context, message->to));
    covey_send_after(context, 3, message->to, &blob_message_type, &blob);
    if (words[0] == 7)
        covey_publish(context, blob);
}

static void on_blob(covey_context *context, void *state, const covey_message *message)
{
    ((producer *)state)->sum +=
        last_word(covey_blobs_of(context), *(const covey_blob *)message->data);
}

static covey_id add_producers(covey_runtime *runtime)
{
    static const covey_handler handlers[] = {{&produce_type, .one = produce},
                                             {&blob_message_type, .one = on_blob}};
    static const covey_behaviour behaviour = {sizeof behaviour, "hoarder", &producer_state,
                                              handlers, .handler_count = 2};
    covey_id kind;
    MUST(runtime, covey_runtime_register(runtime, &behaviour, NULL, &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, PRODUCERS, NULL));
    MUST(runtime, covey_runtime_set_timer(runtime, (covey_timer){kind, &produce_type, .every = 1}));
    return kind;
}

START_TEST(blobs_last_while_a_state_a_message_or_a_bulletin_holds_them_and_no_longer)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = thread_counts[_i], .share_above = 1,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    covey_id kind = add_producers(runtime);
    MUST(runtime, covey_runtime_step(runtime, 50));
    for (uint32_t number = 0; number < PRODUCERS; number++) {
        const producer *self = covey_runtime_state(runtime, covey_actor_id(kind, number));
        ck_assert_uint_eq(last_word(covey_runtime_blobs(runtime), self->first), 1);
        /* The sum is over the bulletins of ticks 1 to 49, and the messages of ticks 1 to 47. */
        ck_assert_uint_eq(self->sum, 1000 * (49 * 50 / 2) + 47 * 48 / 2);
    }
    /* Each producer has made 50 blobs, and holds 4. */
    ck_assert_uint_lt(memory.live, (size_t)10 * PRODUCERS);
    covey_runtime_destroy(runtime);
    ck_assert_uint_eq(memory.live, 0);
}
END_TEST

START_TEST(a_snapshot_carries_blobs_and_the_hash_ignores_their_handles)
{
    covey_runtime *runtimes[] = {new_runtime(3), new_runtime(thread_counts[_i])};
    void *bytes[2];
    size_t sizes[2];
    add_producers(runtimes[0]);
    add_producers(runtimes[1]);
    MUST(runtimes[0], covey_runtime_step(runtimes[0], 5));
    MUST(runtimes[1], covey_runtime_step(runtimes[1], 2));
    MUST(runtimes[0], covey_runtime_snapshot(runtimes[0], &bytes[0], &sizes[0]));
    MUST(runtimes[1], covey_runtime_restore(runtimes[1], bytes[0], sizes[0]));
    free(bytes[0]);
    for (int i = 0; i < 2; i++) {
        MUST(runtimes[i], covey_runtime_step(runtimes[i], 2));
        MUST(runtimes[i], covey_runtime_snapshot(runtimes[i], &bytes[i], &sizes[i]));
    }
    ck_assert_uint_eq(covey_runtime_hash(runtimes[0]), covey_runtime_hash(runtimes[1]));
    ck_assert(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0);
    for (int i = 0; i < 2; i++) {
        free(bytes[i]);
        covey_runtime_destroy(runtimes[i]);
    }
}
END_TEST

START_TEST(the_hash_sees_what_is_in_a_blob_and_a_stale_handle_is_no_blob)
{
    covey_runtime *runtime = new_runtime(1);
    covey_blobs *blobs = covey_runtime_blobs(runtime);
    covey_id kind = add_producers(runtime);
    const uint32_t contents[][2] = {{1, 2}, {2, 1}, {1, 2}};
    uint64_t hashes[3];
    covey_blob blob = 0;
    for (int i = 0; i < 3; i++) {
        blob = covey_blob_of_words(blobs, contents[i], 2);
        MUST(runtime, covey_runtime_publish(runtime, kind, blob));
        hashes[i] = covey_runtime_hash(runtime);
    }
    ck_assert(hashes[0] != hashes[1] && hashes[0] == hashes[2]);
    MUST(runtime, covey_runtime_step(runtime, 8));
    ck_assert_uint_eq(last_word(blobs, blob), 0);
    ck_assert_uint_eq(last_word(blobs, UINT64_MAX), 0);
    ck_assert_int_eq(covey_runtime_publish(runtime, kind, blob), COVEY_ERROR_ARGUMENT);
    covey_runtime_destroy(runtime);
}
END_TEST

void add_store_blobs_tests(TCase *tests)
{
    tcase_add_loop_test(tests,
                        blobs_last_while_a_state_a_message_or_a_bulletin_holds_them_and_no_longer,
                        0, COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, a_snapshot_carries_blobs_and_the_hash_ignores_their_handles, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, the_hash_sees_what_is_in_a_blob_and_a_stale_handle_is_no_blob);
}
