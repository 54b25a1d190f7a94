/* Tests annexes, the part of an actor's state that is stored only where it is used. */
#include "tests/runtime/suites.h"

#include <covey/blob.h>
#include <stdlib.h>

typedef struct extra {
    uint64_t tag;
    covey_blob papers;
} extra;

static const covey_field extra_fields[] = {COVEY_FIELD(extra, tag, COVEY_U64),
                                           COVEY_FIELD(extra, papers, COVEY_BLOB)};
static const covey_field seen_fields[] = {{"seen", COVEY_U64, 0, 8}};
static const covey_layout extra_type = COVEY_LAYOUT("luggage", extra, extra_fields);
static const covey_layout seen_state = COVEY_LAYOUT("seen", uint64_t, seen_fields);
static const covey_layout read_in_run_type = COVEY_SIGNAL("look"),
                          peek_type = COVEY_SIGNAL("glance");

static void store_extra(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    extra *own = covey_annex(context);
    if (own)
        *own = *(const extra *)message->data;
}

static void read_in_run(covey_context *context, const covey_run *run)
{
    const extra *all = covey_annexes(context);
    for (uint32_t lane = 0; all && lane < run->count; lane++)
        ((uint64_t *)run->states)[lane] += all[run->to.offsets[lane]].tag;
}

static void peek(covey_context *context, void *state, const covey_message *message)
{
    (void)message;
    const extra *own = covey_peek_annex(context);
    *(uint64_t *)state += own ? 100 * own->tag : 0;
}

static covey_id add_annex_actors(covey_runtime *runtime, const covey_layout *annex, size_t count)
{
    static const covey_handler handlers[] = {{&extra_type, .one = store_extra},
                                             {&read_in_run_type, .run = read_in_run},
                                             {&peek_type, .one = peek}};
    covey_behaviour behaviour = {sizeof behaviour, "traveller",           &seen_state,
                                 handlers,         COVEY_COUNT(handlers), .annex = annex};
    covey_id kind;
    MUST(runtime, covey_runtime_register(runtime, &behaviour, NULL, &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, count, NULL));
    return kind;
}

static void send_extra(covey_runtime *runtime, covey_id to, extra given)
{
    MUST(runtime, covey_runtime_send(runtime, to, &extra_type, &given));
    MUST(runtime, covey_runtime_step(runtime, 1));
}

START_TEST(an_actor_reads_back_its_own_annex_and_the_others_read_zeros)
{
    covey_runtime *runtime = new_runtime(thread_counts[_i]);
    covey_id kind = add_annex_actors(runtime, &extra_type, 600);
    MUST(runtime, covey_runtime_send(runtime, covey_actor_id(kind, 257), &covey_stop_type, NULL));
    send_extra(runtime, covey_actor_id(kind, 300), (extra){.tag = 7});
    MUST(runtime, covey_runtime_send(runtime, kind, &read_in_run_type, NULL));
    MUST(runtime, covey_runtime_send(runtime, kind, &peek_type, NULL));
    MUST(runtime, covey_runtime_step(runtime, 1));
    for (uint32_t number = 0; number < 600; number++) {
        const uint64_t *seen = covey_runtime_state(runtime, covey_actor_id(kind, number));
        ck_assert(number == 257 ? !seen : *seen == (number == 300 ? 707 : 0));
    }
    ck_assert_ptr_null(covey_runtime_annex(runtime, covey_actor_id(kind, 5)));
    ck_assert_ptr_null(covey_runtime_annex(runtime, covey_actor_id(kind, 257)));
    covey_runtime_destroy(runtime);
}
END_TEST

START_TEST(an_annex_that_is_back_at_zero_leaves_no_mark_on_the_hash_or_a_snapshot)
{
    covey_runtime *runtimes[] = {new_runtime(1), new_runtime(2)};
    covey_id id = covey_actor_id(add_annex_actors(runtimes[0], &extra_type, 9), 4);
    add_annex_actors(runtimes[1], &extra_type, 9);
    for (uint64_t tag = 2; tag--;) {
        send_extra(runtimes[0], id, (extra){.tag = tag});
        MUST(runtimes[1], covey_runtime_step(runtimes[1], 1));
        ck_assert((covey_runtime_hash(runtimes[0]) == covey_runtime_hash(runtimes[1])) == !tag);
    }
    size_t sizes[2];
    for (int i = 0; i < 2; i++) {
        void *bytes;
        MUST(runtimes[i], covey_runtime_snapshot(runtimes[i], &bytes, &sizes[i]));
        free(bytes);
        covey_runtime_destroy(runtimes[i]);
    }
    ck_assert_uint_eq(sizes[0], sizes[1]);
}
END_TEST

START_TEST(an_annex_keeps_its_blob_and_comes_back_from_a_snapshot)
{
    covey_runtime *first = new_runtime(1), *second = new_runtime(3), *bare = new_runtime(1);
    covey_id id = covey_actor_id(add_annex_actors(first, &extra_type, 600), 513);
    add_annex_actors(second, &extra_type, 0);
    add_annex_actors(bare, NULL, 0);
    static const uint32_t words[1 << 19] = {11};
    send_extra(first, id, (extra){5, covey_blob_of_words(covey_runtime_blobs(first), words, 1)});
    ck_assert(covey_blob_of_words(covey_runtime_blobs(first), words, COVEY_COUNT(words)));
    MUST(first, covey_runtime_step(first, 1)); /* this frees the large blob */

    void *bytes;
    size_t size, count;
    MUST(first, covey_runtime_snapshot(first, &bytes, &size));
    MUST(second, covey_runtime_restore(second, bytes, size));
    ck_assert_uint_eq(covey_runtime_hash(second), covey_runtime_hash(first));
    const extra *own = covey_runtime_annex(second, id);
    ck_assert_uint_eq(own->tag, 5);
    ck_assert_uint_eq(*covey_blob_words(covey_runtime_blobs(second), own->papers, &count), 11);
    ck_assert_int_eq(covey_runtime_restore(bare, bytes, size), COVEY_ERROR_INPUT);
    assert_contains(covey_runtime_error(bare)->message, "a field 'tag'");
    free(bytes);
    covey_runtime_destroy(first), covey_runtime_destroy(second), covey_runtime_destroy(bare);
}
END_TEST

START_TEST(an_annex_must_be_declared_and_must_not_repeat_a_field_of_the_state)
{
    covey_runtime *runtime = new_runtime(1);
    covey_behaviour twice = {sizeof twice, "twice", &seen_state, .annex = &seen_state};
    covey_id kind;
    ck_assert_int_eq(covey_runtime_register(runtime, &twice, NULL, &kind), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(runtime)->message, "both have a field 'seen'");
    kind = add_annex_actors(runtime, NULL, 1);
    MUST(runtime, covey_runtime_send(runtime, kind, &extra_type, NULL));
    ck_assert_int_eq(covey_runtime_step(runtime, 1), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(runtime)->message, "traveller/0 used an annex");
    covey_runtime_destroy(runtime);
}
END_TEST

void add_store_annexes_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_actor_reads_back_its_own_annex_and_the_others_read_zeros, 0, 4);
    tcase_add_test(tests, an_annex_that_is_back_at_zero_leaves_no_mark_on_the_hash_or_a_snapshot);
    tcase_add_test(tests, an_annex_keeps_its_blob_and_comes_back_from_a_snapshot);
    tcase_add_test(tests, an_annex_must_be_declared_and_must_not_repeat_a_field_of_the_state);
}
