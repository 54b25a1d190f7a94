/* Tests that the bits of a run depend on the model alone, and not on the kernel or the threads. */
#include <stdlib.h>

#include "actors/params.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/boid_fixture.h"

#define TICKS 8

static world_spec world;

static uint64_t hash_with(uint32_t threads, const char *kernel)
{
    boid_fixture fixture;
    boid_fixture_init(&fixture, &world, new_runtime(threads), kernel);
    run_ticks(&fixture, TICKS);
    uint64_t hash = covey_runtime_hash(fixture.runtime);
    boid_fixture_clear(&fixture);
    return hash;
}

/* Some boids are put on the very same point, at rest. */
static void describe_world(int seed)
{
    random_spec(&world, 1000 + (uint64_t)seed);
    for (size_t i = 0; i < 40; i++)
        world.boids[i] = (covey_boid){world.boids[i / 4 * 4].x, world.boids[i / 4 * 4].y,
                                      .group = world.boids[i].group};
}

START_TEST(every_kernel_and_thread_count_gives_one_hash)
{
    const char *kernels[4];
    list_kernels(kernels);
    describe_world(_i);
    uint64_t expected = hash_with(1, "scalar");
    for (const char **kernel = &kernels[1]; *kernel; kernel++)
        ck_assert_uint_eq(hash_with(1, *kernel), expected);
    for (size_t i = 1; i < COVEY_COUNT(thread_counts); i++)
        ck_assert_uint_eq(hash_with(thread_counts[i], NULL), expected);
}
END_TEST

/* This world polls every third tick, so at tick 2 its cache is stale and the snapshot has to carry
 * it. */
START_TEST(a_snapshot_restored_at_another_thread_count_gives_the_same_hash)
{
    describe_world(_i);
    world.poll_every = 3;
    boid_fixture before, after;
    boid_fixture_init(&before, &world, new_runtime(thread_counts[_i % 4]), NULL);
    boid_fixture_init(&after, &world, new_runtime(thread_counts[(_i + 1) % 4]), NULL);
    run_ticks(&before, 2);
    void *bytes;
    size_t size;
    MUST(before.runtime, covey_runtime_snapshot(before.runtime, &bytes, &size));
    MUST(after.runtime, covey_runtime_restore(after.runtime, bytes, size));
    run_ticks(&after, TICKS - 2);
    ck_assert_uint_eq(covey_runtime_hash(after.runtime), hash_with(1, NULL));
    free(bytes);
    boid_fixture_clear(&before);
    boid_fixture_clear(&after);
}
END_TEST

START_TEST(forcing_a_kernel_gives_that_kernel_or_a_clear_error)
{
    default_spec(&world, 10, COVEY_WRAP);
#if defined(COVEY_X86_KERNELS)
    bool has_avx512 = __builtin_cpu_supports("avx512f");
#else
    bool has_avx512 = false;
#endif
    covey_flocking_options options = {
        covey_space_make(2, world.size, world.edges), 1, 1, world.groups, 1, .kernel = "sse9"};
    covey_runtime *runtime = new_runtime(1);
    covey_params *flocking;
    covey_error error;
    ck_assert_int_eq(covey_flocking_new(&flocking, runtime, &options, &error),
                     COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "may be scalar, avx2 or avx512");
    options.kernel = "avx512";
    ck_assert_int_eq(covey_flocking_new(&flocking, runtime, &options, &error),
                     has_avx512 ? COVEY_OK : COVEY_ERROR_ARGUMENT);
    if (has_avx512)
        ck_assert_str_eq(flocking->setup.kernel->name, "avx512");
    else
        assert_contains(error.message, "the avx512 kernel cannot run on this processor");
    covey_runtime_destroy(runtime);
    covey_flocking_destroy(flocking);
}
END_TEST

void add_determinism_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_kernel_and_thread_count_gives_one_hash, 0, 24);
    tcase_add_loop_test(tests, a_snapshot_restored_at_another_thread_count_gives_the_same_hash, 0,
                        8);
    tcase_add_test(tests, forcing_a_kernel_gives_that_kernel_or_a_clear_error);
}
