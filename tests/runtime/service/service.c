/* Tests services: members that share work, mail that is released early, and ledgers. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

#include <covey/service.h>

/* In the first service the members need one another. Each client is told the sum of all the words
 * that were sent in the round and end in the same digit as its own. */
enum {
    CLIENTS = 2000,
    DIGITS = 10
};

typedef struct adder {
    covey_message requests[CLIENTS];
    size_t request_count;
} adder;

static void hold(covey_context *context, void *state, const covey_message *message)
{
    adder *self = state;
    self->requests[self->request_count++] = *message;
    covey_member_convene(context, 1);
}

static void reply(covey_context *context, adder *self, const covey_note *notes, size_t count)
{
    uint32_t sums[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        sums[notes[i].tag] += *(const uint32_t *)notes[i].data;
    for (size_t i = 0; i < self->request_count; i++)
        send_word(context, self->requests[i].from, sums[word_in(&self->requests[i]) % DIGITS]);
    self->request_count = 0;
}

/* Digit 0 weighs so much that its job is handed out in parts. */
static void take_step(covey_context *context, void *state, uint32_t step, const covey_note *notes,
                      size_t count)
{
    adder *self = state;
    for (size_t i = 0; step == 0 && i < self->request_count; i++) {
        uint32_t word = word_in(&self->requests[i]), digit = word % DIGITS;
        *(uint32_t *)covey_member_post(context, digit, digit ? 1 : 100, 0, sizeof word) = word;
    }
    if (step == 2)
        reply(context, self, notes, count);
    else
        covey_member_convene(context, 1);
}

static void add_up(covey_context *context, void *state, const covey_job *job)
{
    (void)state;
    uint32_t *sum = covey_member_tell(context, COVEY_EVERY_MEMBER, job->number, sizeof *sum);
    *sum = 0;
    for (size_t i = job->part; i < job->note_count; i += job->parts)
        *sum += *(const uint32_t *)job->notes[i].data;
}

static void ask_the_service(covey_context *context, const script_fixture *fixture,
                            scripted_actor *self, const covey_message *message)
{
    (void)self;
    if (message->from == COVEY_HOST)
        send_word(context, fixture->other, covey_number_of(message->to));
}

START_TEST(members_share_work_unseen_and_reply_as_the_service_in_one_round)
{
    static const covey_handler handler = {&word_type, .one = hold};
    static const covey_service service = {
        sizeof service,    "adder",      &handler, 1, .member_size = sizeof(adder),
        .step = take_step, .job = add_up};
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), CLIENTS, ask_the_service);
    MUST(fixture.runtime,
         covey_runtime_add_service(fixture.runtime, &service, NULL, COVEY_NOBODY, &fixture.other));
    for (uint32_t tick = 1; tick <= 2; tick++) {
        host_send_word(&fixture, fixture.kind, 0);
        step(&fixture, 1);
        for (uint32_t client = 0; client < CLIENTS; client++) {
            /* d + (10 + d) + ... + (1990 + d) */
            ck_assert_uint_eq(scripted_state(&fixture, client)->words[2 * tick - 1],
                              199000 + 200 * (client % DIGITS));
            ck_assert_uint_eq(scripted_state(&fixture, client)->senders[2 * tick - 1],
                              fixture.other);
        }
    }
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES), 6 * (uint64_t)CLIENTS);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_ROUNDS), 6);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* ---- Releasing mail early ---- */

enum {
    PAYLOADS = 32768,
    PAYLOAD_SIZE = 480
};

typedef struct payload {
    uint32_t number;
    char rest[PAYLOAD_SIZE - sizeof(uint32_t)];
} payload;

static const covey_field payload_fields[] = {COVEY_FIELD(payload, number, COVEY_U32)};
static const covey_layout payload_type = COVEY_LAYOUT("letter", payload, payload_fields);

typedef struct reader {
    covey_run runs[PAYLOADS / 100];
    size_t run_count;
    uint32_t numbers[PAYLOADS];
} reader;

typedef struct reader_list {
    covey_id readers[2];
    uint32_t reader_count;
} reader_list;

/* Only every second actor writes, so that the senders of a run have to be listed. */
static void send_payloads(covey_context *context, const covey_run *run)
{
    const reader_list *with = covey_settings(context);
    uint16_t lanes[COVEY_MAX_RUN];
    for (uint32_t i = 0; i < run->count / 2; i++)
        lanes[i] = (uint16_t)(2 * i);
    for (uint32_t which = 0; which < with->reader_count; which++) {
        payload *payloads =
            covey_send_run(context, with->readers[which], &payload_type, lanes, run->count / 2);
        for (uint32_t i = 0; i < run->count / 2; i++)
            payloads[i].number = covey_number_of(covey_id_at(run->to, lanes[i]));
    }
}

static void add_reply(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    *(uint32_t *)state += ((const payload *)message->data)->number;
}

static void hold_payloads(covey_context *context, const covey_run *run)
{
    reader *self = run->states;
    self->runs[self->run_count++] = *run;
    covey_member_convene(context, 1);
}

/* Reads the mail in the first step, and in the second answers each message with its number plus
 * one. */
static void read_then_reply(covey_context *context, void *state, uint32_t step,
                            const covey_note *notes, size_t count)
{
    (void)notes, (void)count;
    reader *self = state;
    uint32_t *number = self->numbers;
    for (const covey_run *run = self->runs; run < self->runs + self->run_count; run++) {
        payload *replies = step ? covey_reply_run(context, run, &payload_type) : NULL;
        for (uint32_t i = 0; i < run->count; i++, number++) {
            if (replies)
                replies[i] = (payload){.number = *number + 1};
            else
                *number = ((const payload *)run->messages)[i].number;
        }
    }
    if (step) {
        self->run_count = 0;
        return;
    }
    if (*(const bool *)covey_settings(context))
        covey_member_done_reading(context);
    covey_member_convene(context, 1);
}

/* Checks the replies, and returns the bytes that the tick allocated. */
static size_t exchange_mail(uint32_t threads, uint32_t reader_count, bool releases)
{
    static const covey_handler writing[] = {{&signal_a_type, .run = send_payloads},
                                            {&payload_type, .one = add_reply}};
    static const covey_handler reading = {&payload_type, .run = hold_payloads};
    static const covey_behaviour writer = {sizeof writer, "writer", &word_type, writing,
                                           .handler_count = 2};
    watched_memory memory = {0};
    covey_runtime *runtime;
    const covey_runtime_options options = {sizeof options, .threads = threads, .share_above = 1,
                                           .allocator = watch_memory(&memory)};
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    reader_list with = {.reader_count = reader_count};
    covey_id kind;
    MUST(runtime, covey_runtime_register(runtime, &writer, &with, &kind));
    for (uint32_t which = 0; which < reader_count; which++) {
        const covey_service service = {sizeof service,
                                       which ? "second" : "first",
                                       &reading,
                                       1,
                                       .member_size = sizeof(reader),
                                       .step = read_then_reply};
        MUST(runtime, covey_runtime_add_service(runtime, &service, &releases, COVEY_NOBODY,
                                                &with.readers[which]));
    }
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, 2 * (size_t)PAYLOADS, NULL));
    MUST(runtime, covey_runtime_send(runtime, kind, &signal_a_type, NULL));
    const size_t before = memory.bytes;
    MUST(runtime, covey_runtime_step(runtime, 1));
    const size_t used = memory.bytes - before;
    for (uint32_t number = 0; number < 2 * PAYLOADS; number++)
        ck_assert_uint_eq(
            *(const uint32_t *)covey_runtime_state(runtime, covey_actor_id(kind, number)),
            number % 2 ? 0 : reader_count * (number + 1));
    covey_runtime_destroy(runtime);
    return used;
}

START_TEST(replies_take_the_memory_of_mail_that_the_members_are_done_reading)
{
    const size_t payloads = (size_t)PAYLOADS * PAYLOAD_SIZE;
    ck_assert_uint_ge(exchange_mail((uint32_t)_i, 1, false), 2 * payloads);
    ck_assert_uint_lt(exchange_mail((uint32_t)_i, 1, true), 2 * payloads);
}
END_TEST

START_TEST(mail_is_kept_for_a_service_that_has_yet_to_read_it)
{
    exchange_mail((uint32_t)_i, 2, true);
}
END_TEST

/* ---- Ledgers ---- */

/* Keeps a client's first word, and forgets it at the second. */
static void toggle(covey_context *context, const covey_run *run)
{
    for (uint32_t i = 0; i < run->count; i++) {
        covey_ids client = {run->from.base, &run->from.offsets[i]};
        if (covey_ledger_read(context, covey_id_at(client, 0)))
            covey_ledger_erase(context, covey_id_at(client, 0));
        else
            covey_ledger_write(context, client, 1, (const uint32_t *)run->messages + i);
    }
}

static void start_ledger_service(script_fixture *fixture, uint32_t threads)
{
    static const covey_handler handler = {&word_type, .run = toggle};
    static const covey_service service = {sizeof service, "register", &handler, 1,
                                          .ledger = &word_type};
    script_fixture_init(fixture, new_runtime(threads), CLIENTS, ask_the_service);
    MUST(fixture->runtime, covey_runtime_add_service(fixture->runtime, &service, NULL,
                                                     fixture->kind, &fixture->other));
}

START_TEST(a_ledger_is_dealt_out_again_among_other_members)
{
    script_fixture before, after;
    start_ledger_service(&before, 3);
    start_ledger_service(&after, thread_counts[_i]);
    host_send_word(&before, before.kind, 0);
    step(&before, 1);
    void *bytes;
    size_t size;
    MUST(before.runtime, covey_runtime_snapshot(before.runtime, &bytes, &size));
    MUST(after.runtime, covey_runtime_restore(after.runtime, bytes, size));
    for (uint32_t odd = 1; odd < CLIENTS; odd += 2)
        host_send_word(&after, scripted_id(&after, odd), 0);
    step(&after, 1);

    uint32_t even = 0;
    for (covey_span span = {0}; covey_runtime_view(after.runtime, after.other, &span); even += 2) {
        ck_assert_uint_eq(span.first, scripted_id(&after, even));
        ck_assert_uint_eq(span.count, 1);
        ck_assert_uint_eq(*(const uint32_t *)span.records, even);
    }
    ck_assert_uint_eq(even, CLIENTS);
    covey_release(NULL, bytes);
    covey_runtime_destroy(before.runtime);
    covey_runtime_destroy(after.runtime);
}
END_TEST

START_TEST(a_ledger_refuses_a_record_for_one_who_is_no_client)
{
    script_fixture fixture;
    start_ledger_service(&fixture, 2);
    host_send_word(&fixture, fixture.other, 0);
    ck_assert_int_eq(covey_runtime_step(fixture.runtime, 1), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(fixture.runtime)->message,
                    "register cannot keep a record for host");
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

static void spawn_for_client(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const script_fixture *fixture = covey_settings(context);
    covey_spawn(context, fixture->kind, &(scripted_actor){.value = word_in(message)});
}

START_TEST(a_service_numbers_its_children_by_the_client_that_it_acted_for)
{
    static const covey_handler handler = {&word_type, .one = spawn_for_client};
    static const covey_service service = {sizeof service, "agency", &handler, .handler_count = 1};
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), CLIENTS, ask_the_service);
    MUST(fixture.runtime, covey_runtime_add_service(fixture.runtime, &service, &fixture,
                                                    COVEY_NOBODY, &fixture.other));
    host_send_word(&fixture, fixture.kind, 0);
    step(&fixture, 1);
    for (uint32_t client = 0; client < CLIENTS; client++)
        ck_assert_uint_eq(scripted_state(&fixture, CLIENTS + client)->value, client);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_service_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_service_numbers_its_children_by_the_client_that_it_acted_for, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, members_share_work_unseen_and_reply_as_the_service_in_one_round, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, a_ledger_is_dealt_out_again_among_other_members, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, replies_take_the_memory_of_mail_that_the_members_are_done_reading, 1,
                        3);
    tcase_add_loop_test(tests, mail_is_kept_for_a_service_that_has_yet_to_read_it, 1, 3);
    tcase_add_test(tests, a_ledger_refuses_a_record_for_one_who_is_no_client);
}
