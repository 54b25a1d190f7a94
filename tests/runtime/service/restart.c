/* Tests restarting a service and a pool's worker. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

#include <covey/pool.h>
#include <covey/service.h>
#include <covey/supervision.h>

#include <semaphore.h>

static void supervise(covey_runtime *runtime, covey_id id)
{
    covey_child child = {.id = id};
    covey_supervisor supervisor = {sizeof supervisor, "keeper", &child, 1,
                                   .child_size = sizeof child};
    MUST(runtime, covey_runtime_add_supervisor(runtime, &supervisor, &id));
}

/* Passes the host's word on to the service or pool. */
static void relay(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                  const covey_message *message)
{
    (void)self;
    if (message->from == COVEY_HOST)
        send_word(context, fixture->other, word_in(message));
}

/* ---- A service ---- */

/* Writes each word to the ledger, and answers whether this member of the service was in use in an
 * earlier tick. */
static void note_word(covey_context *context, void *member, const covey_message *message)
{
    uint64_t *last_used = member;
    if (word_in(message) == 13)
        covey_fail(context, "is superstitious");
    covey_ledger_write(context, (covey_ids){message->from, (uint16_t[]){0}}, 1, message->data);
    send_word(context, message->from, *last_used && *last_used < covey_tick(context));
    *last_used = *last_used ? *last_used : covey_tick(context);
}

static uint32_t ledger_size(const script_fixture *fixture)
{
    uint32_t size = 0;
    for (covey_span span = {0}; covey_runtime_view(fixture->runtime, fixture->other, &span);)
        size += span.count;
    return size;
}

START_TEST(a_service_that_fails_finishes_its_round_and_restarts_with_new_members_and_no_ledger)
{
    static const covey_handler handler = {&word_type, .one = note_word};
    covey_service service = {sizeof service,
                             "notary",
                             &handler,
                             1,
                             .ledger = &word_type,
                             .member_size = sizeof(uint64_t)};
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(thread_counts[_i]), 1000, relay);
    MUST(fixture.runtime,
         covey_runtime_add_service(fixture.runtime, &service, NULL, fixture.kind, &fixture.other));
    supervise(fixture.runtime, fixture.other);
    for (uint32_t word = 12; word <= 14; word++) {
        host_send_word(&fixture, fixture.kind, word);
        step(&fixture, 1);
        ck_assert_uint_eq(ledger_size(&fixture), word == 13 ? 0 : 1000);
    }
    for (uint32_t i = 0; i < 1000; i += 111) {
        const uint32_t *words = scripted_state(&fixture, i)->words;
        ck_assert(scripted_state(&fixture, i)->heard == 6 && !words[1] && words[3] && !words[5]);
    }
    ck_assert_uint_eq(covey_runtime_restarts(fixture.runtime, fixture.other), 1);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

/* ---- A pool ---- */

typedef struct gate {
    sem_t entered, opened;
    atomic_uint attempts;
} gate;

/* The first attempt waits at the gate, if there is one. The answer is the word, plus a thousand for
 * each request that this worker has had before. */
static covey_status work(covey_errand *errand, void *worker, const void *request, void *answer)
{
    gate *barrier = (gate *)covey_errand_settings(errand);
    if (barrier && barrier->attempts++ == 0) {
        sem_post(&barrier->entered);
        sem_wait(&barrier->opened);
    }
    *(uint32_t *)answer += *(const uint32_t *)request + 1000 * (*(uint32_t *)worker)++;
    return COVEY_OK;
}

static void open_pool(script_fixture *fixture, uint32_t threads, gate *barrier)
{
    covey_pool_options pool = {sizeof pool, "pool",     &word_type,
                               &word_type,  .delay = 3, .worker_size = sizeof(uint32_t),
                               .work = work};
    script_fixture_init(fixture, new_runtime(threads), 2, relay);
    MUST(fixture->runtime,
         covey_runtime_add_pool(fixture->runtime, &pool, barrier, &fixture->other));
}

START_TEST(a_request_that_a_crashed_worker_had_begun_is_answered_on_time_by_its_successor)
{
    gate barrier = {0};
    sem_init(&barrier.entered, 0, 0);
    sem_init(&barrier.opened, 0, 0);
    script_fixture fixture;
    open_pool(&fixture, 2, &barrier);
    supervise(fixture.runtime, fixture.other);
    host_send_word(&fixture, scripted_id(&fixture, 0), 7);
    step(&fixture, 1);
    sem_wait(&barrier.entered);
    MUST(fixture.runtime, covey_runtime_crash(fixture.runtime, fixture.other));
    step(&fixture, 1);
    sem_post(&barrier.opened);
    step(&fixture, 2);
    const scripted_actor *asker = scripted_state(&fixture, 0);
    ck_assert(asker->heard == 2 && asker->words[1] == 7 && asker->ticks[1] == 4);
    ck_assert_uint_eq(barrier.attempts, 2);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(with_one_thread_too_a_crash_gives_a_pool_a_new_worker)
{
    script_fixture fixture;
    open_pool(&fixture, 1, NULL);
    supervise(fixture.runtime, fixture.other);
    for (uint32_t word = 1; word <= 3; word++) {
        host_send_word(&fixture, scripted_id(&fixture, 0), word);
        if (word == 3)
            MUST(fixture.runtime, covey_runtime_crash(fixture.runtime, fixture.other));
        step(&fixture, 4);
    }
    const uint32_t *words = scripted_state(&fixture, 0)->words;
    ck_assert(words[1] == 1 && words[3] == 1002 && words[5] == 3);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(a_restarted_actor_gets_no_answer_to_what_it_asked_before)
{
    script_fixture fixture;
    open_pool(&fixture, thread_counts[_i], NULL);
    supervise(fixture.runtime, fixture.kind);
    host_send_word(&fixture, fixture.kind, 7);
    step(&fixture, 1);
    MUST(fixture.runtime, covey_runtime_crash(fixture.runtime, scripted_id(&fixture, 0)));
    step(&fixture, 3);
    ck_assert(scripted_state(&fixture, 0)->heard == 0 && scripted_state(&fixture, 1)->heard == 2);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_service_restart_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, a_service_that_fails_finishes_its_round_and_restarts_with_new_members_and_no_ledger,
        0, 3);
    tcase_add_test(tests,
                   a_request_that_a_crashed_worker_had_begun_is_answered_on_time_by_its_successor);
    tcase_add_test(tests, with_one_thread_too_a_crash_gives_a_pool_a_new_worker);
    tcase_add_loop_test(tests, a_restarted_actor_gets_no_answer_to_what_it_asked_before, 0, 2);
}
