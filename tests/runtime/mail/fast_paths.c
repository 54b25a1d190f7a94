/* Tests that the fast paths for very much mail, and for very little, change no result. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

enum {
    ACTORS = 1100,
    SENDS = 12,
    PATTERNS = 6,
    LONGEST = 72
};

/* ---- Order, against a plain loop over the senders ---- */

static uint32_t receiver_in(uint64_t pattern, uint32_t sender, uint32_t send)
{
    uint64_t seed = (uint64_t)sender * SENDS + send;
    switch (pattern) {
    case 0: /* all to one */
        return 7;
    case 1: /* runs that ascend, and overlap */
        return (sender + send) % ACTORS;
    case 2: /* runs that descend */
        return (sender + SENDS - send) % ACTORS;
    case 3: /* one receiver for each sender */
        return ACTORS - 1 - sender;
    case 4: /* runs mixed with scattered messages */
        return sender % 3 ? draw_below(&seed, ACTORS) : (sender + send) % ACTORS;
    default:
        return draw_below(&seed, ACTORS);
    }
}

static uint64_t fold(uint64_t digest, uint32_t word)
{
    return digest * 1000003 + word + 1;
}

/* The word from the host selects the pattern. The word from an actor says who sent it, and which of
 * its sends it was. */
static void send_pattern(covey_context *context, const script_fixture *fixture,
                         scripted_actor *self, const covey_message *message)
{
    uint32_t number = covey_number_of(message->to);
    if (message->from != COVEY_HOST)
        self->value = fold(self->value, word_in(message));
    for (uint32_t send = 0; message->from == COVEY_HOST && send < SENDS; send++)
        send_word(context, scripted_id(fixture, receiver_in(word_in(message), number, send)),
                  number * SENDS + send);
}

START_TEST(large_buckets_of_every_shape_come_by_sender_and_then_as_they_were_sent)
{
    script_fixture fixture;
    uint32_t pattern = (uint32_t)_i % PATTERNS;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i / PATTERNS]), ACTORS, send_pattern);
    /* The second time, the host writes to the actors in reverse order, so that the senders do not
     * ascend. */
    host_send_word(&fixture, fixture.kind, pattern);
    step(&fixture, 1);
    for (uint32_t sender = ACTORS; sender--;)
        if (sender % 40 == 0)
            host_send_word(&fixture, scripted_id(&fixture, sender), pattern);
    step(&fixture, 1);
    uint64_t digests[ACTORS] = {0};
    for (uint32_t stride = 1; stride <= 40; stride += 39) {
        for (uint32_t sender = 0; sender < ACTORS; sender += stride) {
            for (uint32_t send = 0; send < SENDS; send++) {
                uint64_t *digest = &digests[receiver_in(pattern, sender, send)];
                *digest = fold(*digest, sender * SENDS + send);
            }
        }
    }
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < ACTORS; i++)
        wrong += scripted_state(&fixture, i)->value != digests[i];
    ck_assert_uint_eq(wrong, 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* ---- Sizes ---- */

static covey_layout sized_types[LONGEST + 1];
static unsigned char sample[LONGEST];

static void send_every_size(covey_context *context, const script_fixture *fixture,
                            scripted_actor *self, const covey_message *message)
{
    (void)fixture, (void)self, (void)message;
    for (uint32_t size = 0; size <= LONGEST; size++) {
        covey_send(context, COVEY_HOST, &sized_types[size], sample);
        covey_send(context, COVEY_HOST, &sized_types[size], NULL);
        covey_send(context, COVEY_HOST, &sized_types[size], sample);
    }
}

START_TEST(a_message_of_any_size_arrives_whole_or_as_zeros)
{
    static const unsigned char zeros[LONGEST];
    for (uint32_t size = 0; size <= LONGEST; size++)
        sized_types[size] = (covey_layout){"bytes", .size = size};
    for (uint32_t i = 0; i < LONGEST; i++)
        sample[i] = (unsigned char)(i + 1);
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 1, send_every_size);
    host_send_word(&fixture, fixture.kind, 0);
    step(&fixture, 1);
    size_t count;
    const covey_letter *letters = covey_runtime_inbox(fixture.runtime, &count);
    ck_assert_uint_eq(count, 3 * (size_t)(LONGEST + 1));
    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(memcmp(letters[i].data, i % 3 == 1 ? zeros : sample, i / 3), 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* ---- Chains ---- */

/* Passes a countdown to the actor 300 numbers on. At 10 it also spawns, and at 5 it sends the word
 * twice. */
static void count_down(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                       const covey_message *message)
{
    (void)self;
    uint32_t left = message->type == &word_type ? word_in(message) : 0;
    if (left == 10)
        covey_spawn(context, fixture->kind, NULL);
    for (uint32_t i = 0; left && i < 1U + (left == 5); i++)
        send_word(context, scripted_id(fixture, (covey_number_of(message->to) + 300) % ACTORS),
                  left - 1);
}

START_TEST(a_chain_of_single_messages_takes_a_round_each_and_its_orders_are_carried_out)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), ACTORS, count_down);
    host_send_word(&fixture, scripted_id(&fixture, 0), 20);
    step(&fixture, 1);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_ROUNDS), 21);
    /* The words 20 to 5 arrive once each and 4 to 0 twice each, and there is one "spawned"
     * message. */
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES), 16 + 2 * 5 + 1);
    ck_assert_uint_eq(scripted_state(&fixture, 10 * 300 % ACTORS)->senders[1],
                      scripted_id(&fixture, ACTORS));
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* ---- Many spawns in a row ---- */

/* Spawns more children than fit in one block of memory, and now and then sends a message between
 * two of them. */
static void spawn_many(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                       const covey_message *message)
{
    (void)self;
    for (uint32_t i = 0; message->from == COVEY_HOST && i < word_in(message); i++) {
        scripted_actor child = {.value = covey_number_of(message->to) * 100000ULL + i};
        covey_spawn(context, fixture->kind, i % 7 == 3 ? NULL : &child);
        if (i % 2000 == 5)
            send_word(context, COVEY_HOST, i);
    }
}

START_TEST(children_spawned_in_a_row_keep_their_order_and_their_states)
{
    const uint32_t parents[] = {3, 4, 600}, children = 2500;
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), ACTORS, spawn_many);
    for (size_t i = COVEY_COUNT(parents); i--;)
        host_send_word(&fixture, scripted_id(&fixture, parents[i]), children);
    step(&fixture, 1);
    ck_assert_uint_eq(covey_runtime_population(fixture.runtime, fixture.kind),
                      ACTORS + 3 * children);
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < 3 * children; i++)
        wrong += scripted_state(&fixture, ACTORS + i)->value !=
                 (i % children % 7 == 3 ? 0 : parents[i / children] * 100000ULL + i % children);
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(scripted_state(&fixture, 4)->heard, 1 + children);
    ck_assert_uint_eq(scripted_state(&fixture, 4)->senders[2],
                      scripted_id(&fixture, ACTORS + children + 1));
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* Actor 1 spawns without end, and the others send a few messages. */
static void spawn_without_end(covey_context *context, const script_fixture *fixture,
                              scripted_actor *self, const covey_message *message)
{
    (void)self;
    bool spawns = covey_number_of(message->to) == 1;
    for (uint32_t i = 0; i < (spawns ? 20000U : 50U); i++)
        if (spawns)
            covey_spawn(context, fixture->kind, NULL);
        else
            send_word(context, COVEY_HOST, i);
}

START_TEST(a_runaway_spawner_is_named_as_the_busiest_sender)
{
    covey_runtime_options options = {sizeof options, .threads = 1, .max_mail_bytes = 500000};
    covey_runtime *runtime;
    script_fixture fixture;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    script_fixture_init(&fixture, runtime, 3, spawn_without_end);
    host_send_word(&fixture, fixture.kind, 0);
    ck_assert_int_eq(covey_runtime_step(runtime, 1), COVEY_ERROR_LIMIT);
    assert_contains(covey_runtime_error(runtime)->message, "sender was puppet/1;");
    covey_runtime_destroy(runtime);
}
END_TEST

void add_mail_fast_paths_tests(TCase *tests)
{
    const int counts = COVEY_COUNT(thread_counts);
    tcase_add_loop_test(tests,
                        large_buckets_of_every_shape_come_by_sender_and_then_as_they_were_sent, 0,
                        PATTERNS * counts);
    tcase_add_test(tests, a_message_of_any_size_arrives_whole_or_as_zeros);
    tcase_add_loop_test(
        tests, a_chain_of_single_messages_takes_a_round_each_and_its_orders_are_carried_out, 0,
        counts);
    tcase_add_loop_test(tests, children_spawned_in_a_row_keep_their_order_and_their_states, 0,
                        counts);
    tcase_add_test(tests, a_runaway_spawner_is_named_as_the_busiest_sender);
}
