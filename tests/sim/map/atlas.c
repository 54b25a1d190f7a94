/* Tests an atlas as a host uses it. The map is a corridor with a door, where the path is 4 long
 * when the door is open and 8 when it is shut. */
#include <covey/atlas.h>

#include "tests/sim/suites.h"

#define W (COVEY_WALL + 1)
#define TRIPS 300
#define TRIPS_BETWEEN_CHANGES 50
#define CHANGES (TRIPS / TRIPS_BETWEEN_CHANGES)

static const uint8_t corridor[] = {1, 1, 1, 1, 1, 1, W, W, W, 1, 1, 1, 1, 1, 1};

typedef struct search_plan {
    covey_trip trips[TRIPS];
    covey_change changes[CHANGES];
    covey_search_order order;
    size_t taken, wanted, wrong;
} search_plan;

static bool check_route(void *user, const covey_route *route)
{
    search_plan *all = user;
    uint64_t version = route->trip / TRIPS_BETWEEN_CHANGES + 1;
    size_t length = version % 2 ? 8 : 4;
    all->wrong += route->trip != all->taken || route->version != version || !route->found ||
                  route->length != (double)length || route->cell_count != length + 1 ||
                  route->cells[0] != all->trips[route->trip].from;
    return ++all->taken < all->wanted;
}

/* The door is shut for the first trips, pasted open for the next, and so on. */
static void plan_search(search_plan *all)
{
    static const uint32_t open = 1;
    *all = (search_plan){.order = {sizeof all->order, all->trips, TRIPS, all->changes, CHANGES,
                                   .take = check_route, .user = all},
                         .wanted = SIZE_MAX};
    for (uint32_t i = 0; i < TRIPS; i++)
        all->trips[i] = (covey_trip){i % 2 * 4, 4 - i % 2 * 4};
    for (size_t i = 0; i < CHANGES; i++)
        all->changes[i] =
            (covey_change){i * TRIPS_BETWEEN_CHANGES,
                           {2, 0, 1, 1, .action = i % 2 ? COVEY_EDIT_PASTE : COVEY_EDIT_BLOCK},
                           &open};
}

static covey_atlas *open_corridor(uint32_t threads)
{
    covey_runtime_options options = {sizeof options, .threads = threads};
    covey_atlas *atlas = NULL;
    ck_assert_int_eq(covey_atlas_open(&atlas, 5, 3, corridor, &options, NULL), COVEY_OK);
    return atlas;
}

START_TEST(each_trip_is_answered_in_order_on_the_map_as_it_then_was)
{
    covey_atlas *atlas = open_corridor(thread_counts[_i]);
    search_plan all;
    plan_search(&all);
    ck_assert_int_eq(covey_atlas_search(atlas, &all.order, NULL), COVEY_OK);
    ck_assert_uint_eq(all.taken, TRIPS);
    ck_assert_uint_eq(all.wrong, 0);
    covey_atlas_close(atlas);
}
END_TEST

static bool keep_route(void *user, const covey_route *route)
{
    *(covey_route *)user = *route;
    return true;
}

START_TEST(a_search_that_was_cancelled_leaves_no_answers_for_the_next)
{
    covey_atlas *atlas = open_corridor(2);
    search_plan all;
    plan_search(&all);
    all.wanted = 3;
    ck_assert_int_eq(covey_atlas_search(atlas, &all.order, NULL), COVEY_OK);
    ck_assert_uint_eq(all.taken, 3);
    ck_assert_uint_eq(covey_runtime_unanswered(covey_atlas_runtime(atlas)), 0);
    covey_route route = {0};
    covey_search_order order = {sizeof order, &(covey_trip){0, 1}, 1, .take = keep_route,
                                .user = &route};
    ck_assert_int_eq(covey_atlas_search(atlas, &order, NULL), COVEY_OK);
    ck_assert(route.trip == 0 && route.length == 1);
    covey_atlas_close(atlas);
}
END_TEST

START_TEST(the_field_follows_changes_and_a_new_one_replaces_it)
{
    covey_atlas *atlas = open_corridor(1);
    uint32_t goal = 0;
    covey_flood_order field = {sizeof field, &goal, 1, .neighbours = 4};
    ck_assert_int_eq(covey_atlas_flood(atlas, &field, NULL), COVEY_OK);
    ck_assert(covey_atlas_way(atlas, 4).distance == 4);
    covey_change shut = {.edit = {2, 0, 1, 1, .action = COVEY_EDIT_BLOCK}};
    covey_search_order order = {sizeof order, .changes = &shut, .change_count = 1};
    ck_assert_int_eq(covey_atlas_search(atlas, &order, NULL), COVEY_OK);
    ck_assert(covey_atlas_way(atlas, 4).distance == 8);
    goal = 3;
    ck_assert_int_eq(covey_atlas_flood(atlas, &field, NULL), COVEY_OK);
    ck_assert(covey_atlas_way(atlas, 4).distance == 1);
    ck_assert_uint_eq(covey_atlas_totals(atlas).reached, 11);
    covey_atlas_close(atlas);
}
END_TEST

START_TEST(a_search_from_a_newer_header_serves_unless_it_sets_a_new_field)
{
    covey_atlas *atlas = open_corridor(1);
    covey_route route = {0};
    struct {
        covey_search_order order;
        uint64_t newer;
    } host = {.order = {sizeof host, &(covey_trip){0, 1}, 1, .take = keep_route, .user = &route}};
    ck_assert_int_eq(covey_atlas_search(atlas, &host.order, NULL), COVEY_OK);
    ck_assert(route.length == 1);
    ck_assert_int_eq(covey_atlas_search(NULL, &host.order, NULL), COVEY_ERROR_ARGUMENT);
    host.newer = 1;
    ck_assert_int_eq(covey_atlas_search(atlas, &host.order, NULL), COVEY_ERROR_ARGUMENT);
    covey_atlas_close(atlas);
}
END_TEST

START_TEST(wrong_arguments_are_refused_and_harm_nothing)
{
    covey_atlas *atlas = NULL;
    covey_error error;
    ck_assert_int_eq(covey_atlas_open(&atlas, 0, 3, NULL, NULL, NULL), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_atlas_open(&atlas, 1, 1, (uint8_t[]){0}, NULL, NULL),
                     COVEY_ERROR_ARGUMENT);
    atlas = open_corridor(1);
    covey_flood_order field = {sizeof field, &(uint32_t){0}, 1, .neighbours = 6};
    ck_assert_int_eq(covey_atlas_flood(atlas, &field, NULL), COVEY_ERROR_ARGUMENT);
    search_plan all;
    plan_search(&all);
    all.changes[2].before = 0;
    ck_assert_int_eq(covey_atlas_search(atlas, &all.order, &error), COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "change 2");
    plan_search(&all);
    all.order.clearance = COVEY_MAX_CLEARANCE + 1;
    ck_assert_int_eq(covey_atlas_search(atlas, &all.order, NULL), COVEY_ERROR_ARGUMENT);
    plan_search(&all);
    ck_assert_int_eq(covey_atlas_search(atlas, &all.order, NULL), COVEY_OK);
    ck_assert_uint_eq(all.wrong, 0);
    covey_atlas_close(atlas);
}
END_TEST

static covey_status use_an_atlas(watched_memory *memory, covey_error *error)
{
    covey_runtime_options options = {sizeof options, .threads = 1,
                                     .allocator = watch_memory(memory)};
    covey_flood_order field = {sizeof field, &(uint32_t){0}, 1, .neighbours = 8};
    covey_atlas *atlas = NULL;
    search_plan all;
    plan_search(&all);
    all.order.trip_count = TRIPS_BETWEEN_CHANGES + 1;
    all.order.change_count = 2;
    covey_status status = covey_atlas_open(&atlas, 5, 3, corridor, &options, error);
    if (status == COVEY_OK)
        status = covey_atlas_flood(atlas, &field, error);
    if (status == COVEY_OK)
        status = covey_atlas_search(atlas, &all.order, error);
    covey_atlas_close(atlas);
    ck_assert_uint_eq(all.wrong, 0);
    return status;
}

START_TEST(an_atlas_survives_the_failure_of_any_allocation)
{
    watched_memory plenty = {0};
    covey_error error;
    ck_assert_int_eq(use_an_atlas(&plenty, &error), COVEY_OK);
    for (size_t call = 1; call <= plenty.calls; call++) {
        watched_memory memory = {.fail_at = call};
        covey_status status = use_an_atlas(&memory, &error);
        ck_assert_msg(status == COVEY_OK || status == COVEY_ERROR_MEMORY, "%s", error.message);
        ck_assert_msg(memory.live == 0, "a leak when allocation %zu failed", call);
    }
}
END_TEST

void add_map_atlas_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_trip_is_answered_in_order_on_the_map_as_it_then_was, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, a_search_that_was_cancelled_leaves_no_answers_for_the_next);
    tcase_add_test(tests, the_field_follows_changes_and_a_new_one_replaces_it);
    tcase_add_test(tests, a_search_from_a_newer_header_serves_unless_it_sets_a_new_field);
    tcase_add_test(tests, wrong_arguments_are_refused_and_harm_nothing);
    tcase_add_test(tests, an_atlas_survives_the_failure_of_any_allocation);
}
