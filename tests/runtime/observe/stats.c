/* Tests the runtime's statistics, and the limits on mail that builds up over many ticks. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/support/scripted_actor.h"

#include <covey/pool.h>
#include <covey/stats.h>

static const covey_layout unhandled_type = COVEY_SIGNAL("stray");

static covey_traffic traffic_of(const covey_runtime *runtime, const covey_layout *wanted)
{
    const covey_layout *type = NULL;
    covey_traffic traffic = {0};
    for (size_t i = 0; type != wanted; i++)
        ck_assert(covey_stats_of_type(runtime, i, &type, &traffic));
    return traffic;
}

/* On its timer, each actor writes to actor 600. Actor 300 also writes to the host, and those from
 * 900 on send mail that cannot be delivered. */
static void send_traffic(covey_context *context, const script_fixture *fixture,
                         scripted_actor *self, const covey_message *message)
{
    (void)self;
    uint32_t number = covey_number_of(message->to);
    if (message->type != &signal_a_type)
        return;
    send_word(context, scripted_id(fixture, 600), 1);
    if (number == 300)
        covey_send(context, COVEY_HOST, &unhandled_type, NULL);
    if (number >= 900) {
        covey_send(context, scripted_id(fixture, 1899 - number), &unhandled_type, NULL);
        send_word(context, scripted_id(fixture, number * 2 - 800), 1);
        send_word(context, 77, 1);
    }
}

static void run_traffic(script_fixture *fixture, uint32_t threads)
{
    script_fixture_init(fixture, new_runtime(threads), 1000, send_traffic);
    MUST(fixture->runtime,
         covey_runtime_set_timer(fixture->runtime,
                                 (covey_timer){fixture->kind, &signal_a_type, .every = 1}));
    step(fixture, 1);
    covey_runtime_profile(fixture->runtime, true);
    step(fixture, 2);
}

START_TEST(receipts_are_always_counted_and_senders_only_while_profiling)
{
    script_fixture fixture;
    run_traffic(&fixture, thread_counts[_i]);
    covey_traffic words = traffic_of(fixture.runtime, &word_type), all;
    ck_assert(words.messages == 3000 && words.bytes == 12000 && words.timers == 0);
    ck_assert_uint_eq(traffic_of(fixture.runtime, &signal_a_type).timers, 3000);
    ck_assert_uint_eq(traffic_of(fixture.runtime, &unhandled_type).messages, 3);

    covey_id id;
    ck_assert(covey_stats_of_behaviour(fixture.runtime, 0, &id, &all) && id == fixture.kind);
    ck_assert(all.messages == 3000 && all.timers == 3000 && all.sent == 2002 && all.seconds > 0);
    ck_assert(!covey_stats_of_behaviour(fixture.runtime, 1, &id, &all));
    ck_assert(!covey_stats_of_member(fixture.runtime, fixture.kind, 0, &all));

    covey_busy_actor top[3];
    ck_assert_uint_eq(covey_stats_busiest(fixture.runtime, top, 3), 3);
    ck_assert(top[0].actor == scripted_id(&fixture, 600) && top[0].received == 2000 &&
              top[0].sent == 2);
    ck_assert(top[1].actor == scripted_id(&fixture, 300) && top[1].received == 0 &&
              top[1].sent == 4);
    ck_assert_uint_eq(top[2].actor, scripted_id(&fixture, 0));
    ck_assert_uint_eq(covey_stats_busiest(fixture.runtime, NULL, 3), 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(dead_letters_say_what_they_were_and_whose_the_first_was)
{
    script_fixture fixture;
    run_traffic(&fixture, thread_counts[_i]);
    const covey_dead_letters expected[] = {
        {&word_type, 300, 1, scripted_id(&fixture, 900), 77, .why = COVEY_DROP_UNKNOWN},
        {&unhandled_type, 300, 1, scripted_id(&fixture, 999), scripted_id(&fixture, 900),
         .why = COVEY_DROP_UNHANDLED},
        {&word_type, 300, 1, scripted_id(&fixture, 900), scripted_id(&fixture, 1000),
         .why = COVEY_DROP_DEAD}};
    covey_dead_letters got;
    for (size_t i = 0; i < COVEY_COUNT(expected); i++) {
        ck_assert(covey_stats_of_dead_letters(fixture.runtime, i, &got));
        ck_assert(got.type == expected[i].type && got.why == expected[i].why);
        ck_assert(got.count == expected[i].count && got.tick == expected[i].tick);
        ck_assert(got.from == expected[i].from && got.to == expected[i].to);
    }
    ck_assert(!covey_stats_of_dead_letters(fixture.runtime, COVEY_COUNT(expected), &got));
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(the_figures_of_a_random_program_add_up_and_profiling_changes_no_hash)
{
    random_actors plain, population;
    ck_assert_int_eq(random_actors_init(&plain, new_runtime(1), 600), COVEY_OK);
    ck_assert_int_eq(random_actors_init(&population, new_runtime(3), 600), COVEY_OK);
    covey_runtime *runtime = population.runtime;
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
    for (size_t i = 0; covey_stats_of_member(runtime, population.echo, i, &traffic); i++)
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

/* In each tick, each actor sends one message that will wait for a long time, and actor 700 sends
 * fifty. */
static void build_backlog(covey_context *context, const script_fixture *fixture,
                          scripted_actor *self, const covey_message *message)
{
    (void)self;
    for (int left = message->to == scripted_id(fixture, 700) ? 50 : 1; left > 0; left--)
        covey_send_after(context, fixture->other ? 0 : 1000,
                         fixture->other ? fixture->other : message->to, &word_type, NULL);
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
    script_fixture fixture;
    script_fixture_init(&fixture, runtime, 1000, build_backlog);
    if (_i)
        MUST(runtime, covey_runtime_add_pool(runtime, &pool, NULL, &fixture.other));
    MUST(runtime,
         covey_runtime_set_timer(runtime, (covey_timer){fixture.kind, &signal_a_type, .every = 1}));
    ck_assert_int_eq(covey_runtime_step(runtime, 100), COVEY_ERROR_LIMIT);
    ck_assert_uint_gt(covey_runtime_tick(runtime), 2);
    assert_contains(covey_runtime_error(runtime)->message, _i ? "unanswered" : "waiting");
    assert_contains(covey_runtime_error(runtime)->message, "the busiest sender was puppet/700");
    covey_runtime_destroy(runtime);
}
END_TEST

void add_observe_stats_tests(TCase *tests)
{
    tcase_add_loop_test(tests, receipts_are_always_counted_and_senders_only_while_profiling, 0, 3);
    tcase_add_loop_test(tests, dead_letters_say_what_they_were_and_whose_the_first_was, 0, 3);
    tcase_add_test(tests, the_figures_of_a_random_program_add_up_and_profiling_changes_no_hash);
    tcase_add_loop_test(
        tests, a_backlog_that_grows_over_ticks_is_an_error_that_names_its_busiest_sender, 0, 2);
}
