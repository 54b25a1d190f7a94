/* Adding and removing taps, and the course of a round as they see it. */
#include "runtime/observe/tap.h"

#include "runtime/context.h"
#include "runtime/observe/scene_record.h"

bool covey_wiretap_check(covey_wiretap *wiretap, bool has_memory)
{
    covey_runtime *runtime = wiretap->runtime;
    if (!has_memory) {
        runtime->active |= 1;
        runtime->shards[0].self = runtime->shards[0].client = COVEY_NOBODY;
        covey_fail_for_memory(&runtime->shards[0]);
    }
    return has_memory;
}

bool covey_wiretap_reserve(covey_wiretap *wiretap, void *array, size_t *capacity, size_t count,
                           size_t size)
{
    const covey_allocator *allocator = &wiretap->runtime->options.allocator;
    return count <= *capacity ||
           covey_wiretap_check(wiretap, covey_reserve(allocator, array, capacity, count, size));
}

/* ---- Taps ---- */

static void reconsider(covey_wiretap *wiretap)
{
    bool wanted = false;
    for (const covey_tap *tap = wiretap->taps; tap; tap = tap->next)
        wanted |= tap->options.finds_triggers;
    if (!wanted)
        covey_triggers_free(wiretap);
    else if (!wiretap->triggers.are_wanted)
        wiretap->triggers.acting.sort = COVEY_TRIGGER_OUTSIDE;
    wiretap->triggers.are_wanted = wanted;
}

covey_status covey_wiretap_attach(covey_runtime *runtime, covey_tap_options options,
                                  covey_tap **tap)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    *tap = covey_allocate_zeroed(allocator, 1, sizeof **tap);
    if (*tap && !runtime->wiretap)
        runtime->wiretap = covey_allocate_zeroed(
            allocator, 1, sizeof(covey_wiretap) + runtime->options.threads * sizeof(covey_tap_log));
    if (!*tap || !runtime->wiretap) {
        covey_release(allocator, *tap);
        *tap = NULL;
        return covey_runtime_out_of_memory(runtime);
    }
    covey_tap **end = &runtime->wiretap->taps;
    while (*end)
        end = &(*end)->next;
    *end = *tap;
    (*tap)->options = options;
    runtime->wiretap->runtime = runtime;
    reconsider(runtime->wiretap);
    return COVEY_OK;
}

covey_status covey_runtime_add_tap(covey_runtime *runtime, const covey_tap_options *options,
                                   covey_tap **tap)
{
    covey_tap_options copy;
    if (!options || !tap || !covey_copy_sized(&copy, sizeof copy, options) || !copy.see)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "a tap needs its struct_size, a `see` function and a place for its "
                               "handle");
    return covey_wiretap_attach(runtime, copy, tap);
}

void covey_runtime_remove_tap(covey_runtime *runtime, covey_tap *tap)
{
    covey_wiretap *wiretap = runtime->wiretap;
    if (!wiretap)
        return;
    covey_tap **link = &wiretap->taps;
    while (*link && *link != tap)
        link = &(*link)->next;
    if (!*link)
        return;
    *link = tap->next;
    if (!tap->options.see) {
        covey_follower_destroy(wiretap->follower);
        wiretap->follower = NULL;
    }
    covey_release(&runtime->options.allocator, tap);
    if (wiretap->taps)
        reconsider(wiretap);
    else
        covey_tap_free(runtime);
}

void covey_tap_free(covey_runtime *runtime)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    covey_wiretap *wiretap = runtime->wiretap;
    for (covey_tap *tap = wiretap->taps, *next; tap; tap = next) {
        next = tap->next;
        covey_release(allocator, tap);
    }
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_release(allocator, wiretap->logs[shard].arrivals);
        covey_release(allocator, wiretap->logs[shard].departures);
        covey_release(allocator, wiretap->logs[shard].detours);
        covey_release(allocator, wiretap->logs[shard].indexes);
    }
    covey_triggers_free(wiretap);
    covey_follower_destroy(wiretap->follower);
    const covey_lineup *lineup = &wiretap->lineup;
    void *blocks[] = {lineup->envelopes.items, lineup->singles.items,  lineup->spare.items,
                      lineup->opened,          wiretap->tray.messages, wiretap};
    for (size_t i = 0; i < COVEY_COUNT(blocks); i++)
        covey_release(allocator, blocks[i]);
    runtime->wiretap = NULL;
}

void covey_tap_forget(covey_runtime *runtime)
{
    covey_wiretap *wiretap = runtime->wiretap;
    covey_triggers_free(wiretap);
    if (wiretap->follower)
        covey_follower_forget(wiretap->follower);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        wiretap->logs[shard].arrival_count = wiretap->logs[shard].departure_count = 0;
}

/* ---- A round ---- */

void covey_tap_begin_round(covey_runtime *runtime)
{
    covey_wiretap *wiretap = runtime->wiretap;
    wiretap->next =
        (covey_postmark){.tick = runtime->tick,
                         .phase = (uint32_t)(runtime->now % COVEY_PHASES),
                         .round = runtime->mail_is_ordered ? 1 : wiretap->next.round + 1};
    wiretap->is_handling = true;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        wiretap->logs[shard].turns = wiretap->logs[shard].detour_count = 0;
    if (wiretap->triggers.are_wanted)
        covey_triggers_turn_over(wiretap);
    if (wiretap->follower)
        covey_follower_begin_round(wiretap->follower);
}

void covey_tap_arrivals(covey_context *context, const covey_message *envelopes, size_t count,
                        covey_outcome outcome)
{
    covey_tap_log *log = &context->runtime->wiretap->logs[context->shard];
    if (!covey_context_reserve(context, &log->arrivals, &log->arrival_capacity,
                               log->arrival_count + count, sizeof *log->arrivals)) {
        log->call_turn = COVEY_NO_TURN;
        return;
    }
    log->call_turn = log->turns;
    log->has_chosen = false;
    for (const covey_message *envelope = envelopes; envelope < envelopes + count; envelope++) {
        const covey_bundle *bundle = covey_bundle_in(envelope);
        log->arrivals[log->arrival_count++] =
            (covey_arrival){*envelope, outcome, context->shard, log->turns};
        log->turns += bundle ? bundle->count : 1;
    }
}

static void note_deed(covey_context *context, const covey_message *envelope, bool is_order)
{
    covey_wiretap *wiretap = context->runtime->wiretap;
    if (wiretap->triggers.are_wanted)
        covey_triggers_note_send(context, envelope);
    if (wiretap->follower && wiretap->is_handling)
        covey_follower_note(wiretap->follower, context, envelope, is_order);
}

void covey_tap_send(covey_context *context, const covey_message *envelope)
{
    note_deed(context, envelope, false);
}

void covey_tap_order(covey_context *context, const covey_message *order)
{
    note_deed(context, order, true);
}

void covey_tap_report(covey_runtime *runtime)
{
    covey_wiretap *wiretap = runtime->wiretap;
    wiretap->is_handling = false;
    if (wiretap->follower)
        covey_follower_report(wiretap->follower);
    covey_triggers_follow_detours(wiretap);
    covey_lineup_show(wiretap, wiretap->next.round == 1);
    if (wiretap->triggers.are_wanted)
        covey_triggers_assign(wiretap);
}

void covey_tap_end_round(covey_runtime *runtime)
{
    runtime->wiretap->triggers.acting = (covey_trigger){.sort = COVEY_TRIGGER_OUTSIDE};
}
