/* Tests spawning, stopping, groups and random streams. */
#include "runtime/store/pages.h"
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

static void spawn_two(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                      const covey_message *message)
{
    (void)self;
    for (uint64_t child = 0; message->from == COVEY_HOST && child < 2; child++)
        covey_spawn(context, fixture->kind,
                    &(scripted_actor){.value = covey_number_of(message->to) + 10000 * child});
}

START_TEST(children_are_numbered_by_parent_and_then_by_order_of_spawning)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), 1000, spawn_two);
    host_send_word(&fixture, scripted_id(&fixture, 999), 0);
    host_send_word(&fixture, scripted_id(&fixture, 3), 0);
    host_send_word(&fixture, scripted_id(&fixture, 400), 0);
    step(&fixture, 1);
    const uint64_t values[] = {3, 10003, 400, 10400, 999, 10999};
    for (uint32_t i = 0; i < COVEY_COUNT(values); i++)
        ck_assert_uint_eq(scripted_state(&fixture, 1000 + i)->value, values[i]);
    ck_assert_uint_eq(covey_runtime_population(fixture.runtime, fixture.kind), 1006);
    ck_assert_uint_eq(scripted_state(&fixture, 400)->senders[1], scripted_id(&fixture, 1002));
    ck_assert_uint_eq(scripted_state(&fixture, 400)->senders[2], scripted_id(&fixture, 1003));
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void greet_parent(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    send_word(context, message->from, 77);
}

static void spawn_greeter(covey_context *context, const script_fixture *fixture,
                          scripted_actor *self, const covey_message *message)
{
    (void)self;
    if (message->from == COVEY_HOST)
        covey_spawn(context, fixture->other, NULL);
}

START_TEST(a_child_is_told_that_it_has_started_and_by_whom)
{
    static const covey_handler handler = {&covey_started_type, .one = greet_parent};
    static const covey_behaviour greeter = {sizeof greeter, "greeter", .handlers = &handler,
                                            .handler_count = 1};
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(2), 1, spawn_greeter);
    MUST(fixture.runtime, covey_runtime_register(fixture.runtime, &greeter, NULL, &fixture.other));
    host_send_word(&fixture, fixture.kind, 0);
    step(&fixture, 1);
    ck_assert_uint_eq(scripted_state(&fixture, 0)->words[2], 77);
    char name[32];
    ck_assert_str_eq(covey_runtime_name(fixture.runtime, scripted_state(&fixture, 0)->senders[2],
                                        name, sizeof name),
                     "greeter/0");
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* On the word 1, an actor sends a last message to actor 0 and stops. */
static void stop_on_word(covey_context *context, const script_fixture *fixture,
                         scripted_actor *self, const covey_message *message)
{
    (void)self;
    if (word_in(message) == 1) {
        send_word(context, scripted_id(fixture, 0), 2);
        covey_stop(context);
    }
}

START_TEST(an_actor_that_stops_hears_no_more_and_its_number_is_not_given_again)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(2), 2, stop_on_word);
    host_send_word(&fixture, scripted_id(&fixture, 1), 1);
    host_send_word(&fixture, scripted_id(&fixture, 1), 1);
    step(&fixture, 1);
    ck_assert_ptr_null(scripted_state(&fixture, 1));
    ck_assert_uint_eq(scripted_state(&fixture, 0)->heard, 1);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_DEAD_LETTERS), 1);
    ck_assert_uint_eq(covey_runtime_population(fixture.runtime, fixture.kind), 1);
    covey_id next;
    MUST(fixture.runtime, covey_runtime_spawn(fixture.runtime, fixture.kind, NULL, 1, &next));
    ck_assert_uint_eq(covey_number_of(next), 2);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(mail_for_nobody_or_with_no_handler_is_counted_and_dropped)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(3), 1, NULL);
    const covey_id nobodies[] = {
        COVEY_NOBODY, scripted_id(&fixture, 1), scripted_id(&fixture, 9999999),
        UINT64_MAX,   UINT64_MAX >> 1,          scripted_id(&fixture, 0) | (covey_id)1 << 50};
    for (size_t i = 0; i < COVEY_COUNT(nobodies); i++)
        host_send_word(&fixture, nobodies[i], 0);
    MUST(fixture.runtime,
         covey_runtime_send(fixture.runtime, fixture.kind, &covey_started_type, NULL));
    step(&fixture, 1);
    ck_assert_uint_eq(scripted_state(&fixture, 0)->heard, 0);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_DEAD_LETTERS),
                      COVEY_COUNT(nobodies) + 1);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(the_view_walks_the_living_in_order)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), 3000, NULL);
    for (uint32_t i = 0; i < 3000; i++)
        if (i % 7 == 0 || (i > 500 && i < 1900))
            MUST(fixture.runtime, covey_runtime_send(fixture.runtime, scripted_id(&fixture, i),
                                                     &covey_stop_type, NULL));
    step(&fixture, 1);
    uint32_t expected = 0;
    for (covey_span span = {0}; covey_runtime_view(fixture.runtime, fixture.kind, &span);) {
        for (uint32_t i = 0; i < span.count; i++, expected++) {
            while (expected % 7 == 0 || (expected > 500 && expected < 1900))
                expected++;
            ck_assert_uint_eq(span.first + i, scripted_id(&fixture, expected));
            ck_assert_ptr_eq((const scripted_actor *)span.records + i,
                             scripted_state(&fixture, expected));
        }
    }
    ck_assert_uint_eq(expected, 3000);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void join_or_leave(covey_context *context, const script_fixture *fixture,
                          scripted_actor *self, const covey_message *message)
{
    (void)self;
    uint32_t word = word_in(message);
    if (word && covey_number_of(message->to) % word == 0)
        (word == 2 ? covey_join : covey_leave)(context, fixture->other);
}

START_TEST(a_group_holds_those_who_joined_and_have_not_left_or_stopped)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), 1200, join_or_leave);
    MUST(fixture.runtime, covey_runtime_group(fixture.runtime, "club", &fixture.other));
    host_send_word(&fixture, fixture.kind, 2);
    host_send_word(&fixture, fixture.kind, 3);
    step(&fixture, 1);
    MUST(fixture.runtime,
         covey_runtime_send(fixture.runtime, scripted_id(&fixture, 4), &covey_stop_type, NULL));
    step(&fixture, 1);
    host_send_word(&fixture, fixture.other, 0);
    step(&fixture, 1);
    ck_assert_uint_eq(covey_runtime_population(fixture.runtime, fixture.other), 600 - 200 - 1);
    for (uint32_t i = 5; i < 1200; i++)
        ck_assert_uint_eq(scripted_state(&fixture, i)->heard, i % 2 == 0 && i % 3 != 0 ? 3 : 2);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_DEAD_LETTERS), 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void keep_a_draw(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                        const covey_message *message)
{
    (void)fixture;
    self->value = covey_random(context, word_in(message));
}

START_TEST(drawing_from_one_stream_leaves_the_others_alone)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(2), 2, keep_a_draw);
    const uint32_t streams[] = {3, 0, 0, 5, 3};
    for (size_t i = 0; i < COVEY_COUNT(streams); i++)
        host_send_word(&fixture, scripted_id(&fixture, 1), streams[i]);
    step(&fixture, 1);
    ck_assert_uint_eq(scripted_state(&fixture, 1)->value,
                      covey_runtime_random(fixture.runtime, scripted_id(&fixture, 1), 3, 1));
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* Pairs of draws that are adjacent by actor, by purpose or by counter must fall evenly on a grid of
 * 16 by 16. Chi-squared with 255 degrees of freedom lies within these bounds 9,999 times in
 * 10,000. */
START_TEST(neighbouring_draws_are_uniform_and_independent)
{
    enum {
        PAIRS = 25600
    };
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 0, NULL);
    double counts[256] = {0}, chi_squared = 0;
    for (uint32_t pair = 0; pair < PAIRS; pair++) {
        uint32_t square = 0;
        for (uint32_t n = 2 * pair; n < 2 * pair + 2; n++) {
            uint64_t bits =
                covey_runtime_random(fixture.runtime, scripted_id(&fixture, _i == 0 ? n : 0),
                                     _i == 1 ? n : 0, _i == 2 ? n : 0);
            square = 16 * square + (n % 2 ? covey_random_below(bits, 16)
                                          : (uint32_t)(16 * covey_random_unit(bits)));
        }
        counts[square]++;
    }
    for (int square = 0; square < 256; square++)
        chi_squared += (counts[square] - 100) * (counts[square] - 100) / 100;
    ck_assert_double_gt(chi_squared, 176);
    ck_assert_double_lt(chi_squared, 353);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(memory_follows_the_living_and_not_the_numbers_that_have_been_used)
{
    watched_memory memory = {0};
    covey_allocator allocator = watch_memory(&memory);
    covey_page_table table = {.record_size = sizeof(uint64_t)};
    ck_assert(covey_page_table_put(&table, &allocator, 0, 1, &(uint64_t){7}));
    ck_assert(covey_page_table_put(&table, &allocator, UINT32_MAX, 1, &(uint64_t){8}));
    ck_assert_uint_lt(memory.bytes, 300000);

    size_t blocks = 0;
    for (covey_id id = 100003; id < UINT32_MAX; id += 1000003) {
        ck_assert(covey_page_table_put(&table, &allocator, id, 1, &id));
        ck_assert_uint_eq(*(uint64_t *)covey_page_table_record(&table, id), id);
        covey_page_table_remove(&table, &allocator, id);
        ck_assert_ptr_null(covey_page_table_record(&table, id));
        blocks = blocks ? blocks : memory.live;
    }
    ck_assert_uint_eq(memory.live, blocks);
    ck_assert_uint_eq(*(uint64_t *)covey_page_table_record(&table, 0), 7);
    ck_assert_uint_eq(*(uint64_t *)covey_page_table_record(&table, UINT32_MAX), 8);
    covey_page_table_clear(&table, &allocator);
    ck_assert_uint_eq(memory.live, 0);
}
END_TEST

void add_lifecycle_tests(TCase *tests)
{
    tcase_add_test(tests, memory_follows_the_living_and_not_the_numbers_that_have_been_used);
    tcase_add_loop_test(tests, children_are_numbered_by_parent_and_then_by_order_of_spawning, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, a_child_is_told_that_it_has_started_and_by_whom);
    tcase_add_test(tests, an_actor_that_stops_hears_no_more_and_its_number_is_not_given_again);
    tcase_add_test(tests, mail_for_nobody_or_with_no_handler_is_counted_and_dropped);
    tcase_add_loop_test(tests, the_view_walks_the_living_in_order, 0, COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, a_group_holds_those_who_joined_and_have_not_left_or_stopped, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, drawing_from_one_stream_leaves_the_others_alone);
    tcase_add_loop_test(tests, neighbouring_draws_are_uniform_and_independent, 0, 3);
}
