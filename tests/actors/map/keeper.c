/* The keeper, with a mason who watches the map and builds a wall whenever its timer rings. */
#include "actors/map/keeper.h"

#include "tests/actors/suites.h"
#include "tests/actors/support/plain_map.h"

#define MASONS_WALL 100

typedef struct site {
    covey_runtime *runtime;
    covey_id keeper, mason, flood;
} site;

typedef struct mason {
    uint64_t notices, version_seen;
} mason;

static const covey_field mason_fields[] = {COVEY_FIELD(mason, notices, COVEY_U64),
                                           COVEY_FIELD(mason, version_seen, COVEY_U64)};
static const covey_layout mason_state = COVEY_LAYOUT("mason", mason, mason_fields);
static const covey_layout build_type = COVEY_SIGNAL("build");

/* Pastes the bottom row a cell at a time. */
static void build(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    const site *place = covey_settings(context);
    for (uint32_t x = 0; x < MASONS_WALL; x++) {
        covey_blob cell =
            covey_blob_of_words(covey_blobs_of(context), &(uint32_t){COVEY_WALL + 1 + x}, 1);
        covey_send(context, place->keeper, &covey_edit_type,
                   &(covey_edit){x, 9, 1, 1, COVEY_EDIT_PASTE, .cells = cell});
    }
}

static void notice(covey_context *context, void *state, const covey_message *message)
{
    mason *self = state;
    self->notices++;
    self->version_seen = covey_current_map(context, message->from)->version;
}

static void open_site(site *place, uint32_t threads)
{
    static const covey_handler handlers[] = {{.type = &build_type, .one = build},
                                             {.type = &covey_map_changed_type, .one = notice}};
    static const covey_behaviour behaviour = {sizeof behaviour, "mason", &mason_state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    covey_runtime *runtime = new_runtime(threads);
    covey_id kind = COVEY_NOBODY, watchers = COVEY_NOBODY;
    *place = (site){.runtime = runtime};
    MUST(runtime, covey_keeper_register(runtime, covey_map_new(NULL, 200, 10, NULL), &place->flood,
                                        &place->keeper));
    MUST(runtime, covey_runtime_register(runtime, &behaviour, place, &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, 1, &place->mason));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, 1, &place->flood));
    MUST(runtime, covey_runtime_group(runtime, COVEY_MAP_WATCHERS, &watchers));
    MUST(runtime, covey_runtime_join(runtime, watchers, place->mason));
}

static void post(const site *place, covey_edit edit)
{
    MUST(place->runtime,
         covey_runtime_send(place->runtime, place->keeper, &covey_edit_type, &edit));
}

/* The map after one more tick. */
static const covey_map *next_map(const site *place)
{
    MUST(place->runtime, covey_runtime_step(place->runtime, 1));
    return covey_blob_object(covey_runtime_blobs(place->runtime),
                             covey_runtime_bulletin(place->runtime, place->keeper),
                             &covey_map_blob);
}

static void assert_told(const site *place, uint64_t notices)
{
    const covey_id listeners[] = {place->mason, place->flood};
    for (size_t i = 0; i < COVEY_COUNT(listeners); i++) {
        const mason *listener = covey_runtime_state(place->runtime, listeners[i]);
        ck_assert_uint_eq(listener->notices, notices);
        ck_assert_uint_eq(listener->version_seen, notices);
    }
}

START_TEST(the_edits_of_a_tick_are_one_version_in_the_order_of_their_sending)
{
    site place;
    open_site(&place, thread_counts[_i]);
    for (uint32_t x = 0; x < 120; x++)
        post(&place, (covey_edit){x, 2, 50, 1, COVEY_EDIT_COST, .cost = x + 1});
    const covey_map *map = next_map(&place);
    ck_assert_uint_eq(map->version, 1);
    for (int32_t x = 0; x < 120; x++)
        ck_assert_int_eq(covey_map_cell(map, x, 2), x + 1);
    ck_assert_mem_eq(&map->changed, (&(covey_rectangle){1, 2, 168, 1}), sizeof map->changed);
    assert_told(&place, 1);
    ck_assert_ptr_eq(next_map(&place), map);
    covey_runtime_destroy(place.runtime);
}
END_TEST

START_TEST(edits_that_undo_one_another_make_no_version)
{
    site place;
    open_site(&place, 1);
    for (uint32_t x = 0; x < 70; x++)
        post(&place, (covey_edit){x, 0, 1, 10, .action = COVEY_EDIT_BLOCK});
    post(&place, (covey_edit){0, 0, 70, 10, .action = COVEY_EDIT_OPEN});
    post(&place, (covey_edit){200, 0, 5, 5, .action = COVEY_EDIT_BLOCK});
    ck_assert_uint_eq(next_map(&place)->version, 0);
    assert_told(&place, 0);
    covey_runtime_destroy(place.runtime);
}
END_TEST

static void build_in_phase(const site *place, uint32_t phase)
{
    MUST(place->runtime,
         covey_runtime_set_timer(place->runtime,
                                 (covey_timer){place->mason, &build_type, .phase = phase}));
}

START_TEST(late_edits_join_the_next_ticks_and_survive_a_snapshot_meanwhile)
{
    site first, second;
    open_site(&first, 2);
    open_site(&second, 1);
    build_in_phase(&first, 3);
    ck_assert_uint_eq(next_map(&first)->version, 0);
    void *bytes = NULL;
    size_t size = 0;
    MUST(first.runtime, covey_runtime_snapshot(first.runtime, &bytes, &size));
    MUST(second.runtime, covey_runtime_restore(second.runtime, bytes, size));
    covey_release(NULL, bytes);

    const site *both[] = {&first, &second};
    for (size_t i = 0; i < COVEY_COUNT(both); i++) {
        post(both[i], (covey_edit){0, 9, 1, 1, .action = COVEY_EDIT_OPEN});
        const covey_map *map = next_map(both[i]);
        ck_assert_uint_eq(covey_map_cell(map, 0, 9), 1);
        for (int32_t x = 1; x < MASONS_WALL; x++)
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
    site place;
    open_site(&place, 1);
    post(&place, (covey_edit){0, 0, 1, 1, .action = COVEY_EDIT_BLOCK});
    build_in_phase(&place, 0);
    ck_assert_uint_eq(next_map(&place)->version, 1);
    const covey_map *map = next_map(&place);
    ck_assert(map->version == 2 && !covey_map_is_open(map, MASONS_WALL - 1, 9));
    covey_runtime_destroy(place.runtime);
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
    site place;
    open_site(&place, 1);
    covey_edit edit = faults[_i].edit;
    edit.cells = covey_blob_of_words(covey_runtime_blobs(place.runtime), &faults[_i].word, 1);
    post(&place, edit);
    ck_assert_int_eq(covey_runtime_step(place.runtime, 1), COVEY_ERROR_ACTOR);
    assert_contains(covey_runtime_error(place.runtime)->message, "the edit at (1, 2)");
    assert_contains(covey_runtime_error(place.runtime)->message, faults[_i].complaint);
    covey_runtime_destroy(place.runtime);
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
