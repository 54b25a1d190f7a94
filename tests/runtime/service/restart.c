/* Restarting a service and a pool's worker. */
#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/suites.h"

#include <covey/pool.h>
#include <covey/service.h>
#include <covey/supervision.h>

#include <semaphore.h>

static void supervise(covey_runtime *runtime, covey_id id)
{
    covey_child child = {.id = id};
    covey_supervisor keeper = {sizeof keeper, "keeper", &child, 1, .child_size = sizeof child};
    MUST(runtime, covey_runtime_add_supervisor(runtime, &keeper, &id));
}

/* A puppet passes the host's word on. */
static void relay(covey_context *context, const show *play, puppet *self,
                  const covey_message *message)
{
    (void)self;
    if (message->from == COVEY_HOST)
        say(context, play->other, word_in(message));
}

/* ---- A service ---- */

/* It notes each word, and answers with whether its member was in use in an earlier tick. */
static void note_word(covey_context *context, void *member, const covey_message *message)
{
    uint64_t *last_used = member;
    if (word_in(message) == 13)
        covey_fail(context, "is superstitious");
    covey_ledger_write(context, (covey_ids){message->from, (uint16_t[]){0}}, 1, message->data);
    say(context, message->from, *last_used && *last_used < covey_tick(context));
    *last_used = *last_used ? *last_used : covey_tick(context);
}

static uint32_t ledger_size(const show *play)
{
    uint32_t size = 0;
    for (covey_span span = {0}; covey_runtime_view(play->runtime, play->other, &span);)
        size += span.count;
    return size;
}

START_TEST(a_service_that_fails_finishes_its_round_and_restarts_with_new_members_and_no_ledger)
{
    static const covey_handler handler = {&word_type, .one = note_word};
    covey_service notary = {sizeof notary,
                            "notary",
                            &handler,
                            1,
                            .ledger = &word_type,
                            .member_size = sizeof(uint64_t)};
    show play;
    open_show(&play, new_runtime(thread_counts[_i]), 1000, relay);
    MUST(play.runtime,
         covey_runtime_add_service(play.runtime, &notary, NULL, play.kind, &play.other));
    supervise(play.runtime, play.other);
    for (uint32_t word = 12; word <= 14; word++) {
        cue(&play, play.kind, word);
        step(&play, 1);
        ck_assert_uint_eq(ledger_size(&play), word == 13 ? 0 : 1000);
    }
    for (uint32_t i = 0; i < 1000; i += 111) {
        const uint32_t *words = puppet_of(&play, i)->words;
        ck_assert(puppet_of(&play, i)->heard == 6 && !words[1] && words[3] && !words[5]);
    }
    ck_assert_uint_eq(covey_runtime_restarts(play.runtime, play.other), 1);
    covey_runtime_destroy(play.runtime);
}
END_TEST

/* ---- A pool ---- */

typedef struct gate {
    sem_t entered, opened;
    atomic_uint attempts;
} gate;

/* The first attempt waits at the gate, if there is one. The answer is the word plus a thousand for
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

static void open_pool(show *play, uint32_t threads, gate *barrier)
{
    covey_pool_options pool = {sizeof pool, "pool",     &word_type,
                               &word_type,  .delay = 3, .worker_size = sizeof(uint32_t),
                               .work = work};
    open_show(play, new_runtime(threads), 2, relay);
    MUST(play->runtime, covey_runtime_add_pool(play->runtime, &pool, barrier, &play->other));
}

START_TEST(a_request_that_a_crashed_worker_had_begun_is_answered_on_time_by_its_successor)
{
    gate barrier = {0};
    sem_init(&barrier.entered, 0, 0);
    sem_init(&barrier.opened, 0, 0);
    show play;
    open_pool(&play, 2, &barrier);
    supervise(play.runtime, play.other);
    cue(&play, puppet_id(&play, 0), 7);
    step(&play, 1);
    sem_wait(&barrier.entered);
    MUST(play.runtime, covey_runtime_crash(play.runtime, play.other));
    step(&play, 1);
    sem_post(&barrier.opened);
    step(&play, 2);
    const puppet *asker = puppet_of(&play, 0);
    ck_assert(asker->heard == 2 && asker->words[1] == 7 && asker->ticks[1] == 4);
    ck_assert_uint_eq(barrier.attempts, 2);
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(with_one_thread_too_a_crash_gives_a_pool_a_new_worker)
{
    show play;
    open_pool(&play, 1, NULL);
    supervise(play.runtime, play.other);
    for (uint32_t word = 1; word <= 3; word++) {
        cue(&play, puppet_id(&play, 0), word);
        if (word == 3)
            MUST(play.runtime, covey_runtime_crash(play.runtime, play.other));
        step(&play, 4);
    }
    const uint32_t *words = puppet_of(&play, 0)->words;
    ck_assert(words[1] == 1 && words[3] == 1002 && words[5] == 3);
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(a_restarted_actor_gets_no_answer_to_what_it_asked_before)
{
    show play;
    open_pool(&play, thread_counts[_i], NULL);
    supervise(play.runtime, play.kind);
    cue(&play, play.kind, 7);
    step(&play, 1);
    MUST(play.runtime, covey_runtime_crash(play.runtime, puppet_id(&play, 0)));
    step(&play, 3);
    ck_assert(puppet_of(&play, 0)->heard == 0 && puppet_of(&play, 1)->heard == 2);
    covey_runtime_destroy(play.runtime);
}
END_TEST

void add_restart_tests(TCase *tests)
{
    tcase_add_loop_test(
        tests, a_service_that_fails_finishes_its_round_and_restarts_with_new_members_and_no_ledger,
        0, 3);
    tcase_add_test(tests,
                   a_request_that_a_crashed_worker_had_begun_is_answered_on_time_by_its_successor);
    tcase_add_test(tests, with_one_thread_too_a_crash_gives_a_pool_a_new_worker);
    tcase_add_loop_test(tests, a_restarted_actor_gets_no_answer_to_what_it_asked_before, 0, 2);
}
