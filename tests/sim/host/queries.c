/* Tests the questions that a host can ask the flock. */
#include <math.h>
#include <stdlib.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/host_fixture.h"

enum {
    BOIDS = 600
};

static const char two_groups[] = "groups: {a: {" LONERS "}, b: {" LONERS "}}";

typedef struct setting {
    const char *size, *edges;
    double sides[3];
} setting;

static const setting settings[] = {
    {"world.size=[100, 37]", "world.edges=wrap", {100, 37}},
    {"world.size=[100, 37]", "world.edges=bounce", {100, 37}},
    {"world.size=[3, 900]", "world.edges=open", {3, 900}},
    {"world.size=[30, 20, 25]", "world.edges=wrap", {30, 20, 25}},
};

typedef struct ranked {
    double squared;
    covey_id id;
} ranked;

static int compare(const void *one, const void *other)
{
    const ranked *a = one, *b = other;
    if (a->squared != b->squared)
        return a->squared < b->squared ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

/* Points lie on a lattice of eighths, so that there are ties, and boids at exactly the radius. */
static void draw_point(uint64_t *seed, const setting *where, double share, double point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = floor(draw_between(seed, 0, 8 * share * where->sides[axis])) / 8;
}

static size_t look_at_everyone(covey_world *world, const setting *where, const double *centre,
                               double radius, uint32_t group, ranked *found)
{
    static covey_id ids[BOIDS];
    static uint32_t groups[BOIDS];
    static double at[3 * BOIDS];
    covey_boid_arrays arrays = {sizeof arrays, BOIDS, ids, groups, .positions = at};
    size_t count, kept = 0, axes = covey_world_dimensions(world);
    DO(world, covey_world_read_boids(world, COVEY_NOBODY, &arrays, &count));
    for (size_t i = 0; i < count; i++) {
        double squared = 0;
        for (size_t axis = 0; axis < axes && axis < 3; axis++) {
            double gap = at[axes * i + axis] - centre[axis];
            gap = strstr(where->edges, "wrap") ? remainder(gap, where->sides[axis]) : gap;
            squared += gap * gap;
        }
        if (squared <= radius * radius && (group == COVEY_EVERY_GROUP || group == groups[i]))
            found[kept++] = (ranked){squared, ids[i]};
    }
    qsort(found, kept, sizeof *found, compare);
    return kept;
}

START_TEST(a_circle_holds_those_that_looking_at_everyone_finds_nearest_first)
{
    const setting *where = &settings[_i / 2];
    covey_world *world = open_world(two_groups, OVERRIDES(where->size, where->edges));
    uint64_t seed = 5 + (uint64_t)_i;
    double point[3], clump = _i % 2 ? 0.05 : 1;
    covey_id last = 0, ids[BOIDS];
    for (uint32_t i = 0; i < BOIDS; i++) {
        draw_point(&seed, where, i % 10 ? clump : 1, point);
        last = add_boid(world, i % 2, point, i);
    }
    DO(world, covey_world_step(world, 1));
    size_t total = 0;
    for (uint32_t turn = 0; turn < 150; turn++) {
        DO(world, covey_world_remove_boid(world, last - turn));
        draw_point(&seed, where, turn % 2 ? clump : 3, point);
        point[0] -= turn % 7 ? 0 : 4;
        double radius = turn % 50 ? draw_below(&seed, turn % 5 ? 40 : 500) / 8.0 : INFINITY;
        uint32_t group = turn % 3 == 2 ? COVEY_EVERY_GROUP : turn % 3;
        uint64_t tags[BOIDS];
        covey_boid_arrays arrays = {sizeof arrays, turn % 4 ? BOIDS : turn % 11, ids, .tags = tags};
        ranked wanted[BOIDS];
        size_t count;
        DO(world, covey_world_boids_within(world, point, radius, group, &arrays, &count));
        ck_assert_uint_eq(count, look_at_everyone(world, where, point, radius, group, wanted));
        bool same = true;
        for (size_t i = 0; i < count && i < arrays.capacity; i++)
            same &= ids[i] == wanted[i].id && tags[i] == covey_number_of(ids[i]);
        ck_assert(same);
        total += count;
    }
    ck_assert_uint_gt(total, 1500);
    covey_world_close(world);
}
END_TEST

START_TEST(the_flock_answers_from_its_cache_and_says_how_old_that_is)
{
    covey_world *world = open_world(two_groups, OVERRIDES("flock.poll_every=5"));
    covey_id mover = add_boid(world, 0, POINT(379, 10), 0);
    DO(world, covey_world_move_boid(world, mover, NULL, POINT(1, 0)));
    add_boid(world, 0, POINT(10, 30), 0);
    add_boid(world, 1, POINT(200, 200), 0);
    covey_flock_averages averages = {.struct_size = sizeof averages};
    DO(world, covey_world_averages(world, COVEY_EVERY_GROUP, &averages));
    ck_assert_uint_eq(averages.count, 0);

    step_to(world, 4);
    uint64_t hash = covey_world_hash(world);
    DO(world, covey_world_averages(world, 0, &averages));
    ck_assert(averages.count == 2 && averages.age == 3 && averages.velocity[0] == 0.5);
    ck_assert_double_eq_tol(averages.centre[0], 395, 1e-5); /* between 380 and 410 */
    ck_assert_double_eq_tol(averages.centre[1], 20, 1e-5);
    DO(world, covey_world_averages(world, COVEY_EVERY_GROUP, &averages));
    ck_assert_uint_eq(averages.count, 3);

    double at[2];
    covey_boid_arrays arrays = {sizeof arrays, 1, .positions = at};
    size_t count;
    DO(world, covey_world_boids_within(world, POINT(380, 10), 0, 0, &arrays, &count));
    ck_assert(count == 1 && at[0] == 380 && read_boid(world, mover).position[0] == 383);
    ck_assert_uint_eq(covey_world_hash(world), hash);
    step_to(world, 6);
    DO(world, covey_world_boids_within(world, POINT(380, 10), 4, 0, NULL, &count));
    ck_assert_uint_eq(count, 0);
    covey_world_close(world);
}
END_TEST

void add_host_queries_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_circle_holds_those_that_looking_at_everyone_finds_nearest_first, 0,
                        2 * COVEY_COUNT(settings));
    tcase_add_test(tests, the_flock_answers_from_its_cache_and_says_how_old_that_is);
}
