/* Tests every metric of motion and spacing against a brute-force reference that uses libm. */
#include <math.h>
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

#define MOST_BOIDS 400
#define LINK 2.5
#define EVERYONE 2

static const double size[3] = {50, 30, 20};

typedef struct sample {
    int count, axes;
    bool wraps;
    double at[MOST_BOIDS][3], heading[MOST_BOIDS][3], speed[MOST_BOIDS];
} sample;

static double length_of(const double v[3])
{
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

static void read_sample(sample *sample, const covey_world *world, uint32_t group)
{
    sample->count = 0;
    for (covey_span span = {0};
         covey_runtime_view(covey_world_runtime(world), covey_world_boids(world), &span);) {
        for (uint32_t i = 0; i < span.count; i++) {
            covey_boid3 boid = covey_boid_at(span.records, i, (uint32_t)sample->axes);
            if (group != EVERYONE && boid.group != group)
                continue;
            const double at[] = {boid.x, boid.y, boid.z}, v[] = {boid.vx, boid.vy, boid.vz};
            for (int axis = 0; axis < 3; axis++) {
                sample->at[sample->count][axis] = at[axis];
                sample->heading[sample->count][axis] = v[axis] / length_of(v);
            }
            sample->speed[sample->count++] = length_of(v);
        }
    }
}

static double offset_between(const sample *sample, const double *from, const double *to,
                             double offset[3])
{
    for (int axis = 0; axis < 3; axis++)
        offset[axis] =
            sample->wraps ? remainder(to[axis] - from[axis], size[axis]) : to[axis] - from[axis];
    return length_of(offset);
}

static double centre_on(const sample *sample, int axis)
{
    double plain = 0, across = 0, up = 0;
    for (int i = 0; i < sample->count; i++) {
        plain += sample->at[i][axis] / sample->count;
        across += cos(2 * M_PI * sample->at[i][axis] / size[axis]);
        up += sin(2 * M_PI * sample->at[i][axis] / size[axis]);
    }
    return sample->wraps ? fmod(atan2(up, across) / (2 * M_PI) + 1, 1) * size[axis] : plain;
}

static void expect(const covey_world *world, const char *prefix, const char *name, double wanted)
{
    char metric[64];
    (void)snprintf(metric, sizeof metric, "%s%s", prefix, name);
    double got = measure(world, metric);
    ck_assert_msg(fabs(got - wanted) < 1e-7, "%s is %.12g, not %.12g", metric, got, wanted);
}

static void expect_motion(const covey_world *world, const char *prefix, const sample *sample)
{
    static const char *const centres[] = {"centre_x", "centre_y", "centre_z"};
    static const char *const headings[] = {"heading_x", "heading_y", "heading_z"};
    const double centre[] = {centre_on(sample, 0), centre_on(sample, 1), centre_on(sample, 2)};
    double heading[3] = {0}, spin[3] = {0}, speed = 0;
    for (int i = 0; i < sample->count; i++) {
        double out[3], distance = offset_between(sample, centre, sample->at[i], out);
        const double *way = sample->heading[i];
        for (int axis = 0; axis < 3; axis++) {
            int a = (axis + 1) % 3, b = (axis + 2) % 3;
            heading[axis] += way[axis] / sample->count;
            spin[axis] += (out[a] * way[b] - out[b] * way[a]) / distance / sample->count;
        }
        speed += sample->speed[i] / sample->count;
    }
    expect(world, prefix, "boids", sample->count);
    expect(world, prefix, "polarisation", length_of(heading));
    expect(world, prefix, "angular_momentum", length_of(spin));
    expect(world, prefix, "mean_speed", speed);
    for (int axis = 0; prefix[0] && axis < 3 && axis < sample->axes; axis++) {
        expect(world, prefix, centres[axis], centre[axis]);
        expect(world, prefix, headings[axis], heading[axis]);
    }
}

static int root_of(const int *parents, int boid)
{
    while (parents[boid] != boid)
        boid = parents[boid];
    return boid;
}

static void expect_spacing(const covey_world *world, const char *prefix, const sample *sample)
{
    int parents[MOST_BOIDS] = {0}, clusters = sample->count;
    for (int i = 0; i < sample->count; i++)
        parents[i] = i;
    double mean = 0;
    for (int i = 0; i < sample->count; i++) {
        double nearest = INFINITY, offset[3];
        for (int j = 0; j < sample->count; j++) {
            double distance = offset_between(sample, sample->at[i], sample->at[j], offset);
            nearest = i != j && distance < nearest ? distance : nearest;
            if (distance < LINK && root_of(parents, i) != root_of(parents, j)) {
                parents[root_of(parents, i)] = root_of(parents, j);
                clusters--;
            }
        }
        mean += nearest / sample->count;
    }
    ck_assert(clusters > 1 && clusters < sample->count);
    expect(world, prefix, "nearest_distance", mean);
    expect(world, prefix, "clusters", clusters);
}

/* Some boids are spread out, some are clumped around the corner at the origin, and some share one
 * point. */
static void write_start(const char *path, int count, int axes, uint64_t *seed)
{
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    (void)fputs(axes == 3 ? "x,vx,y,vy,z,vz\n" : "x,vx,y,vy\n", file);
    for (int i = 0; i < count; i++) {
        for (int axis = 0; axis < (axes == 3 ? 3 : 2); axis++) {
            double anywhere = draw_between(seed, 0, size[axis]);
            double near = fmod(size[axis] + draw_between(seed, -2, 3), size[axis]);
            double speed = draw_between(seed, -1, 2);
            (void)fprintf(file, "%.9f,%.6f%c",
                          i % 10 == 0 ? 7
                          : i % 3     ? anywhere
                                      : near,
                          speed, axis + 1 < axes ? ',' : '\n');
        }
    }
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(each_metric_agrees_with_a_reference_for_any_edges_dimensions_and_group)
{
    static const char *const edges[] = {"world.edges=wrap", "world.edges=bounce",
                                        "world.edges=open"};
    static const char *const prefixes[] = {"a.", "b.", ""};
    static sample sample;
    uint64_t seed = 1 + (uint64_t)_i;
    sample.axes = 2 + _i / 3;
    sample.wraps = _i % 3 == 0;
    write_start("a.csv", 270, sample.axes, &seed);
    write_start("b.csv", 60, sample.axes, &seed);
    covey_world *world =
        open_world("{cluster_distance: 2.5, groups: {a: {start: a.csv}, b: {start: b.csv}},"
                   " events: [{at: 1, group: a, spawn: 5, area: null}]}",
                   OVERRIDES(edges[_i % 3],
                             sample.axes == 3 ? "world.size=[50,30,20]" : "world.size=[50,30]"));
    for (uint64_t tick = 0; tick < 2; tick++) {
        step_to(world, tick);
        for (uint32_t group = 0; group <= EVERYONE; group++) {
            read_sample(&sample, world, group);
            expect_motion(world, prefixes[group], &sample);
            expect_spacing(world, prefixes[group], &sample);
        }
    }
    covey_world_close(world);
}
END_TEST

START_TEST(a_metric_has_the_same_bits_alone_as_among_all_the_others)
{
    covey_world *world = open_world(
        "{flock: {poll_every: 3}, groups: {a: {count: 200}, b: {count: 0}, c: {count: 90}}}",
        OVERRIDES(_i ? "groups.c.count=0" : "seed=1"));
    step_to(world, 5);
    size_t count = 0;
    while (covey_world_metric_name(world, count))
        count++;
    double values[64];
    ck_assert_uint_le(count, COVEY_COUNT(values));
    ck_assert_int_eq(covey_world_measure_many(world, NULL, count, values, NULL), COVEY_OK);
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq(values[i], measure(world, covey_world_metric_name(world, i)));
    ck_assert_double_eq(measure(world, "a.cache_age"), 1);
    ck_assert_double_eq(measure(world, "b.cache_age"), 0);
    ck_assert_str_eq(covey_world_metric_name(world, covey_world_usual_metrics(world)),
                     "nearest_distance");
    ck_assert_int_eq(covey_world_measure_many(world, &count, 1, values, NULL),
                     COVEY_ERROR_ARGUMENT);
    covey_world_close(world);
}
END_TEST

START_TEST(boids_either_side_of_a_wrapped_edge_are_near_and_centred_on_it)
{
    write_file("a.csv", "x,y,vx,vy\n1,30,0,1\n99,30,0,1\n");
    const char *scenario = "{world: {size: [100, 100]}, groups: {a: {start: a.csv, radius: 3}}}";
    covey_world *world = open_world(scenario, NULL);
    ck_assert_double_eq(measure(world, "a.centre_x"), 0);
    ck_assert_double_eq(measure(world, "a.centre_y"), 30);
    ck_assert_double_eq(measure(world, "nearest_distance"), 2);
    ck_assert_double_eq(measure(world, "clusters"), 1);
    covey_world_close(world);
    world = open_world(scenario, OVERRIDES("groups.a.radius=2"));
    ck_assert_double_eq(measure(world, "clusters"), 2);
    covey_world_close(world);
}
END_TEST

void add_metrics_agreement_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, each_metric_agrees_with_a_reference_for_any_edges_dimensions_and_group, 0, 6);
    tcase_add_loop_test(tests, a_metric_has_the_same_bits_alone_as_among_all_the_others, 0, 2);
    tcase_add_test(tests, boids_either_side_of_a_wrapped_edge_are_near_and_centred_on_it);
}
