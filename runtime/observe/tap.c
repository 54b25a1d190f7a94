/* Adds and removes taps, and implements the hooks for the stages of a round. The hooks that serve
 * only to find triggers are in triggers.c. */
#include "runtime/observe/tap_state.h"

#include "runtime/context.h"
#include "runtime/observe/scene_record.h"

bool covey_tap_state_check(covey_tap_state *tap_state, bool has_memory)
{
    covey_runtime *runtime = tap_state->runtime;
    if (!has_memory) {
        runtime->active |= 1;
        runtime->shards[0].self = runtime->shards[0].client = COVEY_NOBODY;
        covey_fail_for_memory(&runtime->shards[0]);
    }
    return has_memory;
}

bool covey_tap_state_reserve(covey_tap_state *tap_state, void *array, size_t *capacity,
                             size_t count, size_t size)
{
    const covey_allocator *allocator = &tap_state->runtime->options.allocator;
    return count <= *capacity ||
           covey_tap_state_check(tap_state, covey_reserve(allocator, array, capacity, count, size));
}

/* ---- Adding and removing taps ---- */

static void update_triggers_wanted(covey_tap_state *tap_state)
{
    bool wanted = false;
    for (const covey_tap *tap = tap_state->taps; tap; tap = tap->next)
        wanted |= tap->options.finds_triggers;
    if (!wanted)
        covey_triggers_clear(tap_state);
    else if (!tap_state->triggers.are_wanted)
        tap_state->triggers.current.sort = COVEY_TRIGGER_OUTSIDE;
    tap_state->triggers.are_wanted = wanted;
}

covey_status covey_tap_state_attach(covey_runtime *runtime, covey_tap_options options,
                                    covey_tap **tap)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    *tap = covey_allocate_zeroed(allocator, 1, sizeof **tap);
    if (*tap && !runtime->tap_state)
        runtime->tap_state = covey_allocate_zeroed(
            allocator, 1,
            sizeof(covey_tap_state) + runtime->options.threads * sizeof(covey_tap_log));
    if (!*tap || !runtime->tap_state) {
        covey_release(allocator, *tap);
        *tap = NULL;
        return covey_runtime_out_of_memory(runtime);
    }
    covey_tap **end = &runtime->tap_state->taps;
    while (*end)
        end = &(*end)->next;
    *end = *tap;
    (*tap)->options = options;
    runtime->tap_state->runtime = runtime;
    update_triggers_wanted(runtime->tap_state);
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
    return covey_tap_state_attach(runtime, copy, tap);
}

void covey_runtime_remove_tap(covey_runtime *runtime, covey_tap *tap)
{
    covey_tap_state *tap_state = runtime->tap_state;
    if (!tap_state)
        return;
    covey_tap **link = &tap_state->taps;
    while (*link && *link != tap)
        link = &(*link)->next;
    if (!*link)
        return;
    *link = tap->next;
    if (!tap->options.see) {
        covey_scene_recorder_destroy(tap_state->recorder);
        tap_state->recorder = NULL;
    }
    covey_release(&runtime->options.allocator, tap);
    if (tap_state->taps)
        update_triggers_wanted(tap_state);
    else
        covey_tap_state_destroy(runtime);
}

void covey_tap_state_destroy(covey_runtime *runtime)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    covey_tap_state *tap_state = runtime->tap_state;
    for (covey_tap *tap = tap_state->taps, *next; tap; tap = next) {
        next = tap->next;
        covey_release(allocator, tap);
    }
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_release(allocator, tap_state->logs[shard].arrivals);
        covey_release(allocator, tap_state->logs[shard].departures);
        covey_release(allocator, tap_state->logs[shard].moves);
        covey_release(allocator, tap_state->logs[shard].indexes);
    }
    covey_triggers_clear(tap_state);
    covey_scene_recorder_destroy(tap_state->recorder);
    const covey_tap_scratch *scratch = &tap_state->scratch;
    void *blocks[] = {scratch->envelopes.items, scratch->singles.items,  scratch->spare.items,
                      scratch->opened,          tap_state->run.messages, tap_state};
    for (size_t i = 0; i < COVEY_COUNT(blocks); i++)
        covey_release(allocator, blocks[i]);
    runtime->tap_state = NULL;
}

void covey_tap_reset(covey_runtime *runtime)
{
    covey_tap_state *tap_state = runtime->tap_state;
    covey_triggers_clear(tap_state);
    if (tap_state->recorder)
        covey_scene_recorder_reset(tap_state->recorder);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        tap_state->logs[shard].arrival_count = tap_state->logs[shard].departure_count = 0;
}

/* ---- A round ---- */

void covey_tap_begin_round(covey_runtime *runtime)
{
    covey_tap_state *tap_state = runtime->tap_state;
    tap_state->next =
        (covey_postmark){.tick = runtime->tick,
                         .phase = (uint32_t)(runtime->now % COVEY_PHASES),
                         .round = runtime->mail_is_ordered ? 1 : tap_state->next.round + 1};
    tap_state->is_handling = true;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        tap_state->logs[shard].message_count = tap_state->logs[shard].move_count = 0;
    if (tap_state->triggers.are_wanted)
        covey_triggers_begin_round(tap_state);
    if (tap_state->recorder)
        covey_scene_recorder_begin_round(tap_state->recorder);
}

void covey_tap_arrivals(covey_context *context, const covey_message *envelopes, size_t count,
                        covey_outcome outcome)
{
    covey_tap_log *log = &context->runtime->tap_state->logs[context->shard];
    if (!covey_context_reserve(context, &log->arrivals, &log->arrival_capacity,
                               log->arrival_count + count, sizeof *log->arrivals)) {
        log->call_ordinal = COVEY_NO_ORDINAL;
        return;
    }
    log->call_ordinal = log->message_count;
    log->has_client = false;
    for (const covey_message *envelope = envelopes; envelope < envelopes + count; envelope++) {
        const covey_bundle *bundle = covey_bundle_in(envelope);
        log->arrivals[log->arrival_count++] =
            (covey_logged_delivery){*envelope, outcome, context->shard, log->message_count};
        log->message_count += bundle ? bundle->count : 1;
    }
}

void covey_tap_send(covey_context *context, const covey_message *envelope, bool is_deferred)
{
    covey_tap_state *tap_state = context->runtime->tap_state;
    if (tap_state->triggers.are_wanted)
        covey_triggers_note_send(context, envelope);
    if (tap_state->recorder && tap_state->is_handling)
        covey_scene_recorder_note(tap_state->recorder, context, envelope, is_deferred);
}

void covey_tap_report(covey_runtime *runtime)
{
    covey_tap_state *tap_state = runtime->tap_state;
    tap_state->is_handling = false;
    if (tap_state->recorder)
        covey_scene_recorder_report(tap_state->recorder);
    covey_triggers_follow_moves(tap_state);
    covey_tap_show_logs(tap_state, tap_state->next.round == 1);
    if (tap_state->triggers.are_wanted)
        covey_triggers_assign(tap_state);
}

void covey_tap_end_round(covey_runtime *runtime)
{
    runtime->tap_state->triggers.current = (covey_trigger){.sort = COVEY_TRIGGER_OUTSIDE};
}
