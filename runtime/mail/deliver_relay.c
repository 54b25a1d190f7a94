#include "runtime/mail/deliver_relay.h"

#include "runtime/context.h"
#include "runtime/mail/deliver.h"

static bool is_one(uint64_t set)
{
    return set && !(set & (set - 1));
}

static bool needs_attention(const covey_context *context)
{
    return context->has_orders || context->failure.error.status != COVEY_OK ||
           context->mail_bytes > context->runtime->options.max_mail_bytes;
}

/* Runs the next round, if all that `sender` has for it is one message for an actor. Returns the
 * shard that took it, or NULL. */
static inline covey_context *pass_on(covey_runtime *runtime, covey_context *sender)
{
    uint32_t side = runtime->side;
    covey_link *link = &sender->port->links[COVEY_CHANNEL_MAIL + side];
    covey_context *receiver = sender;
    if (__builtin_expect(link->filled != runtime->active, 0)) {
        if (!is_one(link->filled))
            return NULL;
        receiver = &runtime->shards[__builtin_ctzll(link->filled)];
    }
    covey_outgoing *batch = &link->outgoing[receiver->shard];
    covey_message *message = batch->frame + 1;
    covey_page *page = covey_context_page(receiver, message->to);
    if (batch->next != message + 1 || covey_bundle_in(message) || !page)
        return NULL;

    runtime->active = (uint64_t)1 << receiver->shard;
    runtime->side = side ^ 1;
    link->filled = 0;
    batch->next = message;
    sender->mail_cost = sender->mail_bytes = 0;
    covey_context_begin(receiver, COVEY_CHANNEL_MAIL);
    receiver->kind = &runtime->kinds[covey_id_kind(message->to)];
    covey_deliver_to_page(receiver, page, message, 1);
    covey_arena_reset(&sender->mail_arenas[side], &runtime->depot);
    return receiver;
}

uint64_t covey_relay(covey_runtime *runtime, uint64_t most)
{
    if (!is_one(runtime->active) || runtime->round_is_shared || runtime->wiretap ||
        runtime->mesh.is_on || runtime->profiling)
        return 0;
    covey_context *context = &runtime->shards[__builtin_ctzll(runtime->active)];
    if (context->port->links[COVEY_CHANNEL_LATE_MAIL + runtime->side].filled || context->convened ||
        context->has_orders)
        return 0;
    uint64_t rounds = 0;
    while (rounds < most && (context = pass_on(runtime, context))) {
        rounds++;
        if (needs_attention(context))
            break;
    }
    runtime->shards[0].counters[COVEY_ROUNDS] += rounds;
    return rounds;
}
