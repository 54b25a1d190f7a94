/* Tests that stale ids and bad arguments give errors that say why, and change nothing. */
#include <math.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/host_fixture.h"

static const char scenario[] = "world: {size: [20, 10], walls: []}\n"
                               "groups: {creeps: {count: 3}, scouts: {count: 0, navigate: path}}";

static covey_world *world;
static covey_id boid;
static uint64_t hash;

static void begin(const char *text)
{
    world = open_world(text, NULL);
    boid = covey_actor_id(covey_world_boids(world), 0);
    DO(world, covey_world_remove_boid(world, boid + 1));
    hash = covey_world_hash(world);
}

static void expect(covey_status wanted, const char *words, covey_status status)
{
    assert_contains(covey_world_error(world)->message, words);
    ck_assert(status == wanted && covey_world_error(world)->status == wanted);
    ck_assert_uint_eq(covey_world_hash(world), hash);
}

static void bad(const char *words, covey_status status)
{
    expect(COVEY_ERROR_ARGUMENT, words, status);
}

static void end(void)
{
    DO(world, covey_world_step(world, 3));
    covey_world_close(world);
}

START_TEST(an_id_that_is_stale_or_no_boids_is_refused)
{
    begin(scenario);
    covey_boid_info info = {.struct_size = sizeof info};
    expect(COVEY_ERROR_STALE, "boid 1 has gone", covey_world_read_boid(world, boid + 1, &info));
    expect(COVEY_ERROR_STALE, "boid 3 does not", covey_world_set_boid_tag(world, boid + 3, 1));
    expect(COVEY_ERROR_STALE, "boid 1 has gone", covey_world_remove_boid(world, boid + 1));
    bad("not its number", covey_world_remove_boid(world, 2));
    bad("id of a path request", covey_world_cancel_path(world, boid));
    bad("id of a boid", covey_world_remove_boid(world, covey_world_boids(world)));
    bad("id of a boid", covey_world_remove_boid(world, covey_world_keeper(world)));
    ck_assert_int_eq(covey_world_remove_boid(NULL, boid), COVEY_ERROR_ARGUMENT);
    end();
}
END_TEST

START_TEST(a_boid_cannot_be_given_what_the_world_has_no_room_for)
{
    begin(scenario);
    covey_boid_options options = {sizeof options, .group = 2};
    uint32_t group;
    bad("no group 2", covey_world_add_boid(world, &options, NULL));
    bad("struct_size", covey_world_add_boid(world, NULL, NULL));
    bad("position is outside", covey_world_move_boid(world, boid, POINT(20, 1), NULL));
    bad("velocity", covey_world_move_boid(world, boid, POINT(1, 1), POINT(0, NAN)));
    bad("goal is outside", covey_world_set_boid_goal(world, boid, POINT(1, NAN)));
    bad("speed", covey_world_set_boid_speed(world, boid, -2));
    bad("a goal is outside", covey_world_set_group_goals(world, 0, POINT(-1, 0), 1));
    bad("speed", covey_world_set_boid_speed(world, boid, INFINITY));
    bad("array of up to", covey_world_set_group_goals(world, 0, NULL, 1));
    bad("area runs", covey_world_scatter_boids(world, 0, POINT(15, 0), POINT(6, 1), 1, NULL));
    bad("too many", covey_world_scatter_boids(world, 0, NULL, NULL, SIZE_MAX, NULL));
    bad("'creeps'", covey_world_find_group(world, "creep", &group));
    DO(world, covey_world_find_group(world, "scouts", &group));
    ck_assert_uint_eq(group, 1);
    end();
}
END_TEST

START_TEST(keys_change_all_together_or_not_at_all)
{
    static const char *const wrong[][2] = {{"groups.creeps.max_sped=2", "max_speed"},
                                           {"groups.creeps.min_speed=3", "is above"},
                                           {"groups.creeps.count=9", "cannot change"},
                                           {"dt", "no '='"},
                                           {"dt=", "no value"},
                                           {"groups.creeps.seek=[", "groups.creeps.seek=[: "},
                                           {"dt=2", "twice"}};
    begin(scenario);
    for (size_t i = 0; i < COVEY_COUNT(wrong); i++)
        expect(COVEY_ERROR_INPUT, wrong[i][1],
               covey_world_set(world, OVERRIDES("dt=0.5", wrong[i][0]), 2));
    bad("finite", covey_world_set_number(world, "dt", NAN));
    bad("NULL", covey_world_set_number(world, NULL, 1));
    end();
}
END_TEST

START_TEST(cells_off_the_map_and_questions_without_sense_are_refused)
{
    begin(scenario);
    covey_path_options path = {sizeof path, .flags = 64};
    covey_way way;
    size_t count;
    bad("run off the map", covey_world_block_cells(world, CELLS(1, 0, UINT32_MAX, 1)));
    bad("cost must", covey_world_set_cost(world, CELLS(0, 0, 1, 1), 128));
    bad("no cells", covey_world_write_cells(world, CELLS(0, 0, 1, 1), NULL));
    bad("is off the map", covey_world_way(world, 0, 0, 10, &way));
    bad("has no field", covey_world_way(world, 1, 0, 0, &way));
    bad("flags", covey_world_request_path(world, &path, NULL));
    bad("radius", covey_world_boids_within(world, POINT(1, 1), NAN, 0, NULL, &count));
    bad("centre is not", covey_world_boids_within(world, POINT(INFINITY, 1), 1, 0, NULL, &count));
    bad("struct_size", covey_world_averages(world, 0, &(covey_flock_averages){0}));
    DO(world, covey_world_boids_within(world, POINT(1e300, -1e300), 1e300, 0, NULL, &count));
    expect(COVEY_ERROR_INPUT, "not a snapshot", covey_world_restore(world, "COVEY", 5));
    end();

    begin("groups: {a: {count: 2}}");
    bad("no map", covey_world_block_cells(world, CELLS(0, 0, 1, 1)));
    bad("path request", covey_world_cancel_path(world, COVEY_NOBODY));
    bad("no map", covey_world_request_path(world, &path, NULL));
    end();
}
END_TEST

START_TEST(a_struct_from_an_older_or_a_newer_header_is_filled_as_far_as_it_goes)
{
    begin(scenario);
    covey_boid_info older = {offsetof(covey_boid_info, position), .tag = 9, .position = {-7}};
    struct {
        covey_boid_info info;
        uint64_t later;
    } newer = {{.struct_size = sizeof newer}, 5};
    DO(world, covey_world_read_boid(world, boid, &older));
    DO(world, covey_world_read_boid(world, boid, &newer.info));
    ck_assert(older.tag == 0 && older.position[0] == -7);
    ck_assert(newer.later == 0 && newer.info.position[0] == boid_at(world, 0).x);
    end();
}
END_TEST

START_TEST(a_plan_or_an_array_that_is_wrong_opens_no_world)
{
    covey_error error;
    covey_world_plan plan = {sizeof plan, .edges = "bounse"};
    ck_assert_int_eq(covey_world_open_empty(&world, &plan, NULL, &error), COVEY_ERROR_INPUT);
    assert_contains(error.message, "bounce");
    covey_options options = {sizeof options, .map_width = 4, .map_height = 4};
    ck_assert_int_eq(covey_world_open_empty(&world, NULL, &options, &error), COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "needs its cells");
    ck_assert_ptr_null(world);
}
END_TEST

START_TEST(a_world_that_never_opened_is_an_error_that_can_be_printed)
{
    double value;
    const covey_status statuses[] = {covey_world_step(NULL, 1),
                                     covey_world_advance(NULL, 1, &(bool){false}),
                                     covey_world_measure(NULL, "boids", &value, NULL),
                                     covey_world_measure_many(NULL, NULL, 1, &value, NULL),
                                     covey_world_fingerprint(NULL, &hash, NULL),
                                     covey_world_error(NULL)->status};
    for (size_t i = 0; i < COVEY_COUNT(statuses); i++)
        ck_assert_int_eq(statuses[i], COVEY_ERROR_ARGUMENT);
    assert_contains(covey_world_error(NULL)->message, "NULL");
}
END_TEST

void add_host_misuse_tests(TCase *tests)
{
    tcase_add_test(tests, an_id_that_is_stale_or_no_boids_is_refused);
    tcase_add_test(tests, a_boid_cannot_be_given_what_the_world_has_no_room_for);
    tcase_add_test(tests, keys_change_all_together_or_not_at_all);
    tcase_add_test(tests, cells_off_the_map_and_questions_without_sense_are_refused);
    tcase_add_test(tests, a_struct_from_an_older_or_a_newer_header_is_filled_as_far_as_it_goes);
    tcase_add_test(tests, a_world_that_never_opened_is_an_error_that_can_be_printed);
    tcase_add_test(tests, a_plan_or_an_array_that_is_wrong_opens_no_world);
}
