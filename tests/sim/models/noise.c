/* Tests that the models' noise has the right distribution, and that the series behind it are
 * accurate. */
#include <math.h>
#include <stdlib.h>

#include "actors/simd/math.h"
#include "tests/sim/suites.h"
#include "tests/sim/support/random_worlds.h"

#define SAMPLES 8000
#define LONERS "count: 8000, speed: 1, flocks_with: []"
#define VICSEK_LONERS "groups: {a: {model: vicsek, noise: 3, " LONERS "}}"
#define COUZIN_LONERS                                                                              \
    "groups: {a: {model: couzin, noise: 0.4, repulsion_radius: 0, turn_rate: 180, " LONERS "}}"
#define CUBE "world: {size: [400, 400, 400]}\n"

static covey_boid3 before[SAMPLES], after[SAMPLES];
static double shares[SAMPLES];

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* This is the Kolmogorov-Smirnov test, at a level that a uniform sample fails one time in a
 * thousand. */
static void expect_uniform_shares(void)
{
    qsort(shares, SAMPLES, sizeof *shares, ascending);
    double furthest = 0;
    for (int i = 0; i < SAMPLES; i++)
        furthest = fmax(furthest, fabs(shares[i] - (i + 0.5) / SAMPLES));
    ck_assert_double_lt(furthest, 1.95 / sqrt(SAMPLES));
}

/* Stores the boids before and after the second tick of a scenario. */
static void watch(const char *scenario)
{
    covey_world *world = open_world(scenario, NULL);
    for (uint64_t tick = 1; tick <= 2; tick++) {
        step_to(world, tick);
        for (uint32_t i = 0; i < SAMPLES; i++)
            (tick == 1 ? before : after)[i] = boid3_at(world, i);
    }
    covey_world_close(world);
}

/* In 3-D a turn has no sign, so the lowest bit of the boid's number gives it one. */
static double turn_of(int i, bool is_3d)
{
    const covey_boid3 *a = &before[i], *b = &after[i];
    double about_z = (double)a->vx * b->vy - (double)a->vy * b->vx;
    double sine = hypot(about_z, hypot((double)a->vy * b->vz - (double)a->vz * b->vy,
                                       (double)a->vz * b->vx - (double)a->vx * b->vz));
    return copysign(atan2(sine, a->vx * b->vx + a->vy * b->vy + a->vz * b->vz),
                    is_3d ? i % 2 - 0.5 : about_z);
}

START_TEST(vicsek_noise_is_uniform_over_its_width)
{
    watch(_i ? CUBE VICSEK_LONERS : VICSEK_LONERS);
    for (int i = 0; i < SAMPLES; i++)
        shares[i] = turn_of(i, _i) / 3 + 0.5;
    expect_uniform_shares();
    ck_assert(shares[0] > -1e-6 && shares[SAMPLES - 1] < 1 + 1e-6);
}
END_TEST

START_TEST(couzin_noise_is_normal_with_its_deviation)
{
    watch(_i ? CUBE COUZIN_LONERS : COUZIN_LONERS);
    for (int i = 0; i < SAMPLES; i++)
        shares[i] = erfc(-turn_of(i, _i) / 0.4 / sqrt(2)) / 2;
    expect_uniform_shares();
}
END_TEST

/* The direction of each turn is measured around the old heading, starting from the horizontal. */
START_TEST(in_three_dimensions_noise_turns_about_any_axis_alike)
{
    watch(_i ? CUBE VICSEK_LONERS : CUBE COUZIN_LONERS);
    for (int i = 0; i < SAMPLES; i++) {
        const covey_boid3 *a = &before[i], *b = &after[i];
        double ahead = a->vx * b->vx + a->vy * b->vy + a->vz * b->vz;
        shares[i] = atan2(b->vz - ahead * a->vz, a->vx * b->vy - a->vy * b->vx) / (2 * M_PI) + 0.5;
    }
    expect_uniform_shares();
}
END_TEST

/* On a sphere, each component of a uniform direction is itself uniform. */
START_TEST(boids_are_spawned_evenly_over_a_box_and_the_sphere_at_their_speed)
{
    covey_world *world = open_world(
        CUBE "groups: {a: {model: couzin, count: 8000, area: [1, 2, 30, 4, 5, 60]}}", NULL);
    for (int quantity = 0; quantity < 6; quantity++) {
        for (uint32_t i = 0; i < SAMPLES; i++) {
            covey_boid3 it = boid3_at(world, i);
            shares[i] = (double[]){(it.x - 1) / 4,  (it.y - 2) / 5,  (it.z - 30) / 60,
                                   it.vx / 6 + 0.5, it.vy / 6 + 0.5, it.vz / 6 + 0.5}[quantity];
        }
        expect_uniform_shares();
    }
    ck_assert_double_eq_tol(measure(world, "mean_speed"), 3, 1e-6);
    covey_world_close(world);
}
END_TEST

START_TEST(the_kernels_sine_and_cosine_agree_with_libm)
{
    uint64_t seed = 1;
    double worst = 0;
    for (int i = 0; i < 200000; i++) {
        float turns = i < 64 ? (float)(i - 32) / 8 : (float)draw_between(&seed, -1, 1);
        turns *= i % 2 ? 1000 : 1;
        sincos_pair found = sincos_of(turns);
        worst = fmax(worst, fabs(found.cosine - cos(2 * M_PI * turns)));
        worst = fmax(worst, fabs(found.sine - sin(2 * M_PI * turns)));
    }
    ck_assert_double_lt(worst, 2e-7);
}
END_TEST

START_TEST(the_kernels_logarithm_agrees_with_libm)
{
    double worst = 0;
    for (uint32_t step = 1; step < 1 << 24; step += step < 999 || step > 0xffff00 ? 1 : 61) {
        double share = step * 0x1p-24;
        worst = fmax(worst, fabs(logarithm((float)share) / log(share) - 1));
    }
    ck_assert_double_lt(worst, 3e-7);
    ck_assert_float_eq(logarithm(1), 0);
}
END_TEST

void add_models_noise_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vicsek_noise_is_uniform_over_its_width, 0, 2);
    tcase_add_loop_test(tests, couzin_noise_is_normal_with_its_deviation, 0, 2);
    tcase_add_loop_test(tests, in_three_dimensions_noise_turns_about_any_axis_alike, 0, 2);
    tcase_add_test(tests, boids_are_spawned_evenly_over_a_box_and_the_sphere_at_their_speed);
    tcase_add_test(tests, the_kernels_sine_and_cosine_agree_with_libm);
    tcase_add_test(tests, the_kernels_logarithm_agrees_with_libm);
}
