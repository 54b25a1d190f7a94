/* Tests the state hash and snapshots, which both follow from the declared layouts. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/support/scripted_actor.h"

#include <stdlib.h>
#include <xxhash.h>

typedef struct saved {
    unsigned char *bytes;
    size_t size;
} saved;

static saved save(covey_runtime *runtime)
{
    void *bytes;
    size_t size;
    MUST(runtime, covey_runtime_snapshot(runtime, &bytes, &size));
    return (saved){bytes, size};
}

static void start_random_actors(random_actors *population, uint32_t threads, uint32_t count,
                                uint32_t ticks)
{
    covey_runtime *runtime = new_runtime(threads);
    MUST(runtime, random_actors_init(population, runtime, count));
    MUST(runtime, covey_runtime_step(runtime, ticks));
}

START_TEST(a_run_goes_on_from_a_snapshot_at_any_thread_count_as_if_never_stopped)
{
    random_actors whole, resumed;
    start_random_actors(&whole, 2, 600, 4 + (uint32_t)_i);
    start_random_actors(&resumed, thread_counts[_i], 900, 2);
    saved middle = save(whole.runtime);
    MUST(resumed.runtime, covey_runtime_restore(resumed.runtime, middle.bytes, middle.size));
    for (int tick = 0; tick < 8; tick++) {
        ck_assert_uint_eq(covey_runtime_hash(resumed.runtime), covey_runtime_hash(whole.runtime));
        MUST(whole.runtime, covey_runtime_step(whole.runtime, 1));
        MUST(resumed.runtime, covey_runtime_step(resumed.runtime, 1));
    }
    saved ends[] = {save(whole.runtime), save(resumed.runtime)};
    ck_assert_uint_eq(ends[0].size, ends[1].size);
    ck_assert(memcmp(ends[0].bytes, ends[1].bytes, ends[0].size) == 0);
    free(middle.bytes), free(ends[0].bytes), free(ends[1].bytes);
    covey_runtime_destroy(whole.runtime);
    covey_runtime_destroy(resumed.runtime);
}
END_TEST

typedef struct sample {
    uint8_t tiny;
    double pair[2];
    int16_t small;
    covey_id friend;
    uint32_t added;
} sample;

static const covey_field sample_fields[] = {
    COVEY_FIELD(sample, tiny, COVEY_U8), COVEY_FIELD(sample, pair, COVEY_F64),
    COVEY_FIELD(sample, small, COVEY_I16), COVEY_FIELD(sample, friend, COVEY_ID),
    COVEY_FIELD(sample, added, COVEY_U32)};
static const covey_layout old_sample = {"sample", offsetof(sample, added), 4, sample_fields};
static const covey_layout new_sample = COVEY_LAYOUT("sample", sample, sample_fields);

/* Makes a runtime with one actor, whose `friend` is itself. The new version has an extra field, and
 * is registered after another behaviour, so that its ids differ too. */
static covey_runtime *hold_sample(sample *state, bool new_version, covey_id *id)
{
    covey_runtime *runtime = new_runtime(1);
    covey_behaviour behaviour = {sizeof behaviour, .name = "newcomer"};
    covey_id kind;
    if (new_version)
        MUST(runtime, covey_runtime_register(runtime, &behaviour, NULL, &kind));
    behaviour = (covey_behaviour){sizeof behaviour, "holder",
                                  .state = new_version ? &new_sample : &old_sample};
    MUST(runtime, covey_runtime_register(runtime, &behaviour, NULL, &kind));
    state->friend = covey_actor_id(kind, 0);
    MUST(runtime, covey_runtime_spawn(runtime, kind, state, 1, id));
    return runtime;
}

static uint64_t hash_of(sample *state, bool new_version)
{
    covey_runtime *runtime = hold_sample(state, new_version, NULL);
    uint64_t hash = covey_runtime_hash(runtime);
    covey_runtime_destroy(runtime);
    return hash;
}

START_TEST(the_hash_sees_every_field_and_no_padding)
{
    sample plain = {.tiny = 1, .pair = {2, 3}, .small = 4}, padded;
    memset(&padded, 0xaa, sizeof padded);
    padded.tiny = 1, padded.pair[0] = 2, padded.pair[1] = 3, padded.small = 4, padded.added = 0;
    ck_assert_uint_eq(hash_of(&padded, true), hash_of(&plain, true));

    sample others[] = {{2, {2, 3}, .small = 4},   {1, {3, 2}, .small = 4},
                       {1, {-2, -3}, .small = 4}, {1, {2, 3}, .small = -4},
                       {4, {2, 3}, .small = 1},   {1, {2, 3}, 4, .added = 1}};
    for (size_t i = 0; i < COVEY_COUNT(others); i++)
        ck_assert_uint_ne(hash_of(&others[i], true), hash_of(&plain, true));
}
END_TEST

START_TEST(a_later_field_or_behaviour_leaves_old_hashes_and_snapshots_good)
{
    sample state = {.tiny = 1, .pair = {2, 3}, .small = -4}, other = {.added = 9};
    ck_assert_uint_eq(hash_of(&state, true), hash_of(&state, false));

    covey_id id;
    covey_runtime *old = hold_sample(&state, false, NULL), *new = hold_sample(&other, true, &id);
    saved from_old = save(old), from_new = save(new);
    MUST(new, covey_runtime_restore(new, from_old.bytes, from_old.size));
    const sample *restored = covey_runtime_state(new, id);
    ck_assert(restored->tiny == 1 && restored->pair[1] == 3 && restored->small == -4);
    ck_assert_uint_eq(restored->friend, id);
    ck_assert_uint_eq(restored->added, 0);

    ck_assert_int_eq(covey_runtime_restore(old, from_new.bytes, from_new.size), COVEY_ERROR_INPUT);
    assert_contains(covey_runtime_error(old)->message, "behaviour 'newcomer'");
    free(from_old.bytes), free(from_new.bytes);
    covey_runtime_destroy(old);
    covey_runtime_destroy(new);
}
END_TEST

START_TEST(a_message_type_may_change_or_go_unless_the_snapshot_holds_such_mail)
{
    static const covey_field narrow = {"size", COVEY_U16, 0, 2}, wide = {"size", COVEY_U32, 0, 4};
    static const covey_layout before = {"parcel", 2, 1, &narrow}, after = {"parcel", 4, 1, &wide};
    covey_id id;
    covey_runtime *old = hold_sample(&(sample){.tiny = 1}, true, &id);
    covey_runtime *new = hold_sample(&(sample){.tiny = 2}, true, NULL);
    MUST(old, covey_runtime_add_type(old, &before));
    if (_i)
        MUST(new, covey_runtime_add_type(new, &after));
    saved idle = save(old);
    MUST(new, covey_runtime_restore(new, idle.bytes, idle.size));
    ck_assert_uint_eq(covey_runtime_hash(new), covey_runtime_hash(old));

    MUST(old, covey_runtime_send(old, id, &before, &(uint16_t){7}));
    saved busy = save(old);
    ck_assert_int_eq(covey_runtime_restore(new, busy.bytes, busy.size), COVEY_ERROR_INPUT);
    assert_contains(covey_runtime_error(new)->message, "a message type 'parcel'");
    free(idle.bytes), free(busy.bytes);
    covey_runtime_destroy(old);
    covey_runtime_destroy(new);
}
END_TEST

static void draw_and_forget(covey_context *context, const script_fixture *fixture,
                            scripted_actor *self, const covey_message *message)
{
    (void)fixture;
    if (word_in(message))
        covey_random(context, 1);
    *self = (scripted_actor){0};
}

START_TEST(the_hash_sees_time_draws_groups_timers_and_waiting_mail)
{
    uint64_t hashes[9];
    for (uint32_t variant = 0; variant < COVEY_COUNT(hashes); variant++) {
        script_fixture fixture;
        script_fixture_init(&fixture, new_runtime(1), 2, draw_and_forget);
        MUST(fixture.runtime, covey_runtime_group(fixture.runtime, "club", &fixture.other));
        host_send_word(&fixture, fixture.kind, variant == 1);
        step(&fixture, variant == 2 ? 2 : 1);
        if (variant == 3 || variant == 4)
            MUST(fixture.runtime, covey_runtime_join(fixture.runtime, fixture.other,
                                                     scripted_id(&fixture, variant - 3)));
        if (variant == 5 || variant == 6)
            MUST(fixture.runtime, covey_runtime_set_timer(
                                      fixture.runtime, (covey_timer){fixture.kind, &signal_a_type,
                                                                     .every = variant}));
        if (variant >= 7)
            host_send_word(&fixture, fixture.kind, variant);
        hashes[variant] = covey_runtime_hash(fixture.runtime);
        for (uint32_t earlier = 0; earlier < variant; earlier++)
            ck_assert_uint_ne(hashes[variant], hashes[earlier]);
        covey_runtime_destroy(fixture.runtime);
    }
}
END_TEST

START_TEST(a_damaged_snapshot_is_refused_and_changes_nothing)
{
    random_actors population;
    start_random_actors(&population, 1, 4, 3);
    saved good = save(population.runtime);
    MUST(population.runtime, covey_runtime_step(population.runtime, 1));
    uint64_t hash = covey_runtime_hash(population.runtime);
    for (size_t at = 0; at < good.size; at++) {
        ck_assert_int_eq(covey_runtime_restore(population.runtime, good.bytes, at),
                         COVEY_ERROR_INPUT);
        good.bytes[at] ^= 0x10;
        ck_assert_int_eq(covey_runtime_restore(population.runtime, good.bytes, good.size),
                         COVEY_ERROR_INPUT);
        good.bytes[at] ^= 0x10;
    }
    good.bytes[8] = 3;
    ck_assert_int_eq(covey_runtime_restore(population.runtime, good.bytes, good.size),
                     COVEY_ERROR_INPUT);
    assert_contains(covey_runtime_error(population.runtime)->message, "has format 3");
    ck_assert_uint_eq(covey_runtime_hash(population.runtime), hash);
    free(good.bytes);
    covey_runtime_destroy(population.runtime);
}
END_TEST

static void mend_checksum(saved snapshot)
{
    uint64_t checksum = XXH3_64bits(snapshot.bytes, snapshot.size - 8);
    for (size_t i = 0; i < 8; i++)
        snapshot.bytes[snapshot.size - 8 + i] = (unsigned char)(checksum >> (8 * i));
}

START_TEST(an_altered_snapshot_with_a_right_checksum_is_refused_or_runs_safely)
{
    random_actors population;
    start_random_actors(&population, 1, 4, 3);
    saved snapshot = save(population.runtime);
    size_t refused = 0;
    for (size_t at = 12; at < snapshot.size - 8; at++) {
        unsigned char flip = (unsigned char)(1U << (at % 3 * 3));
        snapshot.bytes[at] ^= flip;
        mend_checksum(snapshot);
        uint64_t before = covey_runtime_hash(population.runtime);
        if (covey_runtime_restore(population.runtime, snapshot.bytes, snapshot.size) == COVEY_OK) {
            covey_runtime_step(population.runtime, 2);
        } else {
            refused++;
            ck_assert_uint_eq(covey_runtime_hash(population.runtime), before);
        }
        snapshot.bytes[at] ^= flip;
    }
    ck_assert_uint_gt(refused, 200);
    free(snapshot.bytes);
    covey_runtime_destroy(population.runtime);
}
END_TEST

void add_snapshot_tests(TCase *tests)
{
    tcase_add_loop_test(tests,
                        a_run_goes_on_from_a_snapshot_at_any_thread_count_as_if_never_stopped, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, the_hash_sees_every_field_and_no_padding);
    tcase_add_test(tests, a_later_field_or_behaviour_leaves_old_hashes_and_snapshots_good);
    tcase_add_loop_test(tests, a_message_type_may_change_or_go_unless_the_snapshot_holds_such_mail,
                        0, 2);
    tcase_add_test(tests, the_hash_sees_time_draws_groups_timers_and_waiting_mail);
    tcase_add_test(tests, a_damaged_snapshot_is_refused_and_changes_nothing);
    tcase_add_test(tests, an_altered_snapshot_with_a_right_checksum_is_refused_or_runs_safely);
}
