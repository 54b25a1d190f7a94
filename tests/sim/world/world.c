/* Tests opening, stepping and closing a world. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

static const char flock[] = "{ticks: 12, world: {size: [100, 100]}, groups: {a: {count: 300}}}";

static covey_status try_options(const void *options, covey_error *error)
{
    covey_world *world;
    covey_status status = covey_world_open_text(&world, flock, strlen(flock), NULL, options, error);
    ck_assert((status == COVEY_OK) == (world != NULL));
    covey_world_close(world);
    return status;
}

START_TEST(the_smallest_host_needs_no_options_and_no_error)
{
    write_file("s.yaml", flock);
    covey_world *world;
    ck_assert_int_eq(covey_world_open(&world, "missing.yaml", NULL, NULL), COVEY_ERROR_INPUT);
    ck_assert_int_eq(covey_world_open(&world, "s.yaml", NULL, NULL), COVEY_OK);
    ck_assert_int_eq(covey_world_step(world, 15), COVEY_OK);
    ck_assert_int_eq(covey_world_step(world, 5), COVEY_OK);
    ck_assert_uint_eq(covey_world_tick(world), 20);
    ck_assert_uint_eq(covey_world_hash(world), hash_after(flock, NULL, 20));
    covey_world_close(world);
}
END_TEST

START_TEST(boids_are_numbered_in_the_order_of_their_groups_and_start_in_their_areas)
{
    write_file("a.csv", "x,y,vx,vy\n7,8,0,0\n");
    covey_world *world = open_world("groups:\n"
                                    "  z: {count: 50, area: [10, 20, 3, 4], max_speed: 2}\n"
                                    "  none: {count: 0}\n"
                                    "  a: {start: a.csv}\n"
                                    "  m: {count: 1}\n",
                                    NULL);
    for (uint32_t i = 0; i < 50; i++) {
        covey_boid boid = boid_at(world, i);
        ck_assert(boid.group == 0 && boid.x >= 10 && boid.x <= 13 && boid.y >= 20 && boid.y <= 24);
        ck_assert_float_eq_tol(hypotf(boid.vx, boid.vy), 2, 1e-6f);
    }
    ck_assert(boid_at(world, 50).group == 2 && boid_at(world, 50).x == 7);
    ck_assert_uint_eq(boid_at(world, 51).group, 3);
    ck_assert_str_eq(covey_world_group_name(world, 2), "a");
    ck_assert_ptr_null(covey_world_group_name(world, 4));
    covey_world_close(world);
}
END_TEST

START_TEST(a_world_tells_what_it_was_made_from)
{
    ck_assert_int_eq(mkdir("data", 0700), 0);
    write_file("data/a.csv", "x,y,vx,vy\n7,8,0,0\n");
    write_file("data/s.yaml", "{ticks: 12, groups: {a: {start: a.csv}, b: {start: a.csv}}}");
    covey_world *world;
    ck_assert_int_eq(covey_world_open(&world, "data/s.yaml", NULL, NULL), COVEY_OK);
    ck_assert_uint_eq(covey_world_final_tick(world), 12);
    ck_assert_str_eq(covey_world_input_path(world, 0), "data/s.yaml");
    ck_assert_str_eq(covey_world_input_path(world, 1), "data/a.csv");
    ck_assert_ptr_null(covey_world_input_path(world, 2));
    /* The side, 400, lies between 2^8 and 2^9, and 2^9 is 2^30 units of this resolution. */
    ck_assert_double_eq(covey_world_resolution(world), 0x1p-21);
    covey_world_close(world);
}
END_TEST

START_TEST(text_is_read_to_its_size_and_finds_files_beside_its_name)
{
    static const char text[] = "groups: {a: {start: a.csv}}}}}";
    ck_assert_int_eq(mkdir("level", 0700), 0);
    write_file("level/a.csv", "x,y,vx,vy\n7,8,0,0\n");
    covey_world *world;
    covey_error error;
    ck_assert_int_eq(covey_world_open_text(&world, text, strlen(text), NULL, NULL, &error),
                     COVEY_ERROR_INPUT);
    assert_contains(error.message, "<text>:1:28: ");
    ck_assert_int_eq(covey_world_open_text(&world, text, 27, "level/one", NULL, NULL), COVEY_OK);
    ck_assert_double_eq(boid_at(world, 0).y, 8);
    covey_world_close(world);
}
END_TEST

START_TEST(options_from_an_older_or_a_newer_header_are_understood)
{
    covey_options older = {.struct_size = offsetof(covey_options, kernel), .kernel = "unread"};
    ck_assert_int_eq(try_options(&older, NULL), COVEY_OK);
    struct {
        covey_options known;
        uint64_t added;
    } newer = {.known.struct_size = sizeof newer};
    ck_assert_int_eq(try_options(&newer, NULL), COVEY_OK);
    newer.added = 1;
    ck_assert_int_eq(try_options(&newer, NULL), COVEY_ERROR_ARGUMENT);
}
END_TEST

START_TEST(a_bad_argument_is_an_error)
{
    covey_error error;
    ck_assert_int_eq(try_options(&(covey_options){.threads = 1}, &error), COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "struct_size");
    covey_options options = options_with(NULL);
    options.override_count = 1;
    ck_assert_int_eq(try_options(&options, NULL), COVEY_ERROR_ARGUMENT);

    covey_world *world;
    char *text;
    ck_assert_int_eq(covey_world_open(&world, NULL, NULL, NULL), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_world_open(NULL, "s.yaml", NULL, NULL), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_world_open_text(&world, NULL, 0, "s", NULL, NULL), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_scenario_check(&text, NULL, COVEY_FORMAT_YAML, NULL, NULL),
                     COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_scenario_keys(NULL, NULL, NULL), COVEY_ERROR_ARGUMENT);
}
END_TEST

START_TEST(the_kernel_comes_from_the_options_and_then_from_the_environment)
{
    ck_assert_int_eq(setenv("COVEY_SIMD", "scalar", 1), 0);
    covey_world *world = open_world(flock, NULL);
    ck_assert_str_eq(covey_world_kernel(world), "scalar");
    covey_world_close(world);

    ck_assert_int_eq(setenv("COVEY_SIMD", "abacus", 1), 0);
    covey_options options = options_with(NULL);
    covey_error error;
    ck_assert_int_eq(try_options(&options, &error), COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "abacus");
    options.kernel = "scalar";
    ck_assert_int_eq(try_options(&options, NULL), COVEY_OK);
    ck_assert_int_eq(unsetenv("COVEY_SIMD"), 0);
}
END_TEST

START_TEST(a_snapshot_carries_a_run_into_another_world_of_the_same_scenario)
{
    covey_world *first = open_world(flock, NULL), *second;
    ck_assert_int_eq(covey_world_step(first, 6), COVEY_OK);
    void *bytes;
    size_t size;
    ck_assert_int_eq(covey_runtime_snapshot(covey_world_runtime(first), &bytes, &size), COVEY_OK);
    covey_world_close(first);

    covey_options options = {.struct_size = sizeof options, .threads = 3};
    ck_assert_int_eq(covey_world_open_text(&second, flock, strlen(flock), NULL, &options, NULL),
                     COVEY_OK);
    ck_assert_uint_eq(covey_runtime_threads(covey_world_runtime(second)), 3);
    ck_assert_int_eq(covey_runtime_restore(covey_world_runtime(second), bytes, size), COVEY_OK);
    ck_assert_int_eq(covey_world_step(second, 6), COVEY_OK);
    ck_assert_uint_eq(covey_world_hash(second), hash_after(flock, NULL, 12));
    covey_release(NULL, bytes);
    covey_world_close(second);
}
END_TEST

START_TEST(a_step_that_fails_leaves_its_reason_in_the_world)
{
    /* An open world of size 1 ends at 2^20, which this boid passes between ticks 132 and 186. */
    covey_world *world = open_world("world: {size: [1, 1], edges: open}\n"
                                    "groups: {a: {count: 1, min_speed: 7999, max_speed: 7999}}",
                                    NULL);
    ck_assert_int_eq(covey_world_step(world, 131), COVEY_OK);
    covey_status status = covey_world_step(world, 100);
    ck_assert_int_ne(status, COVEY_OK);
    ck_assert_int_eq(covey_world_error(world)->status, status);
    assert_contains(covey_world_error(world)->message, "boid/0");
    covey_world_close(world);
}
END_TEST

START_TEST(the_options_set_the_runtimes_limits)
{
    static const char text[] = "groups: {birds: {}}";
    covey_options options = options_with(NULL);
    options.max_rounds = _i ? 1 : 0;
    options.max_mail_bytes = _i ? 0 : 2000;
    covey_world *world;
    ck_assert_int_eq(covey_world_open_text(&world, text, strlen(text), NULL, &options, NULL),
                     COVEY_OK);
    ck_assert_int_eq(covey_world_step(world, 1), COVEY_ERROR_LIMIT);
    assert_contains(covey_world_error(world)->message, _i ? "max_rounds" : "max_mail_bytes");
    covey_world_close(world);
}
END_TEST

void add_world_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_options_set_the_runtimes_limits, 0, 2);
    tcase_add_test(tests, the_smallest_host_needs_no_options_and_no_error);
    tcase_add_test(tests, boids_are_numbered_in_the_order_of_their_groups_and_start_in_their_areas);
    tcase_add_test(tests, a_world_tells_what_it_was_made_from);
    tcase_add_test(tests, text_is_read_to_its_size_and_finds_files_beside_its_name);
    tcase_add_test(tests, options_from_an_older_or_a_newer_header_are_understood);
    tcase_add_test(tests, a_bad_argument_is_an_error);
    tcase_add_test(tests, the_kernel_comes_from_the_options_and_then_from_the_environment);
    tcase_add_test(tests, a_snapshot_carries_a_run_into_another_world_of_the_same_scenario);
    tcase_add_test(tests, a_step_that_fails_leaves_its_reason_in_the_world);
}
