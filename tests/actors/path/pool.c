/* The workers as other actors meet them: by message, while the keeper edits the map. */
#include "actors/map/clearance.h"
#include "actors/map/keeper.h"
#include "actors/path/worker.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/path_fixture.h"

#include <stdlib.h>

#define MOST_REQUESTS 200

typedef struct reply {
    uint64_t tick, version; /* the tick is 0 until it comes */
    covey_path_result finding;
} reply;

/* One actor, the asker, passes the host's mail on to the pool and notes the answers by tag. */
typedef struct office {
    covey_runtime *runtime;
    covey_id keeper, paths, asker;
    uint64_t asked;
    reply replies[MOST_REQUESTS];
} office;

static void pass_on(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const office *self = covey_settings(context);
    covey_send(context, self->paths, message->type, message->data);
}

static void note(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const covey_path_answer *answer = message->data;
    reply *noted = &((office *)covey_settings(context))->replies[answer->tag];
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
    {&covey_path_answer_type, .one = note},
};
static const covey_behaviour asker = {sizeof asker, "asker", NULL, asker_handlers,
                                      .handler_count = COVEY_COUNT(asker_handlers)};

static office *open_office(covey_runtime *runtime, const plain_map *plain, uint32_t delay)
{
    static const covey_id no_flood = COVEY_NOBODY;
    office *self = calloc(1, sizeof *self);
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

static office *open_drawn(uint32_t threads, const char *rows, uint32_t delay)
{
    plain_map plain = plain_drawn(rows);
    office *self = open_office(new_runtime(threads), &plain, delay);
    free(plain.cells);
    return self;
}

static void close_office(office *self)
{
    covey_runtime_destroy(self->runtime);
    for (size_t i = 0; i < MOST_REQUESTS; i++)
        free((void *)self->replies[i].finding.cells);
    free(self);
}

static void post(office *self, covey_id to, const covey_layout *type, const void *data)
{
    MUST(self->runtime, covey_runtime_send(self->runtime, to, type, data));
}

/* On the map as it now is. */
static void ask(office *self, covey_path_request request)
{
    request.map = covey_runtime_bulletin(self->runtime, self->keeper);
    request.tag = self->asked++;
    post(self, self->asker, &covey_path_request_type, &request);
}

static void step(office *self, uint32_t ticks)
{
    MUST(self->runtime, covey_runtime_step(self->runtime, ticks));
}

static uint64_t current_version(const office *self)
{
    const covey_map *map =
        covey_blob_object(covey_runtime_blobs(self->runtime),
                          covey_runtime_bulletin(self->runtime, self->keeper), &covey_map_blob);
    return map->version;
}

START_TEST(asking_twice_and_both_ways_at_once_always_gives_4)
{
    office *self = open_drawn(thread_counts[_i], "S...G", 2);
    for (int i = 0; i < 40; i++)
        ask(self, (covey_path_request){.from = i % 2 * 4, .to = 4 - i % 2 * 4});
    step(self, 3);
    for (int i = 0; i < 40; i++) {
        const covey_path_result *finding = &self->replies[i].finding;
        ck_assert_uint_eq(self->replies[i].tick, 3);
        ck_assert(finding->found && finding->length == 4 && finding->count == 5);
        ck_assert_uint_eq(finding->cells[4], 4 - i % 2 * 4);
    }
    close_office(self);
}
END_TEST

/* Each tick asks and toggles the door, so every request sees five newer versions published before
 * it is answered. */
START_TEST(searches_go_on_during_edits_and_answer_for_their_own_versions)
{
    enum {
        DELAY = 5,
        TICKS = 100
    };
    office *self = open_drawn(thread_counts[_i], "S.d.G/.###./.....", DELAY);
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
        ck_assert_double_eq(self->replies[i].finding.length, i % 2 ? 8 : 4);
    }
    close_office(self);
}
END_TEST

START_TEST(answers_are_right_and_the_same_on_any_number_of_threads)
{
    enum {
        OFFICES = COVEY_COUNT(thread_counts),
        EACH_TICK = 5
    };
    uint64_t seed = 600 + _i;
    plain_map plain = plain_filled(80, 70, OPEN_CELL);
    office *offices[OFFICES];
    covey_path_request requests[EACH_TICK];
    for (size_t i = 0; i < OFFICES; i++)
        offices[i] = open_office(new_runtime(thread_counts[i]), &plain, 1);
    for (size_t first = 0; first < 100; first += EACH_TICK) {
        covey_edit edit = plain_random_edit(&seed, &plain, _i);
        for (size_t j = 0; j < EACH_TICK; j++)
            requests[j] = plain_random_request(&seed, &plain, j % 2);
        for (size_t i = 0; i < OFFICES; i++) {
            for (size_t j = 0; j < EACH_TICK; j++)
                ask(offices[i], requests[j]);
            post(offices[i], offices[i]->keeper, &covey_edit_type, &edit);
            step(offices[i], 2);
            for (size_t j = first; j < first + EACH_TICK; j++)
                assert_same_finding(&offices[i]->replies[j].finding,
                                    &offices[0]->replies[j].finding);
        }
        for (size_t j = 0; j < EACH_TICK; j++)
            plain_check(&plain, &requests[j], &offices[0]->replies[first + j].finding);
        plain_edit(&plain, &edit);
    }
    for (size_t i = 0; i < OFFICES; i++)
        close_office(offices[i]);
    free(plain.cells);
}
END_TEST

START_TEST(a_cancelled_request_is_never_answered_and_a_later_one_is)
{
    plain_map plain = plain_winding(200, 201, 2);
    plain.cells[0] = 1;
    office *self = open_office(new_runtime(thread_counts[_i]), &plain, 3);
    for (int i = 0; i < 20; i++)
        ask(self, (covey_path_request){.to = covey_cell_word(199, 200)});
    step(self, 1);
    post(self, self->asker, &covey_cancel_type, NULL);
    ask(self, (covey_path_request){.to = 10});
    step(self, 6);
    for (int i = 0; i < 20; i++)
        ck_assert_uint_eq(self->replies[i].tick, 0);
    ck_assert_double_eq(self->replies[20].finding.length, 19.5);
    ck_assert_uint_eq(covey_runtime_unanswered(self->runtime), 0);
    close_office(self);
    free(plain.cells);
}
END_TEST

START_TEST(a_snapshot_keeps_an_unanswered_request_on_its_old_version)
{
    office *before = open_drawn(2, "S.d.G/.###./.....", 4);
    ask(before, (covey_path_request){.to = 4});
    post(before, before->keeper, &covey_edit_type, &(covey_edit){.x = 2, .width = 1, .height = 1});
    step(before, 2);
    void *bytes;
    size_t size;
    MUST(before->runtime, covey_runtime_snapshot(before->runtime, &bytes, &size));
    office *after = open_drawn(thread_counts[_i], "S.d.G/.###./.....", 4);
    MUST(after->runtime, covey_runtime_restore(after->runtime, bytes, size));
    after->asked = before->asked;
    ask(after, (covey_path_request){.to = 4});
    step(after, 5);
    ck_assert(after->replies[0].tick == 5 && after->replies[0].finding.length == 4);
    ck_assert(after->replies[1].tick == 7 && after->replies[1].finding.length == 8);
    covey_release(covey_runtime_allocator(before->runtime), bytes);
    close_office(before);
    close_office(after);
}
END_TEST

static size_t allocations_for(office *self, watched_memory *memory, covey_path_request request)
{
    size_t before = memory->calls;
    ask(self, request);
    step(self, 2);
    return memory->calls - before;
}

/* The yardstick is what the runtime spends on carrying a request that needs no search. */
START_TEST(a_query_allocates_nothing_but_its_answer)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = 1,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    plain_map plain = plain_winding(100, 101, 1);
    office *self = open_office(runtime, &plain, 1);
    covey_path_request far = {.to = covey_cell_word(99, 100)}, wall = {.to = covey_cell_word(0, 1)};
    for (int i = 0; i < 3; i++)
        allocations_for(self, &memory, (covey_path_request){.to = 1});

    size_t carriage = allocations_for(self, &memory, wall), before = memory.calls;
    ck_assert(covey_blob_of_words(covey_runtime_blobs(runtime), &far.to, 1));
    size_t answer = memory.calls - before;
    ck_assert_uint_eq(allocations_for(self, &memory, far), carriage + answer);
    far.flags = COVEY_PATH_SMOOTH | COVEY_PATH_LENGTH_ONLY;
    ck_assert_uint_eq(allocations_for(self, &memory, far), carriage);
    close_office(self);
    ck_assert_uint_eq(memory.live, 0);
    free(plain.cells);
}
END_TEST

START_TEST(a_request_that_makes_no_sense_ends_the_step_and_names_its_sender)
{
    office *self = open_drawn(2, "S.G", 1);
    if (_i == 0)
        post(self, self->asker, &covey_path_request_type, &(covey_path_request){.map = 0});
    else if (_i == 1)
        ask(self, (covey_path_request){.clearance = COVEY_MAX_CLEARANCE + 1});
    else
        ask(self, (covey_path_request){.flags = 2 * COVEY_PATH_LENGTH_ONLY});
    ck_assert_int_eq(covey_runtime_step(self->runtime, 2), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(self->runtime)->message, "asker/0");
    close_office(self);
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
