/* Tests floods across snapshots, and when memory runs out. */
#include "tests/actors/suites.h"
#include "tests/actors/support/flood_fixture.h"

#include "actors/flood/field_set.h"

#include <stdlib.h>

enum {
    DELAY = 4,
    LAST_TICK = 18
};

typedef struct snapshot {
    void *bytes;
    size_t size;
} snapshot;

static snapshot take_snapshot(const flood_fixture *world)
{
    snapshot saved;
    MUST(world->runtime, covey_runtime_snapshot(world->runtime, &saved.bytes, &saved.size));
    return saved;
}

static void restore(const flood_fixture *world, snapshot saved)
{
    MUST(world->runtime, covey_runtime_restore(world->runtime, saved.bytes, saved.size));
}

/* Runs two fields, whose floods, repairs and successors overlap. Every edit adds a wall, so
 * applying the edits again leaves `plain` unchanged. Returns a digest of the hashes of the ticks
 * after `from`. */
static uint64_t play(const flood_fixture *world, plain_map *plain, uint64_t from, uint64_t until)
{
    field_spec specs[] = {spec_for_goal(2, 3), spec_for_goal(120, 60)};
    uint64_t history = 0;
    for (uint64_t tick = covey_runtime_tick(world->runtime) + 1; tick <= until; tick++) {
        if (tick == 1 || tick == 3)
            request_field(world, (uint32_t)tick, &specs[tick / 2]);
        if (tick == 2 || tick == 6 || tick == 8)
            make_edit(world, plain, (covey_edit){12 * (uint32_t)tick, 58, .width = 1, .height = 9});
        step(world, 1);
        history = tick > from ? history * 31 + covey_runtime_hash(world->runtime) : 0;
    }
    if (until == LAST_TICK) {
        assert_field(world, 1, plain, &specs[0]);
        assert_field(world, 3, plain, &specs[1]);
    }
    return history;
}

START_TEST(a_snapshot_taken_in_mid_flood_goes_on_alike_on_other_threads)
{
    uint64_t seed = 400, tick = (uint64_t)_i;
    plain_map plain = draw_flood_map(&seed, 140, 70, 1);
    flood_fixture world, other;
    flood_fixture_init(&world, 2, &plain, DELAY);
    flood_fixture_init(&other, tick % 2 ? 3 : 1, &plain, DELAY);
    play(&world, &plain, 0, tick);
    snapshot saved = take_snapshot(&world);
    restore(&other, saved);
    ck_assert_uint_eq(covey_runtime_hash(other.runtime), covey_runtime_hash(world.runtime));
    for (uint32_t cell = 0; cell < 140 * 70; cell += 97) {
        covey_way way = way_at(&world, 1, cell % 140, cell / 140);
        covey_way again = way_at(&other, 1, cell % 140, cell / 140);
        ck_assert(way.distance == again.distance && way.parents == again.parents);
    }
    ck_assert_uint_eq(play(&other, &plain, tick, LAST_TICK), play(&world, &plain, tick, LAST_TICK));
    snapshot ends[] = {take_snapshot(&world), take_snapshot(&other)};
    ck_assert(ends[0].size == ends[1].size && !memcmp(ends[0].bytes, ends[1].bytes, ends[0].size));
    free(ends[0].bytes);
    free(ends[1].bytes);
    free(saved.bytes);
    flood_fixture_clear(&other);
    flood_fixture_clear(&world);
    free(plain.cells);
}

/* The flood that is abandoned has the same field, map and due tick as the one that is restored. */
START_TEST(work_under_way_is_thrown_away_by_a_restore)
{
    plain_map plain = plain_filled(140, 70, 1);
    field_spec kept = spec_for_goal(2, 3), abandoned = spec_for_goal(120, 60);
    flood_fixture world;
    flood_fixture_init(&world, 2, &plain, DELAY);
    snapshot start = take_snapshot(&world);
    request_field(&world, 0, &kept);
    step(&world, 2);
    snapshot saved = take_snapshot(&world);
    restore(&world, start);
    request_field(&world, 0, &abandoned);
    step(&world, 3);
    restore(&world, saved);
    step_until_flooded(&world, 0);
    ck_assert_uint_eq(covey_runtime_tick(world.runtime), 1 + DELAY);
    assert_field(&world, 0, &plain, &kept);
    free(start.bytes);
    free(saved.bytes);
    flood_fixture_clear(&world);
    free(plain.cells);
}

static covey_status load_field_set(const unsigned char *bytes, size_t size, size_t fail_at)
{
    watched_memory memory = {.fail_at = fail_at};
    covey_allocator allocator = watch_memory(&memory);
    void *field_set = NULL;
    covey_status status = covey_field_set_blob.load(&field_set, bytes, size, NULL, &allocator);
    if (status == COVEY_OK)
        covey_field_set_blob.release(field_set, &allocator);
    ck_assert_uint_eq(memory.live, 0);
    return status;
}

START_TEST(a_damaged_field_set_is_refused_or_harmless_and_nothing_leaks)
{
    plain_map plain = plain_filled(5, 4, 1);
    field_spec spec = spec_for_goal(1, 1);
    flood_fixture world;
    flood_fixture_init(&world, 1, &plain, DELAY);
    request_field(&world, 2, &spec);
    step_until_flooded(&world, 2);
    request_field(&world, 2, &spec);
    step(&world, 1);
    const void *field_set = covey_blob_object(covey_runtime_blobs(world.runtime),
                                              covey_runtime_bulletin(world.runtime, world.flood),
                                              &covey_field_set_blob);
    unsigned char bytes[400];
    ck_assert_uint_le(covey_field_set_blob.save(field_set, NULL), sizeof bytes);
    size_t size = covey_field_set_blob.save(field_set, bytes), whole = 0, fail_at = 1;
    for (size_t at = 1; at < size; at++) {
        whole += load_field_set(bytes, at, 0) != COVEY_ERROR_INPUT;
        bytes[at] ^= 0x81;
        ck_assert_int_le(load_field_set(bytes, size, 0), COVEY_ERROR_INPUT);
        bytes[at] ^= 0x81;
    }
    ck_assert_uint_eq(whole, 1); /* the cut between the two records */
    while (load_field_set(bytes, size, fail_at) == COVEY_ERROR_MEMORY)
        fail_at++;
    ck_assert(fail_at > 1 && load_field_set(bytes, size, fail_at) == COVEY_OK);
    flood_fixture_clear(&world);
    free(plain.cells);
}

/* Refuses allocation number `refused` of a flood and its repair. Returns false if they make fewer
 * allocations than that. */
static bool survive(uint32_t threads, size_t refused)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = threads, .share_above = 1,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert(covey_runtime_new(&runtime, &options, NULL) == COVEY_OK);
    plain_map plain = plain_filled(70, 20, 1);
    field_spec spec = spec_for_goal(2, 3);
    covey_edit wall = {62, 0, .width = 1, .height = 12};
    flood_fixture world;
    MUST(runtime, flood_fixture_try_init(&world, runtime, &plain, 700));
    request_field(&world, 0, &spec);
    step(&world, 1);
    make_edit(&world, &plain, wall);
    snapshot saved = take_snapshot(&world);

    memory.fail_at = memory.calls + refused;
    covey_status status = covey_runtime_step(runtime, 4);
    bool was_refused = memory.calls >= memory.fail_at;
    memory.fail_at = 0;
    if (status != COVEY_OK) {
        ck_assert_int_eq(status, COVEY_ERROR_MEMORY);
        restore(&world, saved);
        step(&world, 4);
    }
    assert_field(&world, 0, &plain, &spec);
    covey_release(&options.allocator, saved.bytes);
    flood_fixture_clear(&world);
    free(plain.cells);
    ck_assert_uint_eq(memory.live, 0);
    return was_refused;
}

START_TEST(any_allocation_may_fail_and_a_restore_recovers)
{
    size_t refused = 1;
    while (survive(thread_counts[_i], refused))
        refused++;
    ck_assert_uint_gt(refused, 20);
}

void add_flood_recovery_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_snapshot_taken_in_mid_flood_goes_on_alike_on_other_threads, 1, 13);
    tcase_add_test(tests, work_under_way_is_thrown_away_by_a_restore);
    tcase_add_test(tests, a_damaged_field_set_is_refused_or_harmless_and_nothing_leaks);
    tcase_add_loop_test(tests, any_allocation_may_fail_and_a_restore_recovers, 0, 2);
}
