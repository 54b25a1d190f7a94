#include "runtime/sorting.h"

#include "runtime/context.h"
#include "runtime/delivery.h"
#include "runtime/stats/strays.h"
#include "runtime/tap/hooks.h"

#include <string.h>

static const covey_id EVERY_BIT = UINT64_MAX, PAGE_BITS = ~(covey_id)(COVEY_PAGE_SIZE - 1);

/* ---- One pile ---- */

/* The messages in some envelopes, with `count` brought up to date and the desk's spare room made
 * large enough to sort them. NULL if there is no memory. */
static covey_message *open_envelopes(covey_context *context, covey_message *envelopes,
                                     size_t *count)
{
    covey_desk *desk = &context->desk;
    size_t total = covey_envelopes_count(envelopes, *count);
    bool has_bundle = total != *count;
    for (size_t i = 0; i < *count && !has_bundle; i++)
        has_bundle = covey_bundle_in(&envelopes[i]);
    if (!has_bundle)
        return envelopes;
    if (!covey_messages_reserve(context, &desk->opened, total) ||
        !covey_messages_reserve(context, &desk->spare, total))
        return NULL;
    covey_envelopes_open(envelopes, *count, desk->opened.items);
    *count = total;
    return desk->opened.items;
}

/* Each sender's mail is already in the order of sending, so a stable sort by sender is all that is
 * needed. Mail from the calendar was sent at many times, and was filed in the right order. */
static void order_by_sender(covey_context *context, covey_message *messages, size_t count,
                            covey_id mask)
{
    if (count > 1 && !context->runtime->mail_is_ordered)
        covey_sort_by_sender(messages, count, mask, context->desk.spare.items);
}

static void deliver_singly_to_page(covey_context *context, covey_page *page,
                                   covey_message *envelopes, size_t count)
{
    covey_message *messages = open_envelopes(context, envelopes, &count);
    if (!messages)
        return;
    covey_sort_by_lane(messages, count, context->desk.spare.items);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && messages[end].to == messages[start].to)
            end++;
        order_by_sender(context, &messages[start], end - start, EVERY_BIT);
    }
    covey_deliver_to_page(context, page, messages, count);
}

static void deliver_page_pile(covey_context *context, covey_page *page, covey_message *envelopes,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const covey_bundle *bundle = covey_bundle_in(&envelopes[i]);
        if (!bundle || bundle->from_many) {
            deliver_singly_to_page(context, page, envelopes, count);
            return;
        }
    }
    /* Each bundle has one sender and at most one message for each actor, so taking them whole in
     * order of sender gives every actor its canonical order. */
    order_by_sender(context, envelopes, count, EVERY_BIT);
    for (size_t i = 0; i < count; i++)
        if (!covey_deliver_bundle_to_page(context, page, &envelopes[i]))
            deliver_singly_to_page(context, page, &envelopes[i], 1);
}

/* Takes the senders a page at a time: a bundle that is alone there needs no opening. */
static void deliver_service_pile(covey_context *context, covey_message *envelopes, size_t count)
{
    order_by_sender(context, envelopes, count, PAGE_BITS);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && !((envelopes[end].from ^ envelopes[start].from) & PAGE_BITS))
            end++;
        size_t some = end - start;
        if (some == 1 && covey_deliver_bundle_to_service(context, &envelopes[start]))
            continue;
        covey_message *messages = open_envelopes(context, &envelopes[start], &some);
        if (!messages)
            return;
        order_by_sender(context, messages, some, EVERY_BIT);
        covey_deliver_to_service(context, messages, some);
    }
}

static void deliver_host_pile(covey_context *context, covey_message *envelopes, size_t count)
{
    covey_message *messages = open_envelopes(context, envelopes, &count);
    if (!messages)
        return;
    order_by_sender(context, messages, count, EVERY_BIT);
    covey_deliver_to_host(context, messages, count);
}

static void deliver_pile(covey_context *context, covey_pile *pile, bool meets_network)
{
    covey_desk *desk = &context->desk;
    size_t count = pile->count;
    const covey_message **sorted = &desk->sorted[pile->end - count];
    pile->count = 0;
    if (!covey_messages_reserve(context, &desk->envelopes, count) ||
        !covey_messages_reserve(context, &desk->spare, count))
        return;
    covey_message *envelopes = desk->envelopes.items;
    for (size_t i = 0; i < count; i++)
        envelopes[i] = *sorted[i];
    context->client = COVEY_NOBODY;
    context->kind = &context->runtime->kinds[covey_id_kind(envelopes->to)];
    if (meets_network && envelopes->to != COVEY_HOST &&
        (!(envelopes = covey_mesh_pass(context, envelopes, &count)) || !count))
        return;
    uint64_t began = covey_profile_begin(context);
    if (envelopes->to & COVEY_ID_SERVICE)
        deliver_service_pile(context, envelopes, count);
    else if (envelopes->to == COVEY_HOST)
        deliver_host_pile(context, envelopes, count);
    else
        deliver_page_pile(context, (covey_page *)pile, envelopes, count);
    covey_profile_end(context, began);
}

/* ---- Making the piles ---- */

/* NULL if nobody is there. A page begins with its pile. */
static inline covey_pile *pile_for(covey_context *context, covey_id to)
{
    covey_share *share = &context->shares[covey_id_kind(to)];
    if (to & COVEY_ID_SERVICE)
        return covey_service_named_by(context->runtime, to) ? &share->pile : NULL;
    covey_page *page = share->member ? NULL : covey_table_page(&share->table, to);
    if (page && page->first == covey_id_page_start(to))
        return &page->pile;
    return to == COVEY_HOST ? &share->pile : NULL;
}

static inline void place(covey_context *context, const covey_message *envelope, covey_pile *pile)
{
    covey_desk *desk = &context->desk;
    if (!covey_context_reserve(context, &desk->placed, &desk->placed_capacity,
                               desk->placed_count + 1, sizeof *desk->placed) ||
        !covey_context_reserve(context, &desk->piles, &desk->pile_capacity, desk->pile_count + 1,
                               sizeof(covey_pile *)))
        return;
    desk->piles[desk->pile_count] = pile;
    desk->pile_count += pile->count++ == 0;
    desk->placed[desk->placed_count++] = (covey_placed){envelope, pile};
}

/* Makes a group's message into a bundle for those of its members that are on one page. */
static void place_for_members(covey_context *context, const covey_message *envelope,
                              covey_page *page, const covey_lanes *members)
{
    struct {
        covey_message envelope;
        covey_bundle bundle;
    } *made = covey_context_take(context, sizeof *made);
    if (!made)
        return;
    uint32_t count = covey_lanes_find(members, 0, false);
    const uint16_t *offsets = covey_counting_offsets;
    if (covey_lanes_find(members, count, true) < COVEY_PAGE_SIZE) {
        uint16_t *listed = covey_context_take(context, COVEY_PAGE_SIZE * sizeof *listed);
        if (!listed)
            return;
        count = covey_lanes_list(members, listed);
        offsets = listed;
    }
    made->bundle = (covey_bundle){envelope->type, envelope->data, offsets, count, .same = true};
    made->envelope =
        (covey_message){envelope->from, page->first, &covey_bundle_type, &made->bundle};
    place(context, &made->envelope, &page->pile);
}

static void place_for_group(covey_context *context, const covey_message *envelope)
{
    const covey_runtime *runtime = context->runtime;
    const covey_group *group = covey_group_named_by(runtime, envelope->to);
    if (group) {
        for (size_t i = 0; i < group->page_count; i++) {
            const covey_group_page *some = &group->pages[i];
            if (covey_shard_of(runtime, some->first) == context->shard)
                place_for_members(context, envelope, (covey_page *)pile_for(context, some->first),
                                  &some->members);
        }
    } else if (covey_behaviour_named_by(runtime, envelope->to)) {
        const covey_table *table = &context->shares[covey_id_kind(envelope->to)].table;
        for (size_t i = 0; i < table->page_count; i++)
            place_for_members(context, envelope, table->pages[i], &table->pages[i]->alive);
    } else if (context->shard == 0) {
        COVEY_TAP(runtime, covey_tap_arrivals(context, envelope, 1, COVEY_MAIL_DEAD));
        covey_count_dropped(context, envelope, COVEY_DROP_UNKNOWN);
    }
}

static inline void place_envelope(covey_context *context, const covey_message *envelope)
{
    covey_pile *pile;
    if (envelope->to & COVEY_ID_GROUP)
        place_for_group(context, envelope);
    else if ((pile = pile_for(context, envelope->to)))
        place(context, envelope, pile);
    else
        covey_deliver_to_nobody(
            context, envelope,
            covey_table_of(context->runtime, envelope->to) ? COVEY_DROP_DEAD : COVEY_DROP_UNKNOWN);
}

static void place_channel(covey_context *context, uint32_t channel)
{
    for (uint64_t senders = covey_context_collect(context, channel); senders;) {
        covey_batch batch = context->port->links[channel].incoming[covey_take_lowest(&senders)];
        for (const covey_message *envelope = batch.envelopes;
             envelope < batch.envelopes + batch.count; envelope++)
            place_envelope(context, envelope);
    }
}

/* Brings each pile's envelopes together, keeping their order. */
static bool stack_piles(covey_context *context)
{
    covey_desk *desk = &context->desk;
    if (!covey_context_reserve(context, &desk->sorted, &desk->sorted_capacity, desk->placed_count,
                               sizeof(const covey_message *)))
        return false;
    size_t start = 0;
    for (size_t i = 0; i < desk->pile_count; i++) {
        desk->piles[i]->end = start;
        start += desk->piles[i]->count;
    }
    for (size_t i = 0; i < desk->placed_count; i++)
        desk->sorted[desk->placed[i].pile->end++] = desk->placed[i].envelope;
    return true;
}

static inline void deliver_piles(covey_context *context, bool meets_network)
{
    covey_desk *desk = &context->desk;
    if (stack_piles(context))
        for (size_t i = 0; i < desk->pile_count; i++)
            deliver_pile(context, desk->piles[i], meets_network);
    desk->placed_count = desk->pile_count = 0;
}

void covey_deliver_mail(void *argument, uint32_t shard)
{
    covey_runtime *runtime = argument;
    covey_context *context = &runtime->shards[shard];
    covey_context_begin(context, COVEY_CHANNEL_MAIL);
    if (runtime->mesh.arriving >> shard & 1) {
        covey_mesh_unpack(context, place_envelope);
        deliver_piles(context, false);
    }
    place_channel(context, COVEY_CHANNEL_MAIL + (runtime->side ^ 1));
    place_channel(context, COVEY_CHANNEL_LATE_MAIL + (runtime->side ^ 1));
    deliver_piles(context, runtime->mesh.is_on);
    if (runtime->task_is_shared)
        covey_exchange_ship(&runtime->exchange, shard, COVEY_CHANNEL_MAIL + runtime->side);
}
