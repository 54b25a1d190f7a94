/* Tests ticks, phases, timers and delayed mail. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

#define assert_heard_at(actor, ...)                                                                \
    do {                                                                                           \
        const uint32_t expected[] = {__VA_ARGS__};                                                 \
        ck_assert_uint_eq((actor)->heard, COVEY_COUNT(expected));                                  \
        ck_assert(memcmp((actor)->ticks, expected, sizeof expected) == 0);                         \
    } while (0)

static void set_timer(const script_fixture *fixture, covey_timer timer)
{
    MUST(fixture->runtime, covey_runtime_set_timer(fixture->runtime, timer));
}

START_TEST(a_timer_rings_after_its_wait_and_then_at_its_period)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(2), 3, NULL);
    set_timer(&fixture,
              (covey_timer){scripted_id(&fixture, 0), &signal_a_type, 2, .after = 3, .every = 4});
    set_timer(&fixture, (covey_timer){scripted_id(&fixture, 1), &signal_a_type, 2, .after = 5});
    set_timer(&fixture, (covey_timer){scripted_id(&fixture, 2), &signal_a_type, 15, .every = 6});
    step(&fixture, 13);
    assert_heard_at(scripted_state(&fixture, 0), 3, 7, 11);
    assert_heard_at(scripted_state(&fixture, 1), 5);
    assert_heard_at(scripted_state(&fixture, 2), 1, 7, 13);
    ck_assert_uint_eq(scripted_state(&fixture, 0)->senders[0], COVEY_CLOCK);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_TIMERS), 7);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES), 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* The first signal starts a countdown by mail to the actor itself. The second signal does
 * nothing. */
static void count_down(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                       const covey_message *message)
{
    (void)fixture, (void)self;
    if (message->type == &signal_a_type) {
        send_word(context, message->to, 3);
        covey_send_after(context, 1, message->to, &word_type, &(uint32_t){1});
    } else if (word_in(message) > 1) {
        send_word(context, message->to, word_in(message) - 1);
    }
}

START_TEST(a_phase_ends_before_the_next_begins_and_delayed_mail_keeps_its_phase)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 1, count_down);
    set_timer(&fixture, (covey_timer){fixture.kind, &signal_b_type, .phase = 6, .every = 1});
    set_timer(&fixture, (covey_timer){fixture.kind, &signal_a_type, .phase = 5});
    step(&fixture, 1);
    host_send_word(&fixture, fixture.kind, 0);
    step(&fixture, 1);
    const scripted_actor *actor = scripted_state(&fixture, 0);
    const covey_id clock = COVEY_CLOCK, self = scripted_id(&fixture, 0);
    const covey_id senders[] = {clock, self, self, self, clock, COVEY_HOST, self, clock};
    assert_heard_at(actor, 1, 1, 1, 1, 1, 2, 2, 2);
    for (size_t i = 0; i < COVEY_COUNT(senders); i++)
        ck_assert_uint_eq(actor->senders[i], senders[i]);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void set_two_timers(covey_context *context, const script_fixture *fixture,
                           scripted_actor *self, const covey_message *message)
{
    (void)fixture, (void)self;
    if (message->from == COVEY_HOST) {
        covey_set_timer(context, (covey_timer){message->to, &signal_a_type, .phase = 0});
        covey_set_timer(context, (covey_timer){message->to, &signal_b_type, .phase = 1});
    }
}

START_TEST(a_timer_with_no_wait_rings_when_its_phase_next_comes)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 1, set_two_timers);
    host_send_word(&fixture, fixture.kind, 0);
    step(&fixture, 3);
    assert_heard_at(scripted_state(&fixture, 0), 1, 1, 2);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(setting_a_timer_again_replaces_it_and_cancelling_ends_it)
{
    enum {
        COUNT = 900
    };
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(3), COUNT, NULL);
    for (uint32_t i = 0; i < COUNT; i++)
        set_timer(&fixture, (covey_timer){scripted_id(&fixture, i), &signal_a_type, .every = 2});
    step(&fixture, 1);
    for (uint32_t i = 0; i < COUNT; i += 3) {
        covey_runtime_cancel_timer(fixture.runtime, scripted_id(&fixture, i), &signal_a_type);
        set_timer(&fixture,
                  (covey_timer){scripted_id(&fixture, i + 1), &signal_a_type, .after = 3});
    }
    step(&fixture, 5);
    for (uint32_t i = 0; i < COUNT; i += 3) {
        assert_heard_at(scripted_state(&fixture, i), 1);
        assert_heard_at(scripted_state(&fixture, i + 1), 1, 4);
        assert_heard_at(scripted_state(&fixture, i + 2), 1, 3, 5);
    }
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(a_timer_ends_with_its_actor)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 1, NULL);
    set_timer(&fixture,
              (covey_timer){scripted_id(&fixture, 0), &signal_a_type, .phase = 1, .every = 1});
    step(&fixture, 2);
    MUST(fixture.runtime,
         covey_runtime_send(fixture.runtime, fixture.kind, &covey_stop_type, NULL));
    step(&fixture, 5);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_TIMERS), 2);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_DEAD_LETTERS), 0);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_ROUNDS), 3);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void feed_watchdog(covey_context *context, const script_fixture *fixture,
                          scripted_actor *self, const covey_message *message)
{
    (void)fixture, (void)self;
    if (message->type == &signal_a_type)
        covey_set_timer(context, (covey_timer){message->to, &signal_b_type, .after = 1000});
}

START_TEST(a_timer_that_is_put_off_at_every_tick_does_not_pile_up)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = 1, .max_mail_bytes = 200000,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    script_fixture fixture;
    script_fixture_init(&fixture, runtime, 1000, feed_watchdog);
    set_timer(&fixture, (covey_timer){fixture.kind, &signal_a_type, .every = 1});
    step(&fixture, 20);
    size_t blocks = memory.live;
    step(&fixture, 300);
    ck_assert_uint_le(memory.live, blocks + 10);
    covey_runtime_cancel_timer(runtime, fixture.kind, &signal_a_type);
    step(&fixture, 999);
    ck_assert_uint_eq(scripted_state(&fixture, 999)->heard, 320);
    step(&fixture, 1);
    ck_assert_uint_eq(scripted_state(&fixture, 999)->heard, 321);
    covey_runtime_destroy(runtime);
}
END_TEST

START_TEST(a_timer_for_an_actor_yet_to_be_spawned_survives_a_snapshot)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 0, NULL);
    set_timer(&fixture, (covey_timer){scripted_id(&fixture, 0), &signal_a_type, .after = 2});
    void *bytes;
    size_t size;
    MUST(fixture.runtime, covey_runtime_snapshot(fixture.runtime, &bytes, &size));
    MUST(fixture.runtime, covey_runtime_restore(fixture.runtime, bytes, size));
    MUST(fixture.runtime, covey_runtime_spawn(fixture.runtime, fixture.kind, NULL, 1, NULL));
    step(&fixture, 3);
    assert_heard_at(scripted_state(&fixture, 0), 2);
    covey_release(NULL, bytes);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_timers_tests(TCase *tests)
{
    tcase_add_test(tests, a_timer_that_is_put_off_at_every_tick_does_not_pile_up);
    tcase_add_test(tests, a_timer_for_an_actor_yet_to_be_spawned_survives_a_snapshot);
    tcase_add_test(tests, a_timer_rings_after_its_wait_and_then_at_its_period);
    tcase_add_test(tests, a_phase_ends_before_the_next_begins_and_delayed_mail_keeps_its_phase);
    tcase_add_test(tests, a_timer_with_no_wait_rings_when_its_phase_next_comes);
    tcase_add_test(tests, setting_a_timer_again_replaces_it_and_cancelling_ends_it);
    tcase_add_test(tests, a_timer_ends_with_its_actor);
}
