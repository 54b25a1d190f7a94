/* Tests boids among walls that come and go, on random maps and at random speeds. */
#include <math.h>
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/reference_map.h"

#define BOIDS 150
#define TICKS 80

typedef struct trial {
    grid grid;
    double cell_size, stride; /* the furthest that a boid goes in a tick */
    patch edits[TICKS + 1];   /* blocked on odd ticks and opened on even ones */
    covey_world *world;
} trial;

static void begin(trial *trial, uint64_t seed)
{
    static const double cell_sizes[] = {1, 0.25, 4, 0.3, 2.7}, strides[] = {0.4, 1, 2.5, 7};
    trial->grid = draw_rubble(&seed);
    grid_write(&trial->grid, "rubble.txt");
    trial->cell_size = cell_sizes[draw_below(&seed, COVEY_COUNT(cell_sizes))];
    trial->stride = trial->cell_size * strides[draw_below(&seed, COVEY_COUNT(strides))];
    double dt = draw_between(&seed, 0.5, 2), speed = trial->stride / dt;
    double goal_x = draw_between(&seed, 0, GRID_WIDTH - 1) * trial->cell_size;

    char text[8192];
    int used = snprintf(text, sizeof text,
                        "seed: %u\ndt: %.17g\nworld: {map: rubble.txt, cell_size: %g}\n"
                        "x-all: &all {count: %d, min_speed: %.17g, max_speed: %.17g, max_force: %g,"
                        " on_arrival: stay, goal: [%g, 1]}\n"
                        "groups: {field: *all, path: {<<: *all, navigate: path},"
                        " idle: {<<: *all, goal: []}}\nevents:\n",
                        draw_below(&seed, 1000), dt, trial->cell_size, BOIDS / 3, speed / 2, speed,
                        speed / 3, goal_x);
    for (int tick = 1; tick <= TICKS; tick++) {
        patch edit = trial->edits[tick] = draw_patch(&seed, 6);
        used +=
            snprintf(text + used, sizeof text - (size_t)used, "- {at: %d, %s: [%d, %d, %d, %d]}\n",
                     tick, tick % 2 ? "block" : "open", edit.x, edit.y, edit.width, edit.height);
    }
    trial->world = open_world(text, NULL);
}

static int cell_of(const trial *trial, double position)
{
    return (int)floor(position / trial->cell_size);
}

static bool is_in_wall(const trial *trial, covey_boid boid)
{
    return grid_is_wall(&trial->grid, cell_of(trial, boid.x), cell_of(trial, boid.y));
}

/* A boid that slides never turns back, so its way lies within the rectangle that its ends span. */
static bool is_fair_move(const trial *trial, covey_boid from, covey_boid to)
{
    return hypot(to.x - from.x, to.y - from.y) <= trial->stride * 1.001 &&
           grid_joins(&trial->grid, cell_of(trial, from.x), cell_of(trial, from.y),
                      cell_of(trial, to.x), cell_of(trial, to.y));
}

START_TEST(no_boid_ends_a_tick_in_a_wall_or_passes_through_one)
{
    trial trial;
    begin(&trial, 100 + (uint64_t)_i);
    covey_boid boids[BOIDS];
    for (uint32_t i = 0; i < BOIDS; i++) {
        boids[i] = boid_at(trial.world, i);
        ck_assert(!is_in_wall(&trial, boids[i]));
    }
    bool is_removed[BOIDS] = {0};
    int buried = 0, moves = 0;
    for (int tick = 1; tick <= TICKS; tick++) {
        grid_paint(&trial.grid, trial.edits[tick], tick % 2 ? '#' : '.');
        step_to(trial.world, (uint64_t)tick);
        for (uint32_t i = 0; i < BOIDS; i++) {
            bool is_buried = is_in_wall(&trial, boids[i]);
            covey_id id = covey_actor_id(covey_world_boids(trial.world), i);
            /* tests/sim/world/random_crowds.c checks that such a boid had no way out. */
            is_removed[i] |=
                is_buried && !covey_runtime_state(covey_world_runtime(trial.world), id);
            if (is_removed[i])
                continue;
            covey_boid from = boids[i], to = boids[i] = boid_at(trial.world, i);
            if (is_in_wall(&trial, to) || !(is_buried || is_fair_move(&trial, from, to)))
                ck_abort_msg("tick %d: boid %u went from (%.9g, %.9g) to (%.9g, %.9g); cells of %g",
                             tick, i, from.x, from.y, to.x, to.y, trial.cell_size);
            buried += is_buried;
            moves += from.x != to.x || from.y != to.y;
        }
    }
    ck_assert(buried > 0 && moves > BOIDS * TICKS / 4);
    covey_world_close(trial.world);
}
END_TEST

START_TEST(a_boid_slides_along_a_wall_and_along_the_edge)
{
    write_file("a.csv", "x,y,vx,vy\n9.9,2,0.6,0.8\n30,0.1,0.6,-0.8\n");
    covey_world *world = open_world("world: {size: [60, 30], walls: [[10, 0, 1, 30]]}\n"
                                    "groups: {a: {start: a.csv}}",
                                    NULL);
    step_to(world, 10);
    covey_boid by_wall = boid_at(world, 0), by_edge = boid_at(world, 1);
    ck_assert(by_wall.x > 9 && by_wall.x < 10 && by_edge.y >= 0 && by_edge.y < 1);
    ck_assert_double_eq_tol(by_wall.y, 10, 1e-5);
    ck_assert_double_eq_tol(by_edge.x, 36, 1e-5);
    covey_world_close(world);
}
END_TEST

START_TEST(a_boid_under_a_new_wall_goes_to_the_nearest_open_cell)
{
    write_file("a.csv", "x,y,vx,vy\n12.5,6.5,0,0\n");
    covey_world *world = open_world("world: {size: [30, 30]}\n"
                                    "groups: {a: {start: a.csv, min_speed: 0}}\n"
                                    "events: [{at: 2, block: [5, 0, 10, 20]}]",
                                    NULL);
    step_to(world, 2);
    ck_assert(floor(boid_at(world, 0).x) == 15 && floor(boid_at(world, 0).y) == 6);
    covey_world_close(world);
}
END_TEST

void add_world_walls_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_boid_ends_a_tick_in_a_wall_or_passes_through_one, 0, 24);
    tcase_add_test(tests, a_boid_slides_along_a_wall_and_along_the_edge);
    tcase_add_test(tests, a_boid_under_a_new_wall_goes_to_the_nearest_open_cell);
}
