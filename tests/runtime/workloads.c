/* Tests the classic actor workloads, whose outcomes can be worked out without a runtime. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

#include <stdlib.h>

enum {
    RING = 1000,
    CLIENTS = 3000,
    PEERS = 2000
};

static void pass_on(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                    const covey_message *message)
{
    (void)self;
    if (word_in(message))
        send_word(context, scripted_id(fixture, (covey_number_of(message->to) + 1) % RING),
                  word_in(message) - 1);
}

START_TEST(a_token_goes_round_a_ring_one_round_a_hop)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), RING, pass_on);
    host_send_word(&fixture, scripted_id(&fixture, 0), 2499);
    step(&fixture, 1);
    for (uint32_t number = 0; number < RING; number++)
        ck_assert_uint_eq(scripted_state(&fixture, number)->heard, number < 500 ? 3 : 2);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES), 2500);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_ROUNDS), 2500);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* Actor 0 is the hub. It answers each client with the number of requests that it has served
 * before. */
static void queue_up(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                     const covey_message *message)
{
    covey_id hub = scripted_id(fixture, 0);
    if (message->to == hub && message->from != COVEY_HOST)
        send_word(context, message->from, (uint32_t)self->value++);
    else if (message->to != hub && self->heard < 3)
        send_word(context, hub, 0);
}

START_TEST(a_hub_serves_its_clients_in_order_of_id)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), CLIENTS + 1, queue_up);
    host_send_word(&fixture, fixture.kind, 0);
    step(&fixture, 1);
    for (uint32_t client = 1; client <= CLIENTS; client++) {
        ck_assert_uint_eq(scripted_state(&fixture, client)->words[1], client - 1);
        ck_assert_uint_eq(scripted_state(&fixture, client)->words[2], CLIENTS + client - 1);
    }
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES), 1 + 5 * CLIENTS);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* Where a peer sends next depends on everything that it has heard, and in what order. */
static uint32_t next_peer(uint64_t *memory, uint32_t self, uint32_t sender)
{
    *memory = *memory * 31 + sender + self;
    return draw_below(memory, PEERS);
}

static void scatter(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                    const covey_message *message)
{
    uint32_t next =
        next_peer(&self->value, covey_number_of(message->to), covey_number_of(message->from));
    if (word_in(message))
        send_word(context, scripted_id(fixture, next), word_in(message) - 1);
}

typedef struct hop {
    uint32_t from, order, to;
} hop;

static int by_sender(const void *a, const void *b)
{
    const hop *left = a, *right = b;
    if (left->from != right->from)
        return left->from < right->from ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

START_TEST(a_random_scatter_matches_a_plain_loop)
{
    enum {
        HOPS = 20
    };
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), PEERS, scatter);
    host_send_word(&fixture, fixture.kind, HOPS);
    step(&fixture, 1);

    uint64_t memories[PEERS] = {0};
    hop hops[PEERS];
    for (uint32_t i = 0; i < PEERS; i++)
        hops[i] = (hop){covey_number_of(COVEY_HOST), i, i};
    for (int round = 0; round <= HOPS; round++) {
        qsort(hops, PEERS, sizeof *hops, by_sender);
        for (uint32_t i = 0; i < PEERS; i++) {
            uint32_t self = hops[i].to;
            hops[i] = (hop){self, i, next_peer(&memories[self], self, hops[i].from)};
        }
    }
    for (uint32_t i = 0; i < PEERS; i++)
        ck_assert_uint_eq(scripted_state(&fixture, i)->value, memories[i]);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void tell_everyone(covey_context *context, const covey_run *run)
{
    for (uint32_t lane = 0; run->from.base == COVEY_HOST && lane < run->count; lane++) {
        covey_select(context, lane);
        send_word(context, covey_kind_of(covey_self(context)), 1);
    }
}

START_TEST(all_may_write_to_all_without_a_copy_for_each_pair)
{
    static const covey_handler handler = {&word_type, .run = tell_everyone};
    static const covey_behaviour broadcaster = {sizeof broadcaster, "crier", .handlers = &handler,
                                                .handler_count = 1};
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = 2,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    covey_id kind;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    MUST(runtime, covey_runtime_register(runtime, &broadcaster, NULL, &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, CLIENTS, NULL));
    MUST(runtime, covey_runtime_send(runtime, kind, &word_type, NULL));
    MUST(runtime, covey_runtime_step(runtime, 1));
    const size_t pairs = (size_t)CLIENTS * CLIENTS;
    ck_assert_uint_eq(covey_runtime_count(runtime, COVEY_MESSAGES), CLIENTS + pairs);
    ck_assert_uint_lt(memory.bytes, pairs * sizeof(uint32_t) / 2);
    covey_runtime_destroy(runtime);
}
END_TEST

void add_workloads_tests(TCase *tests)
{
    tcase_add_test(tests, all_may_write_to_all_without_a_copy_for_each_pair);
    tcase_add_loop_test(tests, a_token_goes_round_a_ring_one_round_a_hop, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, a_hub_serves_its_clients_in_order_of_id, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, a_random_scatter_matches_a_plain_loop, 0,
                        COVEY_COUNT(thread_counts));
}
