/* Tests the path workers as other actors use them, by message, while the keeper edits the map. */
#include "actors/map/clearance.h"
#include "actors/map/keeper.h"
#include "actors/path/worker.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/path_fixture.h"

#include <stdlib.h>

#define MOST_REQUESTS 200

typedef struct reply {
    uint64_t tick, version; /* the tick is 0 until the reply comes */
    covey_path_result result;
} reply;

/* One actor, the asker, passes the host's mail on to the pool and stores the answers by tag. */
typedef struct pool_fixture {
    covey_runtime *runtime;
    covey_id keeper, paths, asker;
    uint64_t asked;
    reply replies[MOST_REQUESTS];
} pool_fixture;

static void pass_on(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const pool_fixture *self = covey_settings(context);
    covey_send(context, self->paths, message->type, message->data);
}

static void on_answer(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const covey_path_answer *answer = message->data;
    reply *noted = &((pool_fixture *)covey_settings(context))->replies[answer->tag];
    size_t count;
    const uint32_t *cells = covey_blob_words(covey_blobs_of(context), answer->cells, &count);
    uint32_t *copy = calloc(count + 1, sizeof *copy);
    if (copy && count)
        memcpy(copy, cells, count * sizeof *copy);
    *noted =
        (reply){covey_tick(context), answer->version, {answer->found, answer->length, copy, count}};
}

static const covey_handler asker_handlers[] = {
    {&covey_path_request_type, .one = pass_on},
    {&covey_cancel_type, .one = pass_on},
    {&covey_path_answer_type, .one = on_answer},
};
static const covey_behaviour asker = {sizeof asker, "asker", NULL, asker_handlers,
                                      .handler_count = COVEY_COUNT(asker_handlers)};

static pool_fixture *pool_fixture_new(covey_runtime *runtime, const plain_map *plain,
                                      uint32_t delay)
{
    static const covey_id no_flood = COVEY_NOBODY;
    pool_fixture *self = calloc(1, sizeof *self);
    ck_assert_ptr_nonnull(self);
    self->runtime = runtime;
    covey_id kind;
    covey_map *map = plain_to_map(plain, covey_runtime_allocator(runtime));
    MUST(runtime, covey_keeper_register(runtime, map, &no_flood, &self->keeper));
    MUST(runtime, covey_paths_register(runtime, delay, &self->paths));
    MUST(runtime, covey_runtime_register(runtime, &asker, self, &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, 1, &self->asker));
    return self;
}

static pool_fixture *new_drawn_fixture(uint32_t threads, const char *rows, uint32_t delay)
{
    plain_map plain = plain_drawn(rows);
    pool_fixture *self = pool_fixture_new(new_runtime(threads), &plain, delay);
    free(plain.cells);
    return self;
}

static void pool_fixture_destroy(pool_fixture *self)
{
    covey_runtime_destroy(self->runtime);
    for (size_t i = 0; i < MOST_REQUESTS; i++)
        free((void *)self->replies[i].result.cells);
    free(self);
}

static void post(pool_fixture *self, covey_id to, const covey_layout *type, const void *data)
{
    MUST(self->runtime, covey_runtime_send(self->runtime, to, type, data));
}

/* Asks for a path on the current version of the map. */
static void ask(pool_fixture *self, covey_path_request request)
{
    request.map = covey_runtime_bulletin(self->runtime, self->keeper);
    request.tag = self->asked++;
    post(self, self->asker, &covey_path_request_type, &request);
}

static void step(pool_fixture *self, uint32_t ticks)
{
    MUST(self->runtime, covey_runtime_step(self->runtime, ticks));
}

static uint64_t current_version(const pool_fixture *self)
{
    const covey_map *map =
        covey_blob_object(covey_runtime_blobs(self->runtime),
                          covey_runtime_bulletin(self->runtime, self->keeper), &covey_map_blob);
    return map->version;
}

START_TEST(asking_twice_and_both_ways_at_once_always_gives_4)
{
    pool_fixture *self = new_drawn_fixture(thread_counts[_i], "S...G", 2);
    for (int i = 0; i < 40; i++)
        ask(self, (covey_path_request){.from = i % 2 * 4, .to = 4 - i % 2 * 4});
    step(self, 3);
    for (int i = 0; i < 40; i++) {
        const covey_path_result *result = &self->replies[i].result;
        ck_assert_uint_eq(self->replies[i].tick, 3);
        ck_assert(result->found && result->length == 4 && result->count == 5);
        ck_assert_uint_eq(result->cells[4], 4 - i % 2 * 4);
    }
    pool_fixture_destroy(self);
}
END_TEST

/* Each tick asks for a path and toggles the door, so five newer versions are published before each
 * request is answered. */
START_TEST(searches_go_on_during_edits_and_answer_for_their_own_versions)
{
    enum {
        DELAY = 5,
        TICKS = 100
    };
    pool_fixture *self = new_drawn_fixture(thread_counts[_i], "S.d.G/.###./.....", DELAY);
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        ask(self, (covey_path_request){.to = 4});
        covey_edit door = {2, 0, 1, 1, .action = tick % 2 ? COVEY_EDIT_BLOCK : COVEY_EDIT_OPEN};
        post(self, self->keeper, &covey_edit_type, &door);
        step(self, 1);
        ck_assert_uint_eq(current_version(self), tick);
        ck_assert_uint_eq(covey_runtime_unanswered(self->runtime), tick < DELAY ? tick : DELAY);
    }
    step(self, DELAY);
    for (uint32_t i = 0; i < TICKS; i++) {
        ck_assert_uint_eq(self->replies[i].tick, i + 1 + DELAY);
        ck_assert_uint_eq(self->replies[i].version, i);
        ck_assert_double_eq(self->replies[i].result.length, i % 2 ? 8 : 4);
    }
    pool_fixture_destroy(self);
}
END_TEST

START_TEST(answers_are_right_and_the_same_on_any_number_of_threads)
{
    enum {
        FIXTURES = COVEY_COUNT(thread_counts),
        EACH_TICK = 5
    };
    uint64_t seed = 600 + _i;
    plain_map plain = plain_filled(80, 70, OPEN_CELL);
    pool_fixture *fixtures[FIXTURES];
    covey_path_request requests[EACH_TICK];
    for (size_t i = 0; i < FIXTURES; i++)
        fixtures[i] = pool_fixture_new(new_runtime(thread_counts[i]), &plain, 1);
    for (size_t first = 0; first < 100; first += EACH_TICK) {
        covey_edit edit = plain_random_edit(&seed, &plain, _i);
        for (size_t j = 0; j < EACH_TICK; j++)
            requests[j] = plain_random_request(&seed, &plain, j % 2);
        for (size_t i = 0; i < FIXTURES; i++) {
            for (size_t j = 0; j < EACH_TICK; j++)
                ask(fixtures[i], requests[j]);
            post(fixtures[i], fixtures[i]->keeper, &covey_edit_type, &edit);
            step(fixtures[i], 2);
            for (size_t j = first; j < first + EACH_TICK; j++)
                assert_same_result(&fixtures[i]->replies[j].result,
                                   &fixtures[0]->replies[j].result);
        }
        for (size_t j = 0; j < EACH_TICK; j++)
            plain_check(&plain, &requests[j], &fixtures[0]->replies[first + j].result);
        plain_edit(&plain, &edit);
    }
    for (size_t i = 0; i < FIXTURES; i++)
        pool_fixture_destroy(fixtures[i]);
    free(plain.cells);
}
END_TEST

START_TEST(a_cancelled_request_is_never_answered_and_a_later_one_is)
{
    plain_map plain = plain_winding(200, 201, 2);
    plain.cells[0] = 1;
    pool_fixture *self = pool_fixture_new(new_runtime(thread_counts[_i]), &plain, 3);
    for (int i = 0; i < 20; i++)
        ask(self, (covey_path_request){.to = covey_cell_word(199, 200)});
    step(self, 1);
    post(self, self->asker, &covey_cancel_type, NULL);
    ask(self, (covey_path_request){.to = 10});
    step(self, 6);
    for (int i = 0; i < 20; i++)
        ck_assert_uint_eq(self->replies[i].tick, 0);
    ck_assert_double_eq(self->replies[20].result.length, 19.5);
    ck_assert_uint_eq(covey_runtime_unanswered(self->runtime), 0);
    pool_fixture_destroy(self);
    free(plain.cells);
}
END_TEST

START_TEST(a_snapshot_keeps_an_unanswered_request_on_its_old_version)
{
    pool_fixture *before = new_drawn_fixture(2, "S.d.G/.###./.....", 4);
    ask(before, (covey_path_request){.to = 4});
    post(before, before->keeper, &covey_edit_type, &(covey_edit){.x = 2, .width = 1, .height = 1});
    step(before, 2);
    void *bytes;
    size_t size;
    MUST(before->runtime, covey_runtime_snapshot(before->runtime, &bytes, &size));
    pool_fixture *after = new_drawn_fixture(thread_counts[_i], "S.d.G/.###./.....", 4);
    MUST(after->runtime, covey_runtime_restore(after->runtime, bytes, size));
    after->asked = before->asked;
    ask(after, (covey_path_request){.to = 4});
    step(after, 5);
    ck_assert(after->replies[0].tick == 5 && after->replies[0].result.length == 4);
    ck_assert(after->replies[1].tick == 7 && after->replies[1].result.length == 8);
    covey_release(covey_runtime_allocator(before->runtime), bytes);
    pool_fixture_destroy(before);
    pool_fixture_destroy(after);
}
END_TEST

static size_t allocations_for(pool_fixture *self, watched_memory *memory,
                              covey_path_request request)
{
    size_t before = memory->calls;
    ask(self, request);
    step(self, 2);
    return memory->calls - before;
}

/* The baseline is what the runtime allocates to carry a request that needs no search. */
START_TEST(a_query_allocates_nothing_but_its_answer)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = 1,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    plain_map plain = plain_winding(100, 101, 1);
    pool_fixture *self = pool_fixture_new(runtime, &plain, 1);
    covey_path_request far = {.to = covey_cell_word(99, 100)}, wall = {.to = covey_cell_word(0, 1)};
    for (int i = 0; i < 3; i++)
        allocations_for(self, &memory, (covey_path_request){.to = 1});

    size_t baseline = allocations_for(self, &memory, wall), before = memory.calls;
    ck_assert(covey_blob_of_words(covey_runtime_blobs(runtime), &far.to, 1));
    size_t answer = memory.calls - before;
    ck_assert_uint_eq(allocations_for(self, &memory, far), baseline + answer);
    far.flags = COVEY_PATH_SMOOTH | COVEY_PATH_LENGTH_ONLY;
    ck_assert_uint_eq(allocations_for(self, &memory, far), baseline);
    pool_fixture_destroy(self);
    ck_assert_uint_eq(memory.live, 0);
    free(plain.cells);
}
END_TEST

START_TEST(a_request_that_makes_no_sense_ends_the_step_and_names_its_sender)
{
    pool_fixture *self = new_drawn_fixture(2, "S.G", 1);
    if (_i == 0)
        post(self, self->asker, &covey_path_request_type, &(covey_path_request){.map = 0});
    else if (_i == 1)
        ask(self, (covey_path_request){.clearance = COVEY_MAX_CLEARANCE + 1});
    else
        ask(self, (covey_path_request){.flags = 2 * COVEY_PATH_LENGTH_ONLY});
    ck_assert_int_eq(covey_runtime_step(self->runtime, 2), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(self->runtime)->message, "asker/0");
    pool_fixture_destroy(self);
}
END_TEST

void add_path_pool_tests(TCase *tests)
{
    int counts = COVEY_COUNT(thread_counts);
    tcase_add_loop_test(tests, asking_twice_and_both_ways_at_once_always_gives_4, 0, counts);
    tcase_add_loop_test(tests, searches_go_on_during_edits_and_answer_for_their_own_versions, 0,
                        counts);
    tcase_add_loop_test(tests, answers_are_right_and_the_same_on_any_number_of_threads, 0, 2);
    tcase_add_loop_test(tests, a_cancelled_request_is_never_answered_and_a_later_one_is, 0, counts);
    tcase_add_loop_test(tests, a_snapshot_keeps_an_unanswered_request_on_its_old_version, 0,
                        counts);
    tcase_add_test(tests, a_query_allocates_nothing_but_its_answer);
    tcase_add_loop_test(tests, a_request_that_makes_no_sense_ends_the_step_and_names_its_sender, 0,
                        3);
}
