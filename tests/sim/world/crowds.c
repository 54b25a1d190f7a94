/* Tests crowds that have a goal. Each loop test runs once with a field and once with paths. */
#include <math.h>
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/reference_map.h"

static const char *const modes[] = {"groups.a.navigate=field", "groups.a.navigate=path"};

/* A wall at x = 30, with a narrow door on the straight way and a wide one far to the south. */
static const char two_doors[] =
    "world: {size: [60, 60], walls: [[30, 0, 1, 9], [30, 11, 1, 37], [30, 57, 1, 3]]}\n"
    "groups: {a: {count: 20, area: [3, 4, 10, 12], goal: [55, 10]}}\n";

/* Runs until no boid is left, and returns how many were seen in the southern door. */
static int count_at_south_door(covey_world *world, uint64_t most_ticks)
{
    bool was_there[20] = {0};
    int count = 0;
    while (measure(world, "boids") > 0) {
        ck_assert_uint_lt(covey_world_tick(world), most_ticks);
        step_to(world, covey_world_tick(world) + 1);
        for (uint32_t i = 0; i < COVEY_COUNT(was_there); i++) {
            const covey_boid *boid = covey_runtime_state(
                covey_world_runtime(world), covey_actor_id(covey_world_boids(world), i));
            if (boid && floor(boid->x) == 30 && boid->y > 40 && !was_there[i]) {
                was_there[i] = true;
                count++;
            }
        }
    }
    ck_assert_double_eq(measure(world, "arrived"), 20);
    covey_world_close(world);
    return count;
}

START_TEST(a_crowd_takes_the_near_door_unless_it_is_too_wide_for_it)
{
    ck_assert_int_eq(count_at_south_door(open_world(two_doors, OVERRIDES(modes[_i])), 220), 0);
    covey_world *wide = open_world(two_doors, OVERRIDES(modes[_i], "groups.a.clearance=1"));
    ck_assert_int_eq(count_at_south_door(wide, 440), 20);
}
END_TEST

START_TEST(a_crowd_goes_round_costly_ground)
{
    covey_world *world = open_world(
        two_doors, OVERRIDES(modes[_i], "events=[{at: 1, cost: [28, 0, 5, 20], value: 100}]"));
    ck_assert_int_eq(count_at_south_door(world, 440), 20);
}
END_TEST

START_TEST(a_route_that_is_cut_is_replaced)
{
    covey_world *world =
        open_world(two_doors, OVERRIDES(modes[_i], "events=[{at: 15, block: [30, 9, 1, 2]}]"));
    ck_assert_int_eq(count_at_south_door(world, 500), 20);
}
END_TEST

START_TEST(a_crowd_follows_its_goal_and_its_way_of_finding_it_when_they_change)
{
    char change[80];
    (void)snprintf(change, sizeof change, "events.1={at: 8, set: {groups.a.navigate: %s}}",
                   _i ? "field" : "path");
    covey_world *world = open_world(
        two_doors, OVERRIDES(modes[_i], "events=[{at: 5, group: a, goal: [35, 55]}]", change));
    ck_assert_int_eq(count_at_south_door(world, 300), 20);
}
END_TEST

START_TEST(boids_that_cannot_reach_their_goal_flock_until_a_door_opens)
{
    const char *shut = "world.walls=[[30, 0, 1, 60]]";
    covey_world *world = open_world(
        two_doors, OVERRIDES(modes[_i], shut, "events=[{at: 101, open: [30, 48, 1, 9]}]"));
    covey_world *aimless = open_world(two_doors, OVERRIDES(shut, "groups.a.goal=null"));
    step_to(world, 100);
    step_to(aimless, 100);
    for (uint32_t i = 0; i < 20; i++) {
        ck_assert_double_eq_tol(boid_at(world, i).x, boid_at(aimless, i).x, 1e-3);
        ck_assert_double_eq_tol(boid_at(world, i).y, boid_at(aimless, i).y, 1e-3);
    }
    ck_assert(measure(world, "mean_speed") > 0.4);
    covey_world_close(aimless);
    ck_assert_int_eq(count_at_south_door(world, 600), 20);
}
END_TEST

START_TEST(of_several_goals_a_field_takes_the_nearest_on_foot_and_a_path_the_nearest_in_line)
{
    /* The first goal is nearer in a straight line, but is 70 or more away through the southern
     * door. */
    covey_world *world = open_world(two_doors, OVERRIDES(modes[_i], "world.walls=[[30, 0, 1, 48]]",
                                                         "groups.a.goal=[[34, 10], [5, 55]]"));
    ck_assert_int_eq(count_at_south_door(world, 400), _i ? 20 : 0);
}
END_TEST

START_TEST(boids_that_stay_are_counted_once)
{
    covey_world *world = open_world(
        two_doors, OVERRIDES(modes[_i], "groups.a.on_arrival=stay", "groups.a.goal_radius=8"));
    for (uint64_t tick = 250; tick <= 300; tick += 50) {
        step_to(world, tick);
        ck_assert(measure(world, "boids") == 20 && measure(world, "arrived") == 20);
    }
    covey_world_close(world);
}
END_TEST

START_TEST(with_no_map_a_boid_flies_straight_to_its_goal)
{
    write_file("a.csv", "x,y,vx,vy\n10.5,50,1,0\n");
    covey_world *world = open_world("groups: {a: {start: a.csv, goal: [[300, 300], [40, 50]]}}",
                                    OVERRIDES(modes[_i]));
    step_to(world, 27);
    ck_assert(boid_at(world, 0).x == 37.5 && measure(world, "arrived") == 0);
    step_to(world, 28);
    ck_assert(measure(world, "boids") == 0 && measure(world, "arrived") == 1);
    covey_world_close(world);
}
END_TEST

/* No room is more than 11 doors from the first, nor any door more than 13 from the next. */
START_TEST(a_crowd_scattered_over_random_rooms_arrives)
{
    uint64_t seed = 200 + (uint64_t)_i;
    int clearance = _i / 2 % 2;
    grid rooms = draw_rooms(&seed, 2 * clearance + 1 + (int)draw_below(&seed, 3));
    grid_write(&rooms, "rooms.txt");
    double speed = draw_between(&seed, 0.5, 1.5);
    char text[256];
    (void)snprintf(text, sizeof text,
                   "seed: %d\nworld: {map: rooms.txt}\n"
                   "groups: {a: {count: 100, goal: [4, 4], clearance: %d, max_speed: %g}}",
                   _i, clearance, speed);
    covey_world *world = open_world(text, OVERRIDES(modes[_i % 2]));
    step_to(world, (uint64_t)(4 * 12 * 13 / speed));
    ck_assert_double_ge(measure(world, "arrived"), 99);
    ck_assert_double_eq(measure(world, "arrived") + measure(world, "boids"), 100);
    covey_world_close(world);
}
END_TEST

/* ---- The same run, however it is made ---- */

#define BUSY_TICKS 40

/* A flood takes four ticks and a path three, and something is always changing. */
static const char busy[] =
    "world: {map: rubble.txt}\nnavigation: {path_delay: 3, cells_per_tick: 1000}\n"
    "groups:\n"
    "  a: {count: 700, goal: [[5, 5], [66, 40]], goal_radius: 4}\n"
    "  b: {count: 200, goal: [36, 22], navigate: path, on_arrival: stay}\n"
    "events:\n"
    "- {at: 2, block: [30, 5, 2, 35], every: 6}\n"
    "- {at: 5, open: [28, 5, 12, 35], every: 6}\n"
    "- {at: 7, cost: [10, 10, 20, 20], value: 3}\n"
    "- {at: 4, group: b, spawn: 9, every: 5}\n"
    "- {at: 13, group: a, goal: [35, 30]}\n"
    "- {at: 15, group: a, goal: [37, 31]}\n"
    "- {at: 17, set: {dt: 0.8, flock.poll_every: 2, groups.a.clearance: 1, groups.b.radius: 4}}\n"
    "- {at: 26, set: {groups.b.navigate: field, groups.a.flocks_with: [a, b]}}\n";

static covey_world *open_busy(uint64_t seed, covey_options options, covey_error *error)
{
    grid rubble = draw_rubble(&seed);
    grid_write(&rubble, "rubble.txt");
    covey_world *world;
    (void)covey_world_open_text(&world, busy, strlen(busy), NULL, &options, error);
    return world;
}

static covey_world *busy_on(uint64_t seed, uint32_t threads)
{
    covey_error error;
    covey_world *world =
        open_busy(seed, (covey_options){sizeof(covey_options), .threads = threads}, &error);
    ck_assert_msg(world, "%s", error.message);
    return world;
}

START_TEST(a_crowd_has_the_same_hash_on_any_threads_at_every_tick)
{
    uint64_t hashes[BUSY_TICKS + 1];
    for (size_t i = 0; i < COVEY_COUNT(thread_counts); i++) {
        covey_world *world = busy_on((uint64_t)_i, thread_counts[i]);
        for (uint64_t tick = 0; tick <= BUSY_TICKS; tick++) {
            step_to(world, tick);
            if (i == 0)
                hashes[tick] = covey_world_hash(world);
            ck_assert_uint_eq(covey_world_hash(world), hashes[tick]);
        }
        covey_world_close(world);
    }
}
END_TEST

/* The second world is at its last tick when it is restored, so it has later settings to forget. */
START_TEST(a_snapshot_in_mid_flood_with_paths_unanswered_goes_on_the_same)
{
    covey_world *first = busy_on(9, 1 + (uint32_t)_i), *second = busy_on(9, 3 - 2 * (uint32_t)_i);
    covey_runtime *from = covey_world_runtime(first), *to = covey_world_runtime(second);
    step_to(second, BUSY_TICKS);
    uint64_t last_hash = covey_world_hash(second);
    int in_mid_work = 0;
    for (uint64_t tick = 0; tick < 30; tick += 2) {
        step_to(first, tick);
        in_mid_work += covey_runtime_unanswered(from) > 0 &&
                       covey_flood_progress_of(from, covey_world_flood(first), 0).due > tick;
        void *bytes;
        size_t size;
        MUST(from, covey_runtime_snapshot(from, &bytes, &size));
        MUST(to, covey_runtime_restore(to, bytes, size));
        covey_release(NULL, bytes);
        ck_assert_uint_eq(covey_world_hash(second), covey_world_hash(first));
        step_to(second, BUSY_TICKS);
        ck_assert_msg(covey_world_hash(second) == last_hash, "it differs from tick %d", (int)tick);
    }
    ck_assert_int_gt(in_mid_work, 2);
    covey_world_close(first);
    covey_world_close(second);
}
END_TEST

START_TEST(a_crowd_that_runs_out_of_memory_says_so_and_leaks_nothing)
{
    covey_options options = options_with(OVERRIDES("groups.a.count=3", "groups.b.count=2"));
    for (size_t call = 1;; call++) {
        watched_memory heap = {.fail_at = call};
        options.allocator = watch_memory(&heap);
        covey_error error = {0};
        covey_world *world = open_busy(3, options, &error);
        if (world && covey_world_step(world, 18) != COVEY_OK)
            error = *covey_world_error(world);
        covey_world_close(world);
        ck_assert_msg(heap.live == 0, "failing call %zu leaks", call);
        ck_assert_msg(error.status == COVEY_OK || error.status == COVEY_ERROR_MEMORY,
                      "failing call %zu: %s", call, error.message);
        if (heap.calls < call) {
            ck_assert(error.status == COVEY_OK && call > 1);
            return;
        }
    }
}
END_TEST

void add_world_crowds_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_crowd_takes_the_near_door_unless_it_is_too_wide_for_it, 0, 2);
    tcase_add_loop_test(tests, a_crowd_goes_round_costly_ground, 0, 2);
    tcase_add_loop_test(tests, a_route_that_is_cut_is_replaced, 0, 2);
    tcase_add_loop_test(tests, a_crowd_follows_its_goal_and_its_way_of_finding_it_when_they_change,
                        0, 2);
    tcase_add_loop_test(tests, boids_that_cannot_reach_their_goal_flock_until_a_door_opens, 0, 2);
    tcase_add_loop_test(
        tests, of_several_goals_a_field_takes_the_nearest_on_foot_and_a_path_the_nearest_in_line, 0,
        2);
    tcase_add_loop_test(tests, boids_that_stay_are_counted_once, 0, 2);
    tcase_add_loop_test(tests, with_no_map_a_boid_flies_straight_to_its_goal, 0, 2);
    tcase_add_loop_test(tests, a_crowd_scattered_over_random_rooms_arrives, 0, 12);
    tcase_add_loop_test(tests, a_crowd_has_the_same_hash_on_any_threads_at_every_tick, 0, 2);
    tcase_add_loop_test(tests, a_snapshot_in_mid_flood_with_paths_unanswered_goes_on_the_same, 0,
                        2);
    tcase_add_test(tests, a_crowd_that_runs_out_of_memory_says_so_and_leaks_nothing);
}
