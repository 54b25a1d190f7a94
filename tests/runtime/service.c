/* A service whose members need one another: each client is told the sum of all the words that were
 * sent in the round and end in the same digit as its own. */
#include "tests/runtime/puppet.h"
#include "tests/runtime/subjects.h"

#include <covey/service.h>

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
        say(context, self->requests[i].from, sums[word_in(&self->requests[i]) % DIGITS]);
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

static void ask_the_service(covey_context *context, const show *play, puppet *self,
                            const covey_message *message)
{
    (void)self;
    if (message->from == COVEY_HOST)
        say(context, play->other, covey_number_of(message->to));
}

START_TEST(members_share_work_unseen_and_reply_as_the_service_in_one_round)
{
    static const covey_handler handler = {&word_type, .one = hold};
    static const covey_service service = {
        sizeof service,    "adder",      &handler, 1, .member_size = sizeof(adder),
        .step = take_step, .job = add_up};
    show play;
    open_show(&play, new_runtime(thread_counts[_i]), CLIENTS, ask_the_service);
    MUST(play.runtime,
         covey_runtime_add_service(play.runtime, &service, NULL, COVEY_NOBODY, &play.other));
    for (uint32_t tick = 1; tick <= 2; tick++) {
        cue(&play, play.kind, 0);
        step(&play, 1);
        for (uint32_t client = 0; client < CLIENTS; client++) {
            /* d + (10 + d) + ... + (1990 + d) */
            ck_assert_uint_eq(puppet_of(&play, client)->words[2 * tick - 1],
                              199000 + 200 * (client % DIGITS));
            ck_assert_uint_eq(puppet_of(&play, client)->senders[2 * tick - 1], play.other);
        }
    }
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_MESSAGES), 6 * (uint64_t)CLIENTS);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_ROUNDS), 6);
    covey_runtime_destroy(play.runtime);
}
END_TEST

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

static void open_register(show *play, uint32_t threads)
{
    static const covey_handler handler = {&word_type, .run = toggle};
    static const covey_service service = {sizeof service, "register", &handler, 1,
                                          .ledger = &word_type};
    open_show(play, new_runtime(threads), CLIENTS, ask_the_service);
    MUST(play->runtime,
         covey_runtime_add_service(play->runtime, &service, NULL, play->kind, &play->other));
}

START_TEST(a_ledger_is_dealt_out_again_among_other_members)
{
    show before, after;
    open_register(&before, 3);
    open_register(&after, thread_counts[_i]);
    cue(&before, before.kind, 0);
    step(&before, 1);
    void *bytes;
    size_t size;
    MUST(before.runtime, covey_runtime_snapshot(before.runtime, &bytes, &size));
    MUST(after.runtime, covey_runtime_restore(after.runtime, bytes, size));
    for (uint32_t odd = 1; odd < CLIENTS; odd += 2)
        cue(&after, puppet_id(&after, odd), 0);
    step(&after, 1);

    uint32_t even = 0;
    for (covey_span span = {0}; covey_runtime_view(after.runtime, after.other, &span); even += 2) {
        ck_assert_uint_eq(span.first, puppet_id(&after, even));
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
    show play;
    open_register(&play, 2);
    cue(&play, play.other, 0);
    ck_assert_int_eq(covey_runtime_step(play.runtime, 1), COVEY_ERROR_ARGUMENT);
    assert_contains(covey_runtime_error(play.runtime)->message,
                    "register cannot keep a record for host");
    covey_runtime_destroy(play.runtime);
}
END_TEST

static void hire(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const show *play = covey_settings(context);
    covey_spawn(context, play->kind, &(puppet){.value = word_in(message)});
}

START_TEST(a_service_numbers_its_children_by_the_client_that_it_acted_for)
{
    static const covey_handler handler = {&word_type, .one = hire};
    static const covey_service service = {sizeof service, "agency", &handler, .handler_count = 1};
    show play;
    open_show(&play, new_runtime(thread_counts[_i]), CLIENTS, ask_the_service);
    MUST(play.runtime,
         covey_runtime_add_service(play.runtime, &service, &play, COVEY_NOBODY, &play.other));
    cue(&play, play.kind, 0);
    step(&play, 1);
    for (uint32_t client = 0; client < CLIENTS; client++)
        ck_assert_uint_eq(puppet_of(&play, CLIENTS + client)->value, client);
    covey_runtime_destroy(play.runtime);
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
    tcase_add_test(tests, a_ledger_refuses_a_record_for_one_who_is_no_client);
}
