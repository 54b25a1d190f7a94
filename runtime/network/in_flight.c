/* The messages that the simulated network has delayed: storing them, releasing them when they are
 * due, and listing them for a snapshot. */
#include "runtime/network/in_flight.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/mix.h"
#include "runtime/context.h"
#include "runtime/observe/dead_letters.h"
#include "runtime/observe/tap.h"

/* ---- Delayed batches ---- */

/* Delayed messages between one id and the actors of one page. It is like a bundle, but has no
 * pointers into a round's memory, so the messages are still delivered as one run however long they
 * wait. The header is followed by the messages, and then by their offsets. */
typedef struct covey_delayed_batch {
    covey_id from, to;
    const covey_layout *type;
    uint64_t serial; /* the number of the round in which it was delayed */
    uint32_t count;
    bool from_many;
    alignas(16) unsigned char messages[];
} covey_delayed_batch;

/* Returns how many bytes after the first message the offsets start. They are aligned to 2 bytes. */
static size_t offsets_start(const covey_layout *type, uint32_t count)
{
    return ((size_t)count * type->size + 1) / 2 * 2;
}

static size_t batch_size(const covey_layout *type, uint32_t count)
{
    return sizeof(covey_delayed_batch) +
           (offsets_start(type, count) + count * sizeof(uint16_t) + 15) / 16 * 16;
}

static const covey_delayed_batch *next_batch(const covey_calendar_slot *slot,
                                             const covey_delayed_batch *batch)
{
    size_t at = 0;
    if (batch)
        at = (size_t)((const unsigned char *)batch - slot->bytes) +
             batch_size(batch->type, batch->count);
    return at < slot->size ? (const covey_delayed_batch *)(slot->bytes + at) : NULL;
}

static covey_mail_view view_of(const covey_delayed_batch *batch)
{
    const void *offsets = batch->messages + offsets_start(batch->type, batch->count);
    return (covey_mail_view){batch->from,  batch->to, batch->type,     batch->from_many,
                             batch->count, offsets,   batch->messages, batch->type->size};
}

void covey_net_visit(const covey_context *shard, covey_waiting_visitor *visitor, void *user)
{
    const covey_calendar *held = &shard->net_shard.held;
    for (size_t i = 0; i < held->slot_count; i++)
        for (const covey_delayed_batch *batch = NULL; (batch = next_batch(&held->slots[i], batch));)
            visitor(user, &(covey_waiting_mail){view_of(batch), held->slots[i].moment, batch});
}

/* ---- Copying, losing and delaying ---- */

static inline void copy_picked(unsigned char *copies, const covey_mail_view *view,
                               const uint16_t *picks, uint32_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(copies + i * size, view->messages + picks[i] * view->stride, size);
}

/* Writes the picked messages to `room`, followed by their offsets. */
static void pack_picked(unsigned char *room, const covey_mail_view *view, const uint16_t *picks,
                        uint32_t count)
{
    size_t size = view->type->size;
    uint16_t *offsets = (uint16_t *)(room + offsets_start(view->type, count));
    for (uint32_t i = 0; i < count; i++)
        offsets[i] = view->offsets[picks[i]];
    if (size && view->stride && covey_offsets_are_dense(picks, count))
        memcpy(room, view->messages + picks[0] * size, count * size);
    else if (size == 32) /* With a constant size, the compiler inlines memcpy. */
        copy_picked(room, view, picks, count, 32);
    else if (size)
        copy_picked(room, view, picks, count, size);
}

/* Makes an envelope that points at a view's messages. They must lie end to end and last for the
 * round. */
static covey_message envelope_of(covey_context *context, const covey_mail_view *view)
{
    if (view->count == 1)
        return covey_mail_view_at(view, 0);
    covey_bundle *bundle = covey_context_allocate(context, sizeof *bundle);
    if (!bundle)
        return (covey_message){0};
    *bundle = (covey_bundle){view->type, view->messages, view->offsets, view->count,
                             .from_many = view->from_many};
    return (covey_message){view->from, view->to, &covey_bundle_type, bundle};
}

covey_message covey_net_copy(covey_context *context, const covey_mail_view *view,
                             const uint16_t *picks, uint32_t count)
{
    size_t gap = offsets_start(view->type, count);
    unsigned char *room = covey_context_allocate(context, gap + count * sizeof(uint16_t));
    if (!room)
        return (covey_message){0};
    pack_picked(room, view, picks, count);
    COVEY_TAP(context->runtime,
              covey_tap_move(context, view, picks, count,
                             (covey_mail_move){.action = COVEY_MOVE_COPY, .copy = room}));
    covey_mail_view copies = *view;
    copies.count = count;
    copies.messages = room;
    copies.offsets = (const uint16_t *)(room + gap);
    return envelope_of(context, &copies);
}

void covey_net_lose(covey_context *context, const covey_mail_view *view, const uint16_t *picks,
                    uint32_t count)
{
    covey_message lost = covey_net_copy(context, view, picks, count);
    if (!lost.type)
        return;
    covey_count_dropped(context, &lost, COVEY_DROP_LOST);
    COVEY_TAP(context->runtime, covey_tap_arrivals(context, &lost, 1, COVEY_MAIL_LOST));
}

bool covey_net_delay(covey_context *context, const covey_mail_view *view, const uint16_t *picks,
                     uint32_t count, covey_moment due, uint64_t serial)
{
    covey_delayed_batch *batch =
        covey_calendar_extend(&context->net_shard.held, &context->runtime->options.allocator, due,
                              batch_size(view->type, count));
    if (!batch)
        return false;
    *batch =
        (covey_delayed_batch){view->from, view->to, view->type, serial, count, view->from_many};
    pack_picked(batch->messages, view, picks, count);
    COVEY_TAP(context->runtime,
              covey_tap_move(context, view, picks, count,
                             (covey_mail_move){.action = COVEY_MOVE_HOLD,
                                               .ticket = covey_key_part(due, serial)}));
    return true;
}

/* ---- Releasing ---- */

static covey_moment soonest_moment(const covey_calendar *calendar, covey_moment end)
{
    covey_moment own =
        calendar->slot_count ? calendar->slots[calendar->slot_count - 1].moment : end;
    return own < end ? own : end;
}

/* A rough rate of delivery, for messages of a usual size. */
#define BYTES_PER_NANOSECOND 4

bool covey_net_take_slot(covey_runtime *runtime, covey_moment end, covey_calendar_slot *slot)
{
    covey_moment moment = soonest_moment(&runtime->calendar, end);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        moment = soonest_moment(&runtime->shards[shard].net_shard.held, moment);
    if (moment == end)
        return false;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_net_shard *net_shard = &runtime->shards[shard].net_shard;
        if (covey_calendar_take(&net_shard->held, moment + 1, &net_shard->arriving)) {
            runtime->net.arriving |= (uint64_t)1 << shard;
            runtime->shards[0].mail_cost += net_shard->arriving.size / BYTES_PER_NANOSECOND;
        }
    }
    runtime->net.round = 0;
    runtime->net.serial = runtime->shards[0].counters[COVEY_ROUNDS];
    if (!covey_calendar_take(&runtime->calendar, moment + 1, slot))
        *slot = (covey_calendar_slot){.moment = moment};
    return true;
}

/* Loses the messages whose senders have stopped, and returns an envelope of the rest.
 *
 * Mail to a service is held on its sender's shard, where no callback has run yet in this round. So
 * it is safe to read who is alive, and the result does not depend on the number of threads. */
static covey_message drop_dead_senders(covey_context *context, const covey_mail_view *view)
{
    const covey_page_table *table = covey_page_table_of(context->runtime, view->from);
    const covey_page *page = table ? covey_page_table_page(table, view->from) : NULL;
    uint16_t living[COVEY_PAGE_SIZE], dead[COVEY_PAGE_SIZE];
    uint32_t living_count = 0, dead_count = 0;
    for (uint16_t i = 0; table && i < view->count; i++) {
        if (page && covey_lanes_has(&page->alive, covey_id_lane(covey_mail_view_from(view, i))))
            living[living_count++] = i;
        else
            dead[dead_count++] = i;
    }
    if (!dead_count)
        return envelope_of(context, view);
    covey_net_lose(context, view, dead, dead_count);
    return living_count ? covey_net_copy(context, view, living, living_count) : (covey_message){0};
}

void covey_net_release_due(covey_context *context,
                           void (*place)(covey_context *context, const covey_message *envelope))
{
    const covey_calendar_slot *slot = &context->net_shard.arriving;
    for (const covey_delayed_batch *batch = NULL; (batch = next_batch(slot, batch));) {
        covey_message *envelope = covey_context_allocate(context, sizeof *envelope);
        if (!envelope)
            return;
        covey_mail_view view = view_of(batch);
        COVEY_TAP(context->runtime,
                  covey_tap_move(
                      context, &view, covey_counting_offsets, view.count,
                      (covey_mail_move){.action = COVEY_MOVE_RELEASE,
                                        .ticket = covey_key_part(slot->moment, batch->serial)}));
        const covey_network *network =
            batch->to & COVEY_ID_SERVICE
                ? covey_net_find(&context->runtime->net, batch->from, batch->to, batch->type)
                : NULL;
        *envelope = network && (network->flags & COVEY_NETWORK_LIVING_SENDERS)
                        ? drop_dead_senders(context, &view)
                        : envelope_of(context, &view);
        if (envelope->type)
            place(context, envelope);
    }
}

void covey_net_end_round(covey_runtime *runtime)
{
    runtime->net.round++;
    runtime->net.serial++;
    while (runtime->net.arriving) {
        covey_net_shard *net_shard =
            &runtime->shards[covey_pop_lowest_bit(&runtime->net.arriving)].net_shard;
        covey_calendar_recycle(&net_shard->held, &runtime->options.allocator, net_shard->arriving);
        net_shard->arriving = (covey_calendar_slot){0};
    }
}

/* ---- One message at a time, for snapshots ---- */

static void count_batch(void *total, const covey_waiting_mail *waiting)
{
    *(uint64_t *)total += waiting->mail.count;
}

uint64_t covey_runtime_in_transit(const covey_runtime *runtime)
{
    uint64_t total = 0;
    covey_waiting_visit(runtime, COVEY_STORE_NETWORK, count_batch, &total);
    return total;
}

static void list_batch(void *user, const covey_waiting_mail *waiting)
{
    covey_held_message **next = user;
    const covey_delayed_batch *batch = waiting->item;
    for (uint32_t i = 0; i < batch->count; i++)
        *(*next)++ = (covey_held_message){waiting->due, batch->serial,
                                          covey_mail_view_at(&waiting->mail, i)};
}

/* Messages that are equal in every other key lie in one slot, where their addresses give the order
 * in which they were sent. */
static int compare_held(const void *first, const void *second)
{
    const covey_held_message *a = first, *b = second;
    const uint64_t pairs[][2] = {{a->due, b->due},
                                 {a->serial, b->serial},
                                 {a->message.to, b->message.to},
                                 {a->message.from, b->message.from},
                                 {(uintptr_t)a->message.data, (uintptr_t)b->message.data}};
    for (size_t i = 0; i < COVEY_COUNT(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

bool covey_net_list_held(const covey_runtime *runtime, covey_held_message **list, size_t *count)
{
    *count = (size_t)covey_runtime_in_transit(runtime);
    *list = *count ? covey_allocate(&runtime->options.allocator, *count, sizeof **list) : NULL;
    if (!*list) {
        bool is_empty = *count == 0;
        *count = 0;
        return is_empty;
    }
    covey_held_message *next = *list;
    covey_waiting_visit(runtime, COVEY_STORE_NETWORK, list_batch, &next);
    qsort(*list, *count, sizeof **list, compare_held);
    return true;
}

bool covey_net_hold(covey_runtime *runtime, const covey_held_message *held)
{
    const covey_message *message = &held->message;
    covey_id owner = message->to & COVEY_ID_SERVICE ? message->from : message->to;
    covey_mail_view view = covey_mail_view_of_message(message);
    runtime->net.is_on = true;
    return covey_net_delay(&runtime->shards[covey_shard_of(runtime, owner)], &view,
                           covey_zero_offsets, 1, held->due, held->serial);
}
