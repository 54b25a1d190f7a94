/* Tests what each event does to a running world, and when. */
#include <math.h>
#include <stdio.h>

#include "actors/map/map.h"
#include "sim/scenario/scenario.h"
#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

#define EMPTY "world: {size: [20, 10]}\ngroups: {a: {count: 0}, b: {count: 0}}\nevents:\n"
#define LONER "world: {size: [1000, 100]}\ngroups: {a: {start: a.csv}}\nevents:\n"

static uint8_t cell_at(const covey_world *world, int32_t x, int32_t y)
{
    covey_runtime *runtime = covey_world_runtime(world);
    covey_blob blob = covey_runtime_bulletin(runtime, covey_world_keeper(world));
    return covey_map_cell(covey_blob_object(covey_runtime_blobs(runtime), blob, &covey_map_blob), x,
                          y);
}

static covey_world *open_loner(const char *scenario)
{
    write_file("a.csv", "x,y,vx,vy\n10,50,1,0\n");
    return open_world(scenario, NULL);
}

START_TEST(edits_change_their_cells_at_their_ticks_in_file_order)
{
    covey_world *world = open_world(EMPTY "- {at: 6, open: [3, 2, 1, 1]}\n"
                                          "- {at: 2, block: [3, 2, 2, 3]}\n"
                                          "- {at: 4, cost: [0, 0, 4, 3], value: 7}\n"
                                          "- {at: 8, open: [4, 4, 1, 1], every: 100}\n"
                                          "- {at: 8, block: [4, 4, 2, 1]}\n"
                                          "- {at: 8, open: [5, 4, 1, 1], every: 100}\n",
                                    NULL);
    static const uint8_t door[] = {
        1, COVEY_WALL + 1, COVEY_WALL + 1, COVEY_WALL + 7, COVEY_WALL + 7, 7, 7, 7};
    for (uint64_t tick = 1; tick <= COVEY_COUNT(door); tick++) {
        step_to(world, tick);
        ck_assert_uint_eq(cell_at(world, 3, 2), door[tick - 1]);
        ck_assert_uint_eq(cell_at(world, 2, 2), tick < 4 ? 1 : 7);
        ck_assert_uint_eq(cell_at(world, 4, 4), tick < 2 ? 1 : COVEY_WALL + 1);
        ck_assert(cell_at(world, 5, 4) == 1 && cell_at(world, 4, 5) == 1);
    }
    covey_world_close(world);
}
END_TEST

START_TEST(a_door_opens_and_shuts_until_it_is_told_to_stop)
{
    covey_world *world = open_world(EMPTY "- {at: 2, block: [0, 0, 1, 1], every: 4}\n"
                                          "- {at: 3, open: [0, 0, 1, 1], every: 4, until: 11}\n",
                                    NULL);
    char seen[21] = "";
    for (uint64_t tick = 1; tick < sizeof seen; tick++) {
        step_to(world, tick);
        seen[tick - 1] = cell_at(world, 0, 0) & COVEY_WALL ? '#' : '.';
    }
    ck_assert_str_eq(seen, ".#...#...#...#######");
    covey_world_close(world);
}
END_TEST

START_TEST(spawn_numbers_its_boids_on_and_they_move_in_that_tick)
{
    covey_world *world = open_world(EMPTY "- {at: 3, group: b, spawn: 2, area: [5, 5, 0, 0]}\n"
                                          "- {at: 3, group: a, spawn: 1, area: [15, 5, 0, 0]}\n",
                                    NULL);
    step_to(world, 2);
    ck_assert(measure(world, "boids") == 0);
    step_to(world, 3);
    ck_assert(measure(world, "boids") == 3);
    for (uint32_t i = 0; i < 3; i++) {
        covey_boid boid = boid_at(world, i);
        ck_assert_uint_eq(boid.group, i < 2);
        ck_assert_double_eq_tol(hypot(boid.x - (i < 2 ? 5 : 15), boid.y - 5), 1, 1e-6);
    }
    covey_world_close(world);
}
END_TEST

START_TEST(random_timetables_spawn_what_counting_says_whatever_the_steps)
{
    uint64_t seed = 1 + (uint64_t)_i;
    char scenario[1024];
    uint32_t born[200] = {0};
    int used = snprintf(scenario, sizeof scenario, EMPTY);
    for (uint32_t count = 1; count <= 8; count++) {
        uint32_t at = 1 + draw_below(&seed, 40), every = 1 + draw_below(&seed, 30);
        uint32_t until = at + draw_below(&seed, 100), form = draw_below(&seed, 3);
        char repeat[40] = "";
        if (form > 0)
            (void)snprintf(repeat, sizeof repeat, "every: %u, until: %u", every,
                           form == 1 ? until : 999);
        used += snprintf(scenario + used, sizeof scenario - (size_t)used,
                         "- {at: %u, group: a, spawn: %u, %s}\n", at, count, repeat);
        for (uint32_t tick = at; tick <= (form == 0 ? at : form == 1 ? until : 199); tick += every)
            born[tick] += count;
    }
    covey_world *world = open_world(scenario, NULL);
    uint32_t tick = 0, boids = 0;
    while (tick < 120) {
        for (uint32_t left = draw_below(&seed, 12); left > 0; left--)
            boids += born[++tick];
        step_to(world, tick);
        ck_assert_double_eq(measure(world, "boids"), boids);
    }
    ck_assert_uint_eq(covey_world_hash(world), hash_after(scenario, NULL, tick));
    covey_world_close(world);
}
END_TEST

START_TEST(set_changes_dt_and_speeds_from_its_tick_on)
{
    covey_world *world = open_loner(LONER "- {at: 3, set: {dt: 2}, every: 4}\n"
                                          "- {at: 5, set: {dt: 0.5}, every: 4}\n"
                                          "- {at: 9, set: {groups.a.max_speed: 4, "
                                          "groups.a.min_speed: 4}}\n");
    /* A boid moves before it steers, so the new speed first shows at tick 10. */
    static const double places[] = {11, 12, 14, 16, 16.5, 17, 19, 21, 21.5, 23.5, 31.5};
    for (uint64_t tick = 1; tick <= COVEY_COUNT(places); tick++) {
        step_to(world, tick);
        ck_assert_double_eq(boid_at(world, 0).x, places[tick - 1]);
    }
    covey_world_close(world);
}
END_TEST

START_TEST(set_changes_how_often_the_flock_polls)
{
    covey_world *world = open_loner(LONER "- {at: 5, set: {flock.poll_every: 10}}\n");
    step_to(world, 4);
    ck_assert_double_eq(measure(world, "cache_age"), 0);
    step_to(world, 14);
    ck_assert_double_eq(measure(world, "cache_age"), 9);
    step_to(world, 15);
    ck_assert_double_eq(measure(world, "cache_age"), 0);
    covey_world_close(world);
}
END_TEST

START_TEST(a_goal_event_turns_a_boid_that_had_none_and_can_be_taken_back)
{
    covey_world *world = open_loner(LONER "- {at: 10, group: a, goal: [20, 0]}\n"
                                          "- {at: 30, group: a, goal: []}\n"
                                          "- {at: 40, set: {groups.a.goal: [60, 50]}}\n");
    step_to(world, 9);
    ck_assert(boid_at(world, 0).vy == 0);
    step_to(world, 10);
    ck_assert(boid_at(world, 0).vy < 0);
    step_to(world, 29);
    covey_boid before = boid_at(world, 0);
    step_to(world, 39);
    ck_assert_double_eq_tol(boid_at(world, 0).vx, before.vx, 1e-6);
    ck_assert(before.vy < -0.9 && measure(world, "arrived") == 0);
    step_to(world, 120);
    ck_assert(measure(world, "arrived") == 1 && measure(world, "boids") == 0);
    covey_world_close(world);
}
END_TEST

START_TEST(a_broken_rule_too_far_ahead_to_foresee_fails_the_step_until_a_restore)
{
    covey_world *world = open_world(EMPTY "- {at: 1, every: 1, set: {dt: 1}}\n"
                                          "- {at: 20500, group: a, spawn: 1}\n"
                                          "- {at: 20500, set: {groups.a.min_speed: 2}}\n",
                                    NULL);
    covey_runtime *runtime = covey_world_runtime(world);
    step_to(world, 20499);
    void *bytes;
    size_t size;
    MUST(runtime, covey_runtime_snapshot(runtime, &bytes, &size));
    for (int attempt = 0; attempt < 4; attempt++) {
        if (attempt == 2) {
            MUST(runtime, covey_runtime_restore(runtime, bytes, size));
            ck_assert_int_eq(covey_world_step(world, 0), COVEY_OK);
        }
        ck_assert_int_eq(covey_world_step(world, 5), COVEY_ERROR_INPUT);
        assert_contains(covey_world_error(world)->message, "s.yaml:6:20: min_speed 2 is above");
        ck_assert(covey_world_tick(world) == 20499 && measure(world, "boids") == 1);
    }
    covey_release(NULL, bytes);
    covey_world_close(world);
}
END_TEST

static bool is_due(const covey_event *event, uint64_t tick)
{
    return tick >= event->at && (!event->until || tick <= event->until) &&
           (event->every ? (tick - event->at) % event->every == 0 : tick == event->at);
}

START_TEST(a_schedule_gives_each_ticks_events_in_file_order_whichever_was_asked_for_before)
{
    uint64_t seed = (uint64_t)_i + 1;
    covey_event events[40] = {0};
    size_t count = 1 + draw_below(&seed, COVEY_COUNT(events));
    for (covey_event *event = events; event < events + count; event++) {
        event->at = 1 + draw_below(&seed, 50);
        event->every = draw_below(&seed, 12);
        event->until = event->every % 2 ? event->at + draw_below(&seed, 30) : 0;
    }
    covey_read_arena arena = {0};
    covey_reader reader = {.arena = &arena, .error = &(covey_error){0}};
    covey_schedule schedule;
    ck_assert(covey_schedule_init(&reader, &schedule, events, count, UINT32_MAX));
    for (uint64_t asked = 0, tick = 1; asked < 100; asked++) {
        tick = asked % 8 ? tick + 1 : 1 + draw_below(&seed, 90);
        covey_event_cursor cursor = covey_event_cursor_at(&schedule, tick);
        bool has_any = false, is_right = true;
        for (const covey_event *event = events; event < events + count; event++) {
            has_any |= is_due(event, tick);
            is_right &= !is_due(event, tick) || covey_event_cursor_next(&cursor) == event;
        }
        ck_assert(is_right && !covey_event_cursor_next(&cursor));
        ck_assert((covey_schedule_next(&schedule, tick - 1) == tick) == has_any);
    }
    covey_read_arena_clear(&arena);
}
END_TEST

void add_world_events_tests(TCase *tests)
{
    tcase_add_test(tests, edits_change_their_cells_at_their_ticks_in_file_order);
    tcase_add_test(tests, a_door_opens_and_shuts_until_it_is_told_to_stop);
    tcase_add_test(tests, spawn_numbers_its_boids_on_and_they_move_in_that_tick);
    tcase_add_loop_test(tests, random_timetables_spawn_what_counting_says_whatever_the_steps, 0, 8);
    tcase_add_loop_test(
        tests, a_schedule_gives_each_ticks_events_in_file_order_whichever_was_asked_for_before, 0,
        8);
    tcase_add_test(tests, set_changes_dt_and_speeds_from_its_tick_on);
    tcase_add_test(tests, set_changes_how_often_the_flock_polls);
    tcase_add_test(tests, a_goal_event_turns_a_boid_that_had_none_and_can_be_taken_back);
    tcase_add_test(tests, a_broken_rule_too_far_ahead_to_foresee_fails_the_step_until_a_restore);
}
