/* Time: a tick is a series of phases, and a phase is a series of rounds. */
#include "runtime/context.h"
#include "runtime/deferred.h"
#include "runtime/log.h"
#include "runtime/mail/busiest_sender.h"
#include "runtime/mail/deliver.h"
#include "runtime/mail/sort.h"
#include "runtime/mutate.h"
#include "runtime/observe/dead_letters.h"
#include "runtime/observe/tap.h"
#include "runtime/service/service.h"
#include "runtime/snapshot/journal.h"
#include "runtime/snapshot/playback.h"
#include "runtime/store/blob_gc.h"

#include <fenv.h>
#include <inttypes.h>

#include "runtime/log.h"
#include "runtime/network/network.h"

/* What the shards that have run in a round leave behind. */
typedef struct outcome {
    uint64_t mail_cost, mail_bytes;
    bool convened, has_deferred;
    const covey_failure *failure; /* that of the lowest id, or NULL */
} outcome;

static inline outcome survey(const covey_runtime *runtime)
{
    outcome all = {0};
    for (uint64_t active = runtime->active; active;) {
        const covey_context *shard = &runtime->shards[covey_pop_lowest_bit(&active)];
        all.mail_cost += shard->mail_cost;
        all.mail_bytes += shard->mail_bytes;
        all.convened |= shard->convened;
        all.has_deferred |= shard->has_deferred;
        if (shard->failure.error.status != COVEY_OK &&
            (!all.failure ||
             !covey_failure_precedes(all.failure, shard->failure.actor, shard->failure.client)))
            all.failure = &shard->failure;
    }
    return all;
}

static covey_status pass_limit(covey_runtime *runtime, uint64_t limit, const char *what,
                               const char *option)
{
    char name[300];
    covey_runtime_name(runtime, covey_busiest_sender(runtime), name, sizeof name);
    return covey_error_set(&runtime->error, COVEY_ERROR_LIMIT,
                           "at tick %" PRIu64 " there were more than %" PRIu64
                           " %s, and the busiest "
                           "sender was %s; raise %s if that is meant",
                           runtime->tick, limit, what, name, option);
}

static inline covey_status judge(covey_runtime *runtime, const outcome *all)
{
    if (all->failure) {
        runtime->error = all->failure->error;
        return runtime->error.status;
    }
    if (all->mail_bytes > runtime->options.max_mail_bytes)
        return pass_limit(runtime, runtime->options.max_mail_bytes, "bytes of mail in one round",
                          "max_mail_bytes");
    return COVEY_OK;
}

/* Turns what the last round sent into this round's mail. Returns the shards that have any. */
static inline uint64_t turn_over(covey_runtime *runtime, bool shared)
{
    uint64_t senders = runtime->active;
    bool by_socket = shared || runtime->round_is_shared;
    uint64_t receivers = 0;
    while (senders) {
        uint32_t sender = covey_pop_lowest_bit(&senders);
        covey_context *shard = &runtime->shards[sender];
        receivers |= covey_exchange_route_one(
            &runtime->exchange, COVEY_CHANNEL_MAIL + runtime->side, sender, by_socket);
        receivers |= covey_exchange_route_one(
            &runtime->exchange, COVEY_CHANNEL_LATE_MAIL + runtime->side, sender, by_socket);
        shard->mail_cost = shard->mail_bytes = 0;
        shard->convened = shard->has_deferred = false;
    }
    runtime->side ^= 1;
    runtime->active = 0;
    runtime->round_is_shared = false;
    return receivers;
}

static void drop_mail(covey_runtime *runtime, uint64_t senders, uint32_t side)
{
    while (senders)
        covey_arena_reset(&runtime->shards[covey_pop_lowest_bit(&senders)].mail_arenas[side],
                          &runtime->chunk_pool);
}

/* Judges a round whose callbacks have run, and carries out its orders. */
static covey_status settle(covey_runtime *runtime, outcome *all)
{
    covey_status status = judge(runtime, all);
    if (status != COVEY_OK || !all->has_deferred)
        return status;
    covey_apply_deferred(runtime);
    *all = survey(runtime);
    return judge(runtime, all);
}

/* Delivers the mail that `all` describes, and replaces it with the round's own outcome. */
static covey_status run_round(covey_runtime *runtime, outcome *all)
{
    uint64_t senders = runtime->active;
    uint64_t cost = all->mail_cost;
    bool shared = covey_worth_sharing(runtime, cost);
    uint64_t receivers = turn_over(runtime, shared) | covey_net_arriving(runtime);
    COVEY_TAP(runtime, covey_tap_begin_round(runtime));
    covey_run_task(runtime, receivers, cost, covey_deliver_mail);
    runtime->shards[0].counters[COVEY_ROUNDS]++;
    runtime->mail_is_ordered = false;
    *all = survey(runtime);
    if (all->convened) {
        /* After a shared round the first step is shared too, however slight, or else this thread
         * would have to ship everyone's notes. */
        covey_convene_services(runtime, runtime->round_is_shared ? cost : 0);
        *all = survey(runtime);
    }
    COVEY_TAP(runtime, (covey_tap_report(runtime), *all = survey(runtime)));
    covey_status status = settle(runtime, all);
    COVEY_TAP(runtime, covey_tap_end_round(runtime));
    drop_mail(runtime, senders, runtime->side ^ 1);
    if (covey_net_is_on(runtime))
        covey_net_end_round(runtime);
    return status;
}

static bool has_mail(const covey_runtime *runtime)
{
    for (uint64_t active = runtime->active; active;) {
        const covey_endpoint *endpoints =
            runtime->shards[covey_pop_lowest_bit(&active)].port->endpoints;
        if (endpoints[COVEY_CHANNEL_MAIL + runtime->side].filled ||
            endpoints[COVEY_CHANNEL_LATE_MAIL + runtime->side].filled)
            return true;
    }
    return covey_net_arriving(runtime);
}

/* Says whether a timer's entry is to be delivered, and files the next or forgets the timer. */
static bool ring_timer(covey_runtime *runtime, const covey_calendar_entry *entry,
                       covey_status *status)
{
    const covey_timer_entry *timer = covey_timers_find(&runtime->timers, entry->to, entry->type);
    bool live = covey_calendar_entry_is_live(runtime, entry);
    runtime->timer_entries--;
    if (live && timer->every)
        *status = covey_schedule_timer(runtime, runtime->now + covey_moment_of(timer->every, 0),
                                       entry->to, entry->type, timer->every);
    else if (timer && timer->serial == entry->serial)
        covey_timers_remove(&runtime->timers, entry->to, entry->type);
    return live;
}

/* Sends what has fallen due from shard 0, as the mail of the phase's first round. */
static covey_status post_slot(covey_runtime *runtime, const covey_calendar_slot *slot)
{
    covey_context *shard = &runtime->shards[0];
    covey_context_begin(shard, COVEY_CHANNEL_LATE_MAIL);
    runtime->active |= 1;
    runtime->mail_is_ordered = true;
    COVEY_TAP(runtime, covey_tap_open_slot(runtime, slot));
    covey_status status = COVEY_OK;
    for (const covey_calendar_entry *entry = NULL;
         status == COVEY_OK && (entry = covey_calendar_next_entry(slot, entry));) {
        if (entry->serial && !ring_timer(runtime, entry, &status))
            continue;
        COVEY_TAP(runtime, covey_tap_post_entry(runtime, entry));
        covey_context_enqueue(
            shard, &(covey_message){entry->from, entry->to, entry->type, entry->data}, 1);
    }
    return status;
}

static covey_status run_phase(covey_runtime *runtime, const covey_calendar_slot *slot)
{
    runtime->now = slot->moment;
    covey_status status = post_slot(runtime, slot);
    outcome all = survey(runtime);
    if (status == COVEY_OK)
        status = judge(runtime, &all);
    for (uint64_t rounds = 0; status == COVEY_OK && has_mail(runtime);) {
        if (rounds == runtime->options.max_rounds)
            return pass_limit(runtime, rounds, "rounds in one phase", "max_rounds");
        uint64_t relayed =
            covey_run_single_message_rounds(runtime, runtime->options.max_rounds - rounds);
        if (relayed)
            all = survey(runtime);
        status = relayed ? settle(runtime, &all) : run_round(runtime, &all);
        rounds += relayed ? relayed : 1;
    }
    if (status == COVEY_OK) {
        /* The last round sent no mail, but may have used its arenas. */
        drop_mail(runtime, runtime->active, runtime->side);
        turn_over(runtime, false);
    }
    return status;
}

static bool take_slot(covey_runtime *runtime, covey_moment end, covey_calendar_slot *slot)
{
    return covey_net_is_on(runtime) ? covey_net_take_slot(runtime, end, slot)
                                    : covey_calendar_take(&runtime->calendar, end, slot);
}

static covey_status run_phases(covey_runtime *runtime)
{
    covey_moment end = covey_moment_of(++runtime->tick + 1, 0);
    covey_status status = covey_errands_answer(runtime);
    covey_calendar_slot slot;
    while (status == COVEY_OK && take_slot(runtime, end, &slot)) {
        status = run_phase(runtime, &slot);
        covey_calendar_recycle(&runtime->calendar, &runtime->options.allocator, slot);
    }
    runtime->now = end - 1;
    if (status == COVEY_OK && covey_net_is_on(runtime))
        status = covey_net_end_tick(runtime);
    if (!covey_dead_letters_gather(runtime) && status == COVEY_OK)
        status = covey_runtime_out_of_memory(runtime);
    if (status == COVEY_OK) {
        covey_drop_stale_timers(runtime);
        covey_collect_blobs(runtime);
    }
    return status;
}

static covey_status run_tick(covey_runtime *runtime)
{
    covey_journal_tick_begins(runtime);
    covey_status status =
        runtime->playback ? covey_playback_enter(runtime) : covey_post_queue_flush(runtime);
    bool was_suspended = covey_journal_suspend(runtime, true);
    if (status == COVEY_OK)
        status = run_phases(runtime);
    covey_journal_suspend(runtime, was_suspended);
    if (status == COVEY_OK)
        covey_journal_tick_has_run(runtime);
    return status;
}

covey_status covey_runtime_step(covey_runtime *runtime, uint32_t ticks)
{
    covey_inbox_reset(runtime);
    return covey_runtime_step_on(runtime, ticks);
}

covey_status covey_runtime_step_on(covey_runtime *runtime, uint32_t ticks)
{
    if (runtime->broken) {
        runtime->error = runtime->broken_error;
        return runtime->error.status;
    }
    /* A host's rounding or flush-to-zero mode would change the results. */
    fenv_t host;
    (void)fegetenv(&host);
    (void)fesetenv(FE_DFL_ENV);
    covey_status status = COVEY_OK;
    for (uint64_t now = covey_nanoseconds_now(); status == COVEY_OK && ticks--;) {
        uint64_t began = now;
        status = run_tick(runtime);
        now = covey_nanoseconds_now();
        covey_note_tick_time(runtime, now - began);
    }
    (void)fesetenv(&host);
    if (status != COVEY_OK) {
        runtime->broken = true;
        runtime->broken_error = runtime->error;
        covey_log_line(runtime, COVEY_LOG_ERROR, "%s", runtime->error.message);
    }
    return status;
}
