/* Tests gates, each group's count of arrivals, and stopping a run on a metric. */
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

#define LONERS "groups: {a: {start: a.csv, radius: 0, separation: 0, min_speed: 0, max_speed: 9}}"
#define ROOM "world: {size: [64, 64], gates: {g: [32, 10, 32, 20]}}\n" LONERS

static double crossings(const char *boid, const char *gate, const char *edges, uint64_t ticks)
{
    char text[128];
    (void)snprintf(text, sizeof text, "x,y,vx,vy\n%s\n", boid);
    write_file("a.csv", text);
    (void)snprintf(text, sizeof text, "world.gates.g=[%s]", gate);
    covey_world *world = open_world(ROOM, OVERRIDES(text, edges));
    step_to(world, ticks);
    double crossed = measure(world, "g.crossed");
    covey_world_close(world);
    return crossed;
}

START_TEST(a_crossing_counts_once_by_its_direction_and_only_between_the_ends)
{
    static const struct {
        const char *boid, *gate;
        uint64_t ticks;
        double net;
    } cases[] = {
        {"30.5,15,1,0", "32,10,32,20", 1, 0}, {"30.5,15,1,0", "32,10,32,20", 2, 1},
        {"30,15,1,0", "32,10,32,20", 9, 1},   {"34,15,-1,0", "32,10,32,20", 9, -1},
        {"30,15,1,0", "32,20,32,10", 9, -1},  {"30,10,1,0", "32,10,32,20", 9, 1},
        {"30,20,1,0", "32,10,32,20", 9, 1},   {"30,20.001,1,0", "32,10,32,20", 9, 0},
        {"32,5,0,1", "32,10,32,20", 30, 0},   {"30,17,4,8", "32,10,32,20", 1, 0},
        {"30,17,4,4", "32,10,32,20", 1, 1},   {"12,8,0,1", "10,10,20,20", 9, -1},
        {"30,15,8,0", "32,10,32,20", 80, 10}, {"62.5,15,1,0", "0,10,0,20", 4, 1},
        {"62,15,1,0", "64,10,64,20", 4, 1},   {"2,15,-1,0", "0,10,0,20", 4, -1},
        {"63,15,4,0", "1,10,1,20", 1, 1},     {"63,15,4,0", "32,10,32,20", 1, 0},
        {"30,0,1,0", "32,0,32,64", 9, 1},     {"31,63,2,4", "32,0,32,5", 1, 1},
    };
    for (size_t i = 0; i < COVEY_COUNT(cases); i++)
        ck_assert_msg(crossings(cases[i].boid, cases[i].gate, "world.edges=wrap", cases[i].ticks) ==
                          cases[i].net,
                      "the boid %s at the gate %s", cases[i].boid, cases[i].gate);
    ck_assert_double_eq(crossings("58,15,1,0", "60,0,60,64", "world.edges=bounce", 6), 1);
    ck_assert_double_eq(crossings("58,15,1,0", "60,0,60,64", "world.edges=bounce", 20), 0);
    ck_assert_double_eq(crossings("2,15,-1,0", "-5,0,-5,64", "world.edges=open", 20), -1);
}
END_TEST

static double beyond(const covey_world *world, double x)
{
    double count = 0;
    uint32_t dimensions = covey_world_dimensions(world);
    for (covey_span span = {0};
         covey_runtime_view(covey_world_runtime(world), covey_world_boids(world), &span);)
        for (uint32_t i = 0; i < span.count; i++)
            count += covey_boid_at(span.records, i, dimensions).x >= x;
    return count;
}

#define HALVES "{world: {size: [60, 60], edges: bounce}, groups: {a: {count: 900, radius: 3}}}"
#define DIVIDE "world.gates.g=[30, 0, 30, 60]"

START_TEST(a_gate_across_a_room_counts_the_change_on_one_side_and_leaves_the_hash_alone)
{
    const char *size = _i ? "world.size=[60, 60, 9]" : "world.size=[60, 60]";
    covey_options options = options_with(OVERRIDES(DIVIDE, size));
    options.threads = 3;
    covey_world *world;
    ck_assert_int_eq(covey_world_open_text(&world, HALVES, strlen(HALVES), NULL, &options, NULL),
                     COVEY_OK);
    double before = beyond(world, 30);
    bool has_changed = false;
    for (uint64_t tick = 10; tick <= 40; tick += 10) {
        step_to(world, tick);
        ck_assert_double_eq(measure(world, "g.crossed"), beyond(world, 30) - before);
        has_changed |= beyond(world, 30) != before;
    }
    ck_assert(has_changed);
    ck_assert_uint_eq(covey_world_hash(world), hash_after(HALVES, OVERRIDES(size), 40));
    covey_world_close(world);
}
END_TEST

START_TEST(crossings_go_back_and_forth_with_snapshots)
{
    write_file("a.csv", "x,y,vx,vy\n34,15,-8,0\n");
    covey_world *world = open_world(ROOM, NULL), *other = open_world(ROOM, NULL);
    void *start, *later;
    size_t start_size, later_size;
    ck_assert_int_eq(covey_world_snapshot(world, &start, &start_size), COVEY_OK);
    step_to(world, 16);
    ck_assert_int_eq(covey_world_snapshot(world, &later, &later_size), COVEY_OK);
    ck_assert_int_eq(covey_world_restore(world, start, start_size), COVEY_OK);
    ck_assert_double_eq(measure(world, "g.crossed"), 0);
    ck_assert_int_eq(covey_world_restore(other, later, later_size), COVEY_OK);
    step_to(other, 24);
    ck_assert_double_eq(measure(other, "g.crossed"), -3);
    covey_release(NULL, start);
    covey_release(NULL, later);
    covey_world_close(world);
    covey_world_close(other);
}
END_TEST

START_TEST(a_boid_that_leaves_as_it_crosses_counts_for_the_gate_and_for_its_own_group)
{
    write_file("a.csv", "x,y,vx,vy\n31.5,15,1,0\n");
    covey_world *world = open_world(
        ROOM, OVERRIDES("groups.a.goal=[33, 15]", "groups.a.goal_radius=1", "groups.b={count: 1}"));
    step_to(world, 1);
    ck_assert_double_eq(measure(world, "a.boids"), 0);
    ck_assert_double_eq(measure(world, "g.crossed"), 1);
    ck_assert_double_eq(measure(world, "a.arrived"), 1);
    ck_assert_double_eq(measure(world, "b.arrived"), 0);
    covey_world_close(world);
}
END_TEST

/* The boid is at x = 10 + tick. */
static uint64_t stops_at(const char *rule, uint32_t stride)
{
    write_file("a.csv", "x,y,vx,vy\n10,15,1,0\n");
    covey_world *world = open_world(ROOM, OVERRIDES("ticks=40", rule));
    bool is_over = false;
    while (!is_over)
        ck_assert_int_eq(covey_world_advance(world, stride, &is_over), COVEY_OK);
    uint64_t tick = covey_world_tick(world);
    ck_assert_int_eq(covey_world_advance(world, 0, &is_over), COVEY_OK);
    ck_assert(is_over && covey_world_tick(world) == tick);
    covey_world_close(world);
    return tick;
}

START_TEST(a_run_stops_at_the_first_tick_that_meets_its_rule_whatever_the_stride)
{
    for (uint32_t stride = 1; stride < 200; stride *= 7) {
        ck_assert_uint_eq(stops_at("stop_when={metric: g.crossed, at_least: 1}", stride), 22);
        ck_assert_uint_eq(stops_at("stop_when={metric: a.centre_x, at_least: 15}", stride), 5);
        ck_assert_uint_eq(stops_at("stop_when={metric: clusters, at_most: 1}", stride), 1);
        ck_assert_uint_eq(stops_at("stop_when={metric: boids, at_most: 1, from: 9}", stride), 9);
        ck_assert_uint_eq(stops_at("stop_when={metric: boids, at_most: 0}", stride), 40);
        ck_assert_uint_eq(stops_at("stop_when=null", stride), 40);
    }
}
END_TEST

#define BIRDS "\ngroups: {a: {count: 1}}"

START_TEST(wrong_gates_and_rules_are_refused_where_they_stand)
{
    EXPECT_ALL({"world: {gates: [1, 2, 3, 4]}" BIRDS, "1:16", "names, each with"},
               {"world: {gates: {g: [1, 2, 3]}}" BIRDS, "1:20", "its two ends"},
               {"world: {gates: {g: [1, 2, x, 4]}}" BIRDS, "1:27", "its two ends"},
               {"world: {gates: {g: [1, 2, 1, 2]}}" BIRDS, "1:20", "no length"},
               {"world: {gates: {g: [1, 2, 1, 401]}}" BIRDS, "1:20", "y is 401"},
               {"stop_when: boids" BIRDS, "1:12", "either at_most or at_least"},
               {"stop_when: {metric: boids}" BIRDS, "1:12", "either at_most or at_least"},
               {"stop_when: {at_most: 1}" BIRDS, "1:12", "needs a metric"},
               {"stop_when: {metric: boids, at_most: 1, at_least: 2}" BIRDS, "1:12", "either"},
               {"stop_when: {metric: boid, at_most: 1}" BIRDS, "1:21", "did you mean 'boids'"},
               {"stop_when: {metric: a.centre_z, at_most: 1}" BIRDS, "1:21", "no metric"});
}
END_TEST

START_TEST(gates_and_rules_read_back_from_what_check_prints)
{
    char first[4096];
    (void)snprintf(first, sizeof first, "%s",
                   filled_in("world: {gates: {'a: b': [1, 2.5, 3, 4], c: [0, 0, 0, 1]}}\n"
                             "cluster_distance: 3\n"
                             "stop_when: {metric: 'a: b.crossed', at_least: -2}" BIRDS,
                             NULL));
    assert_contains(first, "[1, 2.5, 3, 4], c: [0, 0, 0, 1]}");
    assert_contains(first, "at_least: -2");
    ck_assert_str_eq(filled_in(first, NULL), first);
}
END_TEST

void add_metrics_gates_tests(TCase *tests)
{
    tcase_add_test(tests, a_crossing_counts_once_by_its_direction_and_only_between_the_ends);
    tcase_add_loop_test(
        tests, a_gate_across_a_room_counts_the_change_on_one_side_and_leaves_the_hash_alone, 0, 2);
    tcase_add_test(tests, crossings_go_back_and_forth_with_snapshots);
    tcase_add_test(tests,
                   a_boid_that_leaves_as_it_crosses_counts_for_the_gate_and_for_its_own_group);
    tcase_add_test(tests, a_run_stops_at_the_first_tick_that_meets_its_rule_whatever_the_stride);
    tcase_add_test(tests, wrong_gates_and_rules_are_refused_where_they_stand);
    tcase_add_test(tests, gates_and_rules_read_back_from_what_check_prints);
}
