/* Ticks, phases, timers and delays. */
#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/suites.h"

#define assert_heard_at(actor, ...)                                                                \
    do {                                                                                           \
        const uint32_t expected[] = {__VA_ARGS__};                                                 \
        ck_assert_uint_eq((actor)->heard, COVEY_COUNT(expected));                                  \
        ck_assert(memcmp((actor)->ticks, expected, sizeof expected) == 0);                         \
    } while (0)

static void set_timer(const show *play, covey_timer timer)
{
    MUST(play->runtime, covey_runtime_set_timer(play->runtime, timer));
}

START_TEST(a_timer_rings_after_its_wait_and_then_at_its_period)
{
    show play;
    open_show(&play, new_runtime(2), 3, NULL);
    set_timer(&play, (covey_timer){puppet_id(&play, 0), &bell_type, 2, .after = 3, .every = 4});
    set_timer(&play, (covey_timer){puppet_id(&play, 1), &bell_type, 2, .after = 5});
    set_timer(&play, (covey_timer){puppet_id(&play, 2), &bell_type, 15, .every = 6});
    step(&play, 13);
    assert_heard_at(puppet_of(&play, 0), 3, 7, 11);
    assert_heard_at(puppet_of(&play, 1), 5);
    assert_heard_at(puppet_of(&play, 2), 1, 7, 13);
    ck_assert_uint_eq(puppet_of(&play, 0)->senders[0], COVEY_CLOCK);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_TIMERS), 7);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_MESSAGES), 0);
    covey_runtime_destroy(play.runtime);
}
END_TEST

/* A bell starts a countdown by mail to itself. A gong does nothing. */
static void count_down(covey_context *context, const show *play, puppet *self,
                       const covey_message *message)
{
    (void)play, (void)self;
    if (message->type == &bell_type) {
        say(context, message->to, 3);
        covey_send_after(context, 1, message->to, &word_type, &(uint32_t){1});
    } else if (word_in(message) > 1) {
        say(context, message->to, word_in(message) - 1);
    }
}

START_TEST(a_phase_ends_before_the_next_begins_and_delayed_mail_keeps_its_phase)
{
    show play;
    open_show(&play, new_runtime(1), 1, count_down);
    set_timer(&play, (covey_timer){play.kind, &gong_type, .phase = 6, .every = 1});
    set_timer(&play, (covey_timer){play.kind, &bell_type, .phase = 5});
    step(&play, 1);
    cue(&play, play.kind, 0);
    step(&play, 1);
    const puppet *actor = puppet_of(&play, 0);
    const covey_id clock = COVEY_CLOCK, self = puppet_id(&play, 0);
    const covey_id senders[] = {clock, self, self, self, clock, COVEY_HOST, self, clock};
    assert_heard_at(actor, 1, 1, 1, 1, 1, 2, 2, 2);
    for (size_t i = 0; i < COVEY_COUNT(senders); i++)
        ck_assert_uint_eq(actor->senders[i], senders[i]);
    covey_runtime_destroy(play.runtime);
}
END_TEST

static void set_two_timers(covey_context *context, const show *play, puppet *self,
                           const covey_message *message)
{
    (void)play, (void)self;
    if (message->from == COVEY_HOST) {
        covey_set_timer(context, (covey_timer){message->to, &bell_type, .phase = 0});
        covey_set_timer(context, (covey_timer){message->to, &gong_type, .phase = 1});
    }
}

START_TEST(a_timer_with_no_wait_rings_when_its_phase_next_comes)
{
    show play;
    open_show(&play, new_runtime(1), 1, set_two_timers);
    cue(&play, play.kind, 0);
    step(&play, 3);
    assert_heard_at(puppet_of(&play, 0), 1, 1, 2);
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(setting_a_timer_again_replaces_it_and_cancelling_ends_it)
{
    enum {
        COUNT = 900
    };
    show play;
    open_show(&play, new_runtime(3), COUNT, NULL);
    for (uint32_t i = 0; i < COUNT; i++)
        set_timer(&play, (covey_timer){puppet_id(&play, i), &bell_type, .every = 2});
    step(&play, 1);
    for (uint32_t i = 0; i < COUNT; i += 3) {
        covey_runtime_cancel_timer(play.runtime, puppet_id(&play, i), &bell_type);
        set_timer(&play, (covey_timer){puppet_id(&play, i + 1), &bell_type, .after = 3});
    }
    step(&play, 5);
    for (uint32_t i = 0; i < COUNT; i += 3) {
        assert_heard_at(puppet_of(&play, i), 1);
        assert_heard_at(puppet_of(&play, i + 1), 1, 4);
        assert_heard_at(puppet_of(&play, i + 2), 1, 3, 5);
    }
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(a_timer_ends_with_its_actor)
{
    show play;
    open_show(&play, new_runtime(1), 1, NULL);
    set_timer(&play, (covey_timer){puppet_id(&play, 0), &bell_type, .phase = 1, .every = 1});
    step(&play, 2);
    MUST(play.runtime, covey_runtime_send(play.runtime, play.kind, &covey_stop_type, NULL));
    step(&play, 5);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_TIMERS), 2);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_DEAD_LETTERS), 0);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_ROUNDS), 3);
    covey_runtime_destroy(play.runtime);
}
END_TEST

static void feed_watchdog(covey_context *context, const show *play, puppet *self,
                          const covey_message *message)
{
    (void)play, (void)self;
    if (message->type == &bell_type)
        covey_set_timer(context, (covey_timer){message->to, &gong_type, .after = 1000});
}

START_TEST(a_timer_that_is_put_off_at_every_tick_does_not_pile_up)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = 1, .max_mail_bytes = 200000,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    show play;
    open_show(&play, runtime, 1000, feed_watchdog);
    set_timer(&play, (covey_timer){play.kind, &bell_type, .every = 1});
    step(&play, 20);
    size_t blocks = memory.live;
    step(&play, 300);
    ck_assert_uint_le(memory.live, blocks + 10);
    covey_runtime_cancel_timer(runtime, play.kind, &bell_type);
    step(&play, 999);
    ck_assert_uint_eq(puppet_of(&play, 999)->heard, 320);
    step(&play, 1);
    ck_assert_uint_eq(puppet_of(&play, 999)->heard, 321);
    covey_runtime_destroy(runtime);
}
END_TEST

START_TEST(a_timer_for_an_actor_yet_to_be_spawned_survives_a_snapshot)
{
    show play;
    open_show(&play, new_runtime(1), 0, NULL);
    set_timer(&play, (covey_timer){puppet_id(&play, 0), &bell_type, .after = 2});
    void *bytes;
    size_t size;
    MUST(play.runtime, covey_runtime_snapshot(play.runtime, &bytes, &size));
    MUST(play.runtime, covey_runtime_restore(play.runtime, bytes, size));
    MUST(play.runtime, covey_runtime_spawn(play.runtime, play.kind, NULL, 1, NULL));
    step(&play, 3);
    assert_heard_at(puppet_of(&play, 0), 2);
    covey_release(NULL, bytes);
    covey_runtime_destroy(play.runtime);
}
END_TEST

void add_time_tests(TCase *tests)
{
    tcase_add_test(tests, a_timer_that_is_put_off_at_every_tick_does_not_pile_up);
    tcase_add_test(tests, a_timer_for_an_actor_yet_to_be_spawned_survives_a_snapshot);
    tcase_add_test(tests, a_timer_rings_after_its_wait_and_then_at_its_period);
    tcase_add_test(tests, a_phase_ends_before_the_next_begins_and_delayed_mail_keeps_its_phase);
    tcase_add_test(tests, a_timer_with_no_wait_rings_when_its_phase_next_comes);
    tcase_add_test(tests, setting_a_timer_again_replaces_it_and_cancelling_ends_it);
    tcase_add_test(tests, a_timer_ends_with_its_actor);
}
