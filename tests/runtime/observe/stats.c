/* Statistics, and storms that build up over ticks. */
#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/suites.h"

#include <covey/pool.h>
#include <covey/stats.h>

static const covey_layout stray_type = COVEY_SIGNAL("stray");

static covey_traffic traffic_of(const covey_runtime *runtime, const covey_layout *wanted)
{
    const covey_layout *type = NULL;
    covey_traffic traffic = {0};
    for (size_t i = 0; type != wanted; i++)
        ck_assert(covey_stats_of_type(runtime, i, &type, &traffic));
    return traffic;
}

/* At the bell each tells puppet 600. Puppet 300 also tells the host, and those from 900 on send
 * what cannot arrive. */
static void gossip(covey_context *context, const show *play, puppet *self,
                   const covey_message *message)
{
    (void)self;
    uint32_t number = covey_number_of(message->to);
    if (message->type != &bell_type)
        return;
    say(context, puppet_id(play, 600), 1);
    if (number == 300)
        covey_send(context, COVEY_HOST, &stray_type, NULL);
    if (number >= 900) {
        covey_send(context, puppet_id(play, 1899 - number), &stray_type, NULL);
        say(context, puppet_id(play, number * 2 - 800), 1);
        say(context, 77, 1);
    }
}

static void hold_show(show *play, uint32_t threads)
{
    open_show(play, new_runtime(threads), 1000, gossip);
    MUST(play->runtime,
         covey_runtime_set_timer(play->runtime, (covey_timer){play->kind, &bell_type, .every = 1}));
    step(play, 1);
    covey_runtime_profile(play->runtime, true);
    step(play, 2);
}

START_TEST(receipts_are_always_counted_and_senders_only_while_profiling)
{
    show play;
    hold_show(&play, thread_counts[_i]);
    covey_traffic words = traffic_of(play.runtime, &word_type), all;
    ck_assert(words.messages == 3000 && words.bytes == 12000 && words.timers == 0);
    ck_assert_uint_eq(traffic_of(play.runtime, &bell_type).timers, 3000);
    ck_assert_uint_eq(traffic_of(play.runtime, &stray_type).messages, 3);

    covey_id id;
    ck_assert(covey_stats_of_behaviour(play.runtime, 0, &id, &all) && id == play.kind);
    ck_assert(all.messages == 3000 && all.timers == 3000 && all.sent == 2002 && all.seconds > 0);
    ck_assert(!covey_stats_of_behaviour(play.runtime, 1, &id, &all));
    ck_assert(!covey_stats_of_member(play.runtime, play.kind, 0, &all));

    covey_busy_actor top[3];
    ck_assert_uint_eq(covey_stats_busiest(play.runtime, top, 3), 3);
    ck_assert(top[0].actor == puppet_id(&play, 600) && top[0].received == 2000 && top[0].sent == 2);
    ck_assert(top[1].actor == puppet_id(&play, 300) && top[1].received == 0 && top[1].sent == 4);
    ck_assert_uint_eq(top[2].actor, puppet_id(&play, 0));
    ck_assert_uint_eq(covey_stats_busiest(play.runtime, NULL, 3), 0);
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(dead_letters_say_what_they_were_and_whose_the_first_was)
{
    show play;
    hold_show(&play, thread_counts[_i]);
    const covey_dead_letters expected[] = {
        {&word_type, 300, 1, puppet_id(&play, 900), 77, .why = COVEY_DROP_UNKNOWN},
        {&stray_type, 300, 1, puppet_id(&play, 999), puppet_id(&play, 900),
         .why = COVEY_DROP_UNHANDLED},
        {&word_type, 300, 1, puppet_id(&play, 900), puppet_id(&play, 1000),
         .why = COVEY_DROP_DEAD}};
    covey_dead_letters got;
    for (size_t i = 0; i < COVEY_COUNT(expected); i++) {
        ck_assert(covey_stats_of_dead_letters(play.runtime, i, &got));
        ck_assert(got.type == expected[i].type && got.why == expected[i].why);
        ck_assert(got.count == expected[i].count && got.tick == expected[i].tick);
        ck_assert(got.from == expected[i].from && got.to == expected[i].to);
    }
    ck_assert(!covey_stats_of_dead_letters(play.runtime, COVEY_COUNT(expected), &got));
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(the_figures_of_a_random_program_add_up_and_profiling_changes_no_hash)
{
    rabble plain, crowd;
    ck_assert_int_eq(gather_rabble(&plain, new_runtime(1), 600), COVEY_OK);
    ck_assert_int_eq(gather_rabble(&crowd, new_runtime(3), 600), COVEY_OK);
    covey_runtime *runtime = crowd.runtime;
    covey_runtime_profile(runtime, true);
    MUST(plain.runtime, covey_runtime_step(plain.runtime, 8));
    MUST(runtime, covey_runtime_step(runtime, 8));
    ck_assert_uint_eq(covey_runtime_hash(runtime), covey_runtime_hash(plain.runtime));

    uint64_t by_type = 0, timers = 0, received = 0, sent = 0, by_members = 0, dead = 0;
    covey_traffic traffic, last = {0};
    const covey_layout *type;
    covey_id id;
    covey_dead_letters letters;
    for (size_t i = 0; covey_stats_of_type(runtime, i, &type, &traffic); i++) {
        by_type += traffic.messages;
        timers += traffic.timers;
    }
    for (size_t i = 0; covey_stats_of_behaviour(runtime, i, &id, &last); i++) {
        received += last.messages;
        sent += last.sent;
    }
    for (size_t i = 0; covey_stats_of_member(runtime, crowd.mirror, i, &traffic); i++)
        by_members += traffic.messages;
    for (size_t i = 0; covey_stats_of_dead_letters(runtime, i, &letters); i++)
        dead += letters.count;
    ck_assert_uint_eq(by_type, covey_runtime_count(runtime, COVEY_MESSAGES));
    ck_assert_uint_eq(timers, covey_runtime_count(runtime, COVEY_TIMERS));
    ck_assert(received == by_type && sent == by_type);
    ck_assert(by_members > 0 && by_members == last.messages);
    ck_assert(dead > 0 && dead == covey_runtime_count(runtime, COVEY_DEAD_LETTERS));
    covey_runtime_destroy(plain.runtime);
    covey_runtime_destroy(runtime);
}
END_TEST

/* Each sends one a tick that will wait long, and puppet 700 sends fifty. */
static void hoard(covey_context *context, const show *play, puppet *self,
                  const covey_message *message)
{
    (void)self;
    for (int left = message->to == puppet_id(play, 700) ? 50 : 1; left > 0; left--)
        covey_send_after(context, play->other ? 0 : 1000, play->other ? play->other : message->to,
                         &word_type, NULL);
}

static covey_status idle(covey_errand *errand, void *worker, const void *request, void *answer)
{
    (void)errand, (void)worker, (void)request, (void)answer;
    return COVEY_OK;
}

START_TEST(a_backlog_that_grows_over_ticks_is_an_error_that_names_its_busiest_sender)
{
    covey_runtime_options options = {sizeof options, .threads = 2, .max_mail_bytes = 500000};
    covey_pool_options pool = {sizeof pool, "pool", &word_type, &word_type, 1000, .work = idle};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    show play;
    open_show(&play, runtime, 1000, hoard);
    if (_i)
        MUST(runtime, covey_runtime_add_pool(runtime, &pool, NULL, &play.other));
    MUST(runtime,
         covey_runtime_set_timer(runtime, (covey_timer){play.kind, &bell_type, .every = 1}));
    ck_assert_int_eq(covey_runtime_step(runtime, 100), COVEY_ERROR_LIMIT);
    ck_assert_uint_gt(covey_runtime_tick(runtime), 2);
    assert_contains(covey_runtime_error(runtime)->message, _i ? "unanswered" : "waiting");
    assert_contains(covey_runtime_error(runtime)->message, "the busiest sender was puppet/700");
    covey_runtime_destroy(runtime);
}
END_TEST

void add_stats_tests(TCase *tests)
{
    tcase_add_loop_test(tests, receipts_are_always_counted_and_senders_only_while_profiling, 0, 3);
    tcase_add_loop_test(tests, dead_letters_say_what_they_were_and_whose_the_first_was, 0, 3);
    tcase_add_test(tests, the_figures_of_a_random_program_add_up_and_profiling_changes_no_hash);
    tcase_add_loop_test(
        tests, a_backlog_that_grows_over_ticks_is_an_error_that_names_its_busiest_sender, 0, 2);
}
