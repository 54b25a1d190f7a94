/* Tests the keeper, with an editor: an actor that watches the map, and builds a wall whenever its
 * timer fires. */
#include "actors/map/keeper.h"

#include "tests/actors/suites.h"
#include "tests/actors/support/plain_map.h"

#define WALL_LENGTH 100

typedef struct keeper_fixture {
    covey_runtime *runtime;
    covey_id keeper, editor, flood;
} keeper_fixture;

typedef struct editor {
    uint64_t notices, version_seen;
} editor;

static const covey_field editor_fields[] = {COVEY_FIELD(editor, notices, COVEY_U64),
                                            COVEY_FIELD(editor, version_seen, COVEY_U64)};
static const covey_layout editor_state = COVEY_LAYOUT("mason", editor, editor_fields);
static const covey_layout build_type = COVEY_SIGNAL("build");

/* Pastes the bottom row a cell at a time. */
static void build(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    const keeper_fixture *fixture = covey_settings(context);
    for (uint32_t x = 0; x < WALL_LENGTH; x++) {
        covey_blob cell =
            covey_blob_of_words(covey_blobs_of(context), &(uint32_t){COVEY_WALL + 1 + x}, 1);
        covey_send(context, fixture->keeper, &covey_edit_type,
                   &(covey_edit){x, 9, 1, 1, COVEY_EDIT_PASTE, .cells = cell});
    }
}

static void on_map_changed(covey_context *context, void *state, const covey_message *message)
{
    editor *self = state;
    self->notices++;
    self->version_seen = covey_current_map(context, message->from)->version;
}

static void keeper_fixture_init(keeper_fixture *fixture, uint32_t threads)
{
    static const covey_handler handlers[] = {
        {.type = &build_type, .one = build},
        {.type = &covey_map_changed_type, .one = on_map_changed}};
    static const covey_behaviour behaviour = {sizeof behaviour, "mason", &editor_state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    covey_runtime *runtime = new_runtime(threads);
    covey_id kind = COVEY_NOBODY, watchers = COVEY_NOBODY;
    *fixture = (keeper_fixture){.runtime = runtime};
    MUST(runtime, covey_keeper_register(runtime, covey_map_new(NULL, 200, 10, NULL),
                                        &fixture->flood, &fixture->keeper));
    MUST(runtime, covey_runtime_register(runtime, &behaviour, fixture, &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, 1, &fixture->editor));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, 1, &fixture->flood));
    MUST(runtime, covey_runtime_group(runtime, COVEY_MAP_WATCHERS, &watchers));
    MUST(runtime, covey_runtime_join(runtime, watchers, fixture->editor));
}

static void post(const keeper_fixture *fixture, covey_edit edit)
{
    MUST(fixture->runtime,
         covey_runtime_send(fixture->runtime, fixture->keeper, &covey_edit_type, &edit));
}

/* Runs one more tick, and returns the map. */
static const covey_map *next_map(const keeper_fixture *fixture)
{
    MUST(fixture->runtime, covey_runtime_step(fixture->runtime, 1));
    return covey_blob_object(covey_runtime_blobs(fixture->runtime),
                             covey_runtime_bulletin(fixture->runtime, fixture->keeper),
                             &covey_map_blob);
}

static void assert_told(const keeper_fixture *fixture, uint64_t notices)
{
    const covey_id listeners[] = {fixture->editor, fixture->flood};
    for (size_t i = 0; i < COVEY_COUNT(listeners); i++) {
        const editor *listener = covey_runtime_state(fixture->runtime, listeners[i]);
        ck_assert_uint_eq(listener->notices, notices);
        ck_assert_uint_eq(listener->version_seen, notices);
    }
}

START_TEST(the_edits_of_a_tick_are_one_version_in_the_order_of_their_sending)
{
    keeper_fixture fixture;
    keeper_fixture_init(&fixture, thread_counts[_i]);
    for (uint32_t x = 0; x < 120; x++)
        post(&fixture, (covey_edit){x, 2, 50, 1, COVEY_EDIT_COST, .cost = x + 1});
    const covey_map *map = next_map(&fixture);
    ck_assert_uint_eq(map->version, 1);
    for (int32_t x = 0; x < 120; x++)
        ck_assert_int_eq(covey_map_cell(map, x, 2), x + 1);
    ck_assert_mem_eq(&map->changed, (&(covey_rectangle){1, 2, 168, 1}), sizeof map->changed);
    assert_told(&fixture, 1);
    ck_assert_ptr_eq(next_map(&fixture), map);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(edits_that_undo_one_another_make_no_version)
{
    keeper_fixture fixture;
    keeper_fixture_init(&fixture, 1);
    for (uint32_t x = 0; x < 70; x++)
        post(&fixture, (covey_edit){x, 0, 1, 10, .action = COVEY_EDIT_BLOCK});
    post(&fixture, (covey_edit){0, 0, 70, 10, .action = COVEY_EDIT_OPEN});
    post(&fixture, (covey_edit){200, 0, 5, 5, .action = COVEY_EDIT_BLOCK});
    ck_assert_uint_eq(next_map(&fixture)->version, 0);
    assert_told(&fixture, 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void build_in_phase(const keeper_fixture *fixture, uint32_t phase)
{
    MUST(fixture->runtime,
         covey_runtime_set_timer(fixture->runtime,
                                 (covey_timer){fixture->editor, &build_type, .phase = phase}));
}

START_TEST(late_edits_join_the_next_ticks_and_survive_a_snapshot_meanwhile)
{
    keeper_fixture first, second;
    keeper_fixture_init(&first, 2);
    keeper_fixture_init(&second, 1);
    build_in_phase(&first, 3);
    ck_assert_uint_eq(next_map(&first)->version, 0);
    void *bytes = NULL;
    size_t size = 0;
    MUST(first.runtime, covey_runtime_snapshot(first.runtime, &bytes, &size));
    MUST(second.runtime, covey_runtime_restore(second.runtime, bytes, size));
    covey_release(NULL, bytes);

    const keeper_fixture *both[] = {&first, &second};
    for (size_t i = 0; i < COVEY_COUNT(both); i++) {
        post(both[i], (covey_edit){0, 9, 1, 1, .action = COVEY_EDIT_OPEN});
        const covey_map *map = next_map(both[i]);
        ck_assert_uint_eq(covey_map_cell(map, 0, 9), 1);
        for (int32_t x = 1; x < WALL_LENGTH; x++)
            ck_assert_int_eq(covey_map_cell(map, x, 9), COVEY_WALL + 1 + x);
        assert_told(both[i], 1);
    }
    ck_assert_uint_eq(covey_runtime_hash(first.runtime), covey_runtime_hash(second.runtime));
    covey_runtime_destroy(first.runtime);
    covey_runtime_destroy(second.runtime);
}
END_TEST

START_TEST(a_tick_has_one_version_even_if_more_edits_come_in_its_first_phase)
{
    keeper_fixture fixture;
    keeper_fixture_init(&fixture, 1);
    post(&fixture, (covey_edit){0, 0, 1, 1, .action = COVEY_EDIT_BLOCK});
    build_in_phase(&fixture, 0);
    ck_assert_uint_eq(next_map(&fixture)->version, 1);
    const covey_map *map = next_map(&fixture);
    ck_assert(map->version == 2 && !covey_map_is_open(map, WALL_LENGTH - 1, 9));
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static const struct {
    covey_edit edit;
    uint32_t word;
    const char *complaint;
} faults[] = {{{1, 2, 1, 1, .action = 4}, 1, "its action"},
              {{1, 2, 1, 1, COVEY_EDIT_COST, .cost = 0}, 1, "its cost"},
              {{1, 2, 1, 1, COVEY_EDIT_COST, .cost = 128}, 1, "its cost"},
              {{1, 2, 2, 1, .action = COVEY_EDIT_PASTE}, 1, "a word to paste for each cell"},
              {{1, 2, 1, 1, .action = COVEY_EDIT_PASTE}, COVEY_WALL, "is not a cost"},
              {{1, 2, 1, 1, .action = COVEY_EDIT_PASTE}, 257, "is not a cost"}};

START_TEST(an_edit_that_makes_no_sense_ends_the_step_and_says_why)
{
    keeper_fixture fixture;
    keeper_fixture_init(&fixture, 1);
    covey_edit edit = faults[_i].edit;
    edit.cells = covey_blob_of_words(covey_runtime_blobs(fixture.runtime), &faults[_i].word, 1);
    post(&fixture, edit);
    ck_assert_int_eq(covey_runtime_step(fixture.runtime, 1), COVEY_ERROR_ACTOR);
    assert_contains(covey_runtime_error(fixture.runtime)->message, "the edit at (1, 2)");
    assert_contains(covey_runtime_error(fixture.runtime)->message, faults[_i].complaint);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_map_keeper_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_edits_of_a_tick_are_one_version_in_the_order_of_their_sending, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, edits_that_undo_one_another_make_no_version);
    tcase_add_test(tests, late_edits_join_the_next_ticks_and_survive_a_snapshot_meanwhile);
    tcase_add_test(tests, a_tick_has_one_version_even_if_more_edits_come_in_its_first_phase);
    tcase_add_loop_test(tests, an_edit_that_makes_no_sense_ends_the_step_and_says_why, 0,
                        COVEY_COUNT(faults));
}
