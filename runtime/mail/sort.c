#include "runtime/mail/sort.h"

#include "runtime/context.h"
#include "runtime/mail/deliver.h"
#include "runtime/base/base_memory.h"
#include "runtime/mail/sort_pile.h"
#include "runtime/observe/dead_letters.h"
#include "runtime/observe/tap_hooks.h"

/* With fewer envelopes than this to a pile, ordering the piles costs more than it saves. */
#define TALL_PILE 8

/* So many envelopes in a row for one page are worth placing as one. */
#define SHORTEST_TRAIN 8
/* How many bytes ahead in a batch the cache is asked for. */
#define AHEAD 4096

/* NULL if nobody is there. A page begins with its pile. */
static inline covey_pile *pile_for(covey_context *context, covey_id to)
{
    if (to == COVEY_HOST ||
        ((to & COVEY_ID_SERVICE) && covey_service_named_by(context->runtime, to)))
        return &context->shares[covey_id_kind(to)].pile;
    return (covey_pile *)covey_context_page(context, to);
}

static inline bool reserve_places(covey_context *context, size_t count)
{
    covey_desk *desk = &context->desk;
    return covey_desk_reserve(context, &desk->placed, &desk->placed_capacity,
                              desk->placed_count + count, sizeof *desk->placed);
}

/* For a pile that has been begun. */
static inline covey_placed count_in(covey_pile *pile, const covey_message *envelope)
{
    if (envelope->from < pile->last_sender)
        pile->senders_fall = true;
    pile->last_sender = envelope->from;
    pile->count++;
    return (covey_placed){envelope, pile};
}

static void place(covey_context *context, const covey_message *envelope, covey_pile *pile)
{
    covey_desk *desk = &context->desk;
    if (!reserve_places(context, 1))
        return;
    if (!pile->count) {
        if (!covey_context_reserve(context, &desk->piles, &desk->pile_capacity,
                                   desk->pile_count + 1, sizeof(covey_pile *)))
            return;
        desk->piles[desk->pile_count++] = pile;
        *pile = (covey_pile){0};
    }
    pile->has_wrapper |= covey_bundle_in(envelope) || envelope->type == &covey_train_type;
    desk->placed[desk->placed_count++] = count_in(pile, envelope);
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

static void place_envelope(covey_context *context, const covey_message *envelope)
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

/* Whether an envelope may begin a train. */
static inline bool has_followers(const covey_message *envelope, const covey_message *end)
{
    return end - envelope >= SHORTEST_TRAIN &&
           covey_id_page_start(envelope[SHORTEST_TRAIN - 1].to) ==
               covey_id_page_start(envelope->to);
}

/* How many envelopes from the first on could be a train. */
static size_t train_length(const covey_message *first, const covey_message *end,
                           covey_id last_sender)
{
    if (!has_followers(first, end) || covey_bundle_in(first))
        return 0;
    bool is_paged = first->to != COVEY_HOST && !(first->to & COVEY_ID_SERVICE);
    covey_id last_receiver = is_paged ? first->to | (COVEY_PAGE_SIZE - 1) : first->to;
    const covey_message *next = first + 1;
    for (; next < end && next->from >= next[-1].from && next->from <= last_sender &&
           next->to >= next[-1].to && next->to <= last_receiver && !covey_bundle_in(next);
         next++)
        covey_prefetch(next, AHEAD);
    return (size_t)(next - first);
}

/* Places the first envelope, in a train with the next ones if it can. Returns the one after that.
 */
static const covey_message *place_next(covey_context *context, const covey_message *first,
                                       const covey_message *end, covey_id last_sender)
{
    covey_pile *pile = pile_for(context, first->to);
    size_t length = pile ? train_length(first, end, last_sender) : 0;
    if (!pile) {
        place_envelope(context, first);
    } else if (length < SHORTEST_TRAIN) {
        place(context, first, pile);
    } else {
        covey_train *train = covey_context_take(context, sizeof *train);
        if (train) {
            *train =
                (covey_train){{first->from, first->to, &covey_train_type, NULL}, {first, length}};
            place(context, &train->envelope, pile);
            pile->last_sender = first[length - 1].from;
        }
        return first + length;
    }
    return first + 1;
}

/* Places the commonest envelopes, single messages for piles that have been begun, up to the first
 * that is not one, or that may begin a train. Returns that. Something must have been placed before.
 */
static inline const covey_message *place_singles(covey_context *context, const covey_message *next,
                                                 const covey_message *end, covey_id last_sender)
{
    covey_desk *desk = &context->desk;
    covey_placed *placed = &desk->placed[desk->placed_count];
    size_t room = desk->placed_capacity - desk->placed_count;
    const covey_message *stop = (size_t)(end - next) < room ? end : next + room;
    const covey_message *first = next;
    for (; next < stop && next->from <= last_sender; next++) {
        covey_page *page = covey_context_page(context, next->to);
        if (!page || !page->pile.count || covey_bundle_in(next) ||
            (&page->pile == placed[-1].pile && next - first >= SHORTEST_TRAIN &&
             has_followers(next, end)))
            break;
        covey_prefetch(next, AHEAD);
        __builtin_prefetch(next->data); /* in the order of writing, while that is cheap */
        *placed++ = count_in(&page->pile, next);
    }
    desk->placed_count = (size_t)(placed - desk->placed);
    return next;
}

/* Places the start of a batch, up to the first envelope whose sender is above `last_sender`. */
static void place_some(covey_context *context, covey_batch *batch, covey_id last_sender)
{
    const covey_message *next = batch->envelopes, *end = next + batch->count;
    while (next < end && next->from <= last_sender) {
        const covey_message *first = next;
        next = place_next(context, first, end, last_sender);
        if (next == first + 1 && context->desk.placed_count)
            next = place_singles(context, next, end, last_sender);
    }
    *batch = (covey_batch){next, (size_t)(end - next)};
}

/* Takes a page of senders at a time from whichever batch has the lowest. If the senders ascend in
 * each batch, they then do so in each pile. */
static void merge_batches(covey_context *context, covey_batch *batches, uint64_t senders)
{
    while (senders) {
        uint64_t left = senders;
        uint32_t lowest = covey_take_lowest(&left);
        covey_id least = batches[lowest].envelopes->from;
        while (left) {
            uint32_t sender = covey_take_lowest(&left);
            covey_id from = batches[sender].envelopes->from;
            lowest = from < least ? sender : lowest;
            least = from < least ? from : least;
        }
        place_some(context, &batches[lowest], least | (COVEY_PAGE_SIZE - 1));
        senders &= ~((uint64_t)!batches[lowest].count << lowest);
    }
}

static void place_channel(covey_context *context, uint32_t channel)
{
    uint64_t senders = covey_context_collect(context, channel);
    covey_batch *batches = context->port->links[channel].incoming;
    if (senders & (senders - 1))
        merge_batches(context, batches, senders);
    else if (senders)
        place_some(context, &batches[covey_take_lowest(&senders)], UINT64_MAX);
}

/* Brings each pile's envelopes together, keeping their order. */
static bool stack_piles(covey_context *context)
{
    covey_desk *desk = &context->desk;
    if (!covey_desk_reserve(context, &desk->sorted, &desk->sorted_capacity, desk->placed_count,
                            sizeof(const covey_message *)))
        return false;
    size_t start = 0;
    for (size_t i = 0; i < desk->pile_count; i++) {
        desk->piles[i]->end = start;
        start += desk->piles[i]->count;
    }
    for (size_t i = 0; i < desk->placed_count; i++) {
        const covey_message **place = &desk->sorted[desk->placed[i].pile->end++];
        covey_prefetch(place, 64);
        *place = desk->placed[i].envelope;
    }
    return true;
}

/* Piles can be delivered in any order. In this one the senders of the next round's mail ascend. */
static void order_piles(covey_context *context)
{
    covey_desk *desk = &context->desk;
    size_t count = desk->pile_count;
    if (!covey_messages_reserve(context, &desk->envelopes, count) ||
        !covey_messages_reserve(context, &desk->spare, count))
        return;
    covey_message *proxies = desk->envelopes.items;
    for (size_t i = 0; i < count; i++)
        proxies[i] = (covey_message){.from = desk->sorted[desk->piles[i]->end - 1]->to,
                                     .data = desk->piles[i]};
    covey_sort_by_sender(proxies, count, UINT64_MAX, desk->spare.items);
    for (size_t i = 0; i < count; i++)
        desk->piles[i] = (covey_pile *)proxies[i].data;
}

static void deliver_piles(covey_context *context, bool meets_network)
{
    covey_desk *desk = &context->desk;
    if (stack_piles(context)) {
        if (desk->pile_count > 1 && desk->placed_count >= TALL_PILE * desk->pile_count)
            order_piles(context);
        for (size_t i = 0; i < desk->pile_count; i++) {
            covey_pile *pile = desk->piles[i];
            size_t count = pile->count;
            pile->count = 0;
            covey_deliver_pile(context, pile, &desk->sorted[pile->end - count], count,
                               meets_network);
        }
    }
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
