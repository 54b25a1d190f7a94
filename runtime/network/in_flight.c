#include "runtime/network/in_flight.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/mix.h"
#include "runtime/context.h"
#include "runtime/observe/dead_letters.h"
#include "runtime/observe/tap.h"
#include "runtime/registry.h"
#include "runtime/snapshot/hash.h"

/* ---- Parcels ---- */

static size_t offsets_place(const covey_layout *type, uint32_t count)
{
    return ((size_t)count * type->size + 1) / 2 * 2;
}

static size_t parcel_size(const covey_layout *type, uint32_t count)
{
    return sizeof(covey_delayed_batch) +
           (offsets_place(type, count) + count * sizeof(uint16_t) + 15) / 16 * 16;
}

static const covey_delayed_batch *next_parcel(const covey_calendar_slot *slot,
                                              const covey_delayed_batch *batch)
{
    size_t at = 0;
    if (batch)
        at = (size_t)((const unsigned char *)batch - slot->bytes) +
             parcel_size(batch->type, batch->count);
    return at < slot->size ? (const covey_delayed_batch *)(slot->bytes + at) : NULL;
}

void covey_net_shard_walk(const covey_net_shard *net_shard, covey_delayed_visitor *visit,
                          void *visitor)
{
    for (size_t i = 0; i < net_shard->held.slot_count; i++) {
        const covey_calendar_slot *slot = &net_shard->held.slots[i];
        for (const covey_delayed_batch *batch = NULL; (batch = next_parcel(slot, batch));)
            visit(visitor, slot->moment, batch);
    }
}

void covey_net_walk(const covey_runtime *runtime, covey_delayed_visitor *visit, void *visitor)
{
    for (uint32_t shard = 0; runtime->net.is_on && shard < runtime->options.threads; shard++)
        covey_net_shard_walk(&runtime->shards[shard].net_shard, visit, visitor);
}

/* ---- Mailings ---- */

covey_mail_view covey_mail_view_of_envelope(const covey_message *envelope)
{
    const covey_bundle *bundle = covey_bundle_in(envelope);
    if (!bundle)
        return (covey_mail_view){envelope->from,
                                 envelope->to,
                                 envelope->type,
                                 false,
                                 1,
                                 covey_zero_offsets,
                                 envelope->data,
                                 0};
    return (covey_mail_view){
        envelope->from, envelope->to,    bundle->type,     bundle->from_many,
        bundle->count,  bundle->offsets, bundle->messages, bundle->same ? 0 : bundle->type->size};
}

covey_mail_view covey_mail_view_of_batch(const covey_delayed_batch *batch)
{
    const void *offsets = batch->messages + offsets_place(batch->type, batch->count);
    return (covey_mail_view){batch->from,  batch->to, batch->type,     batch->from_many,
                             batch->count, offsets,   batch->messages, batch->type->size};
}

static inline void copy_picked(unsigned char *copies, const covey_mail_view *view,
                               const uint16_t *picks, uint32_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(copies + i * size, view->messages + picks[i] * view->stride, size);
}

/* Writes the messages and then the offsets. */
static void pick(unsigned char *room, const covey_mail_view *view, const uint16_t *picks,
                 uint32_t count)
{
    size_t size = view->type->size;
    uint16_t *offsets = (uint16_t *)(room + offsets_place(view->type, count));
    for (uint32_t i = 0; i < count; i++)
        offsets[i] = view->offsets[picks[i]];
    if (size && view->stride && covey_offsets_are_dense(picks, count))
        memcpy(room, view->messages + picks[0] * size, count * size);
    else if (size == 32) /* a copy of a known size needs no call */
        copy_picked(room, view, picks, count, 32);
    else if (size)
        copy_picked(room, view, picks, count, size);
}

/* For a copy, `detour.copy` is the first of them. */
static void tell_tap(covey_context *context, const covey_mail_view *view, const uint16_t *picks,
                     uint32_t count, covey_detour detour)
{
    for (uint32_t i = 0; i < count; i++) {
        detour.message = covey_mail_view_at(view, picks[i]);
        covey_tap_detour(context, detour);
        if (detour.copy)
            detour.copy = (const unsigned char *)detour.copy + view->type->size;
    }
}

/* Of messages that lie side by side, and last for the round. */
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

covey_message covey_mail_view_wrap(covey_context *context, const covey_mail_view *view,
                                   const uint16_t *picks, uint32_t count)
{
    size_t gap = offsets_place(view->type, count);
    unsigned char *room = covey_context_allocate(context, gap + count * sizeof(uint16_t));
    if (!room)
        return (covey_message){0};
    pick(room, view, picks, count);
    COVEY_TAP(context->runtime, tell_tap(context, view, picks, count,
                                         (covey_detour){.sort = COVEY_DETOUR_COPY, .copy = room}));
    covey_mail_view some = *view;
    some.count = count;
    some.messages = room;
    some.offsets = (const uint16_t *)(room + gap);
    return envelope_of(context, &some);
}

void covey_mail_view_lose(covey_context *context, const covey_mail_view *view,
                          const uint16_t *picks, uint32_t count)
{
    covey_message lost = covey_mail_view_wrap(context, view, picks, count);
    if (!lost.type)
        return;
    covey_count_dropped(context, &lost, COVEY_DROP_LOST);
    COVEY_TAP(context->runtime, covey_tap_arrivals(context, &lost, 1, COVEY_MAIL_LOST));
}

bool covey_mail_view_hold(covey_context *context, const covey_mail_view *view,
                          const uint16_t *picks, uint32_t count, covey_moment due, uint64_t serial)
{
    covey_delayed_batch *batch =
        covey_calendar_extend(&context->net_shard.held, &context->runtime->options.allocator, due,
                              parcel_size(view->type, count));
    if (!batch)
        return false;
    *batch =
        (covey_delayed_batch){view->from, view->to, view->type, serial, count, view->from_many};
    pick(batch->messages, view, picks, count);
    COVEY_TAP(context->runtime, tell_tap(context, view, picks, count,
                                         (covey_detour){.sort = COVEY_DETOUR_HOLD,
                                                        .ticket = covey_key_part(due, serial)}));
    return true;
}

/* ---- Arriving ---- */

static covey_moment soonest(const covey_calendar *calendar, covey_moment end)
{
    covey_moment own =
        calendar->slot_count ? calendar->slots[calendar->slot_count - 1].moment : end;
    return own < end ? own : end;
}

/* Roughly, for a message of a usual size. */
#define BYTES_A_NANOSECOND 4

bool covey_net_take_slot(covey_runtime *runtime, covey_moment end, covey_calendar_slot *slot)
{
    covey_moment moment = soonest(&runtime->calendar, end);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        moment = soonest(&runtime->shards[shard].net_shard.held, moment);
    if (moment == end)
        return false;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_net_shard *net_shard = &runtime->shards[shard].net_shard;
        if (covey_calendar_take(&net_shard->held, moment + 1, &net_shard->arriving)) {
            runtime->net.arriving |= (uint64_t)1 << shard;
            runtime->shards[0].mail_cost += net_shard->arriving.size / BYTES_A_NANOSECOND;
        }
    }
    runtime->net.round = 0;
    if (!covey_calendar_take(&runtime->calendar, moment + 1, slot))
        *slot = (covey_calendar_slot){.moment = moment};
    return true;
}

/* A service's mail is on its sender's shard, where no callback has yet run in this round. So who is
 * alive can be read, and does not depend on the threads. */
static covey_message from_the_living(covey_context *context, const covey_mail_view *view)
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
    covey_mail_view_lose(context, view, dead, dead_count);
    return living_count ? covey_mail_view_wrap(context, view, living, living_count)
                        : (covey_message){0};
}

void covey_net_release_due(covey_context *context,
                           void (*place)(covey_context *context, const covey_message *envelope))
{
    const covey_calendar_slot *slot = &context->net_shard.arriving;
    for (const covey_delayed_batch *batch = NULL; (batch = next_parcel(slot, batch));) {
        covey_message *envelope = covey_context_allocate(context, sizeof *envelope);
        if (!envelope)
            return;
        covey_mail_view view = covey_mail_view_of_batch(batch);
        COVEY_TAP(context->runtime,
                  tell_tap(context, &view, covey_counting_offsets, view.count,
                           (covey_detour){.sort = COVEY_DETOUR_RELEASE,
                                          .ticket = covey_key_part(slot->moment, batch->serial)}));
        const covey_network *network =
            batch->to & COVEY_ID_SERVICE
                ? covey_net_find(&context->runtime->net, batch->from, batch->to, batch->type)
                : NULL;
        *envelope = network && (network->flags & COVEY_NETWORK_LIVING_SENDERS)
                        ? from_the_living(context, &view)
                        : envelope_of(context, &view);
        if (envelope->type)
            place(context, envelope);
    }
}

void covey_net_end_round(covey_runtime *runtime)
{
    runtime->net.round++;
    while (runtime->net.arriving) {
        covey_net_shard *net_shard =
            &runtime->shards[covey_pop_lowest_bit(&runtime->net.arriving)].net_shard;
        covey_calendar_recycle(&net_shard->held, &runtime->options.allocator, net_shard->arriving);
        net_shard->arriving = (covey_calendar_slot){0};
    }
}

/* The network as the hash and snapshots see it: one message at a time, however they are parcelled.
 */

static void count_parcel(void *total, covey_moment due, const covey_delayed_batch *batch)
{
    (void)due;
    *(uint64_t *)total += batch->count;
}

uint64_t covey_runtime_in_transit(const covey_runtime *runtime)
{
    uint64_t total = 0;
    covey_net_walk(runtime, count_parcel, &total);
    return total;
}

static uint64_t loss_bits(const covey_network *network)
{
    uint64_t bits;
    memcpy(&bits, &network->loss, sizeof bits);
    return bits;
}

/* ---- The hash. Stored hashes depend on every step of it. ---- */

static uint64_t term(const char *sort, const covey_layout *type, const uint64_t *parts,
                     size_t count)
{
    uint64_t key =
        covey_key_part(covey_key_of_name(sort), type ? covey_key_of_name(type->name) : 0);
    for (size_t i = 0; i < count; i++)
        key = covey_key_part(key, parts[i]);
    return key;
}

uint64_t covey_net_hash(const covey_runtime *runtime)
{
    const covey_net_state *net = &runtime->net;
    uint64_t sum = 0;
    for (size_t i = 0; i < net->network_count; i++) {
        const covey_network *network = &net->networks[i];
        const uint64_t parts[] = {covey_key_of_id(runtime, network->from),
                                  covey_key_of_id(runtime, network->to),
                                  network->latency,
                                  network->jitter,
                                  loss_bits(network),
                                  network->flags};
        sum += term("network", network->type, parts, COVEY_COUNT(parts));
    }
    for (size_t i = 0; i < net->partition_count; i++) {
        const covey_partition *partition = &net->partitions[i];
        const uint64_t parts[] = {covey_key_of_id(runtime, partition->first),
                                  covey_key_of_id(runtime, partition->last), partition->until};
        sum += term("partition", partition->type, parts, COVEY_COUNT(parts));
    }
    return sum;
}

typedef struct parcel_sum {
    covey_digester digester; /* kept from one parcel to the next, which is mostly of its type */
    uint64_t type_key, sum;
} parcel_sum;

static void hash_parcel(void *visitor, covey_moment due, const covey_delayed_batch *batch)
{
    parcel_sum *all = visitor;
    const covey_runtime *runtime = all->digester.runtime;
    if (all->digester.layout != batch->type) {
        covey_digester_init(&all->digester, runtime, batch->type);
        all->type_key = term("held", batch->type, NULL, 0);
    }
    uint64_t key = covey_key_part(all->type_key, due), digests[COVEY_PAGE_SIZE];
    key = covey_key_part(key, runtime->kinds[covey_id_kind(batch->from)].key);
    key = covey_key_part(key, runtime->kinds[covey_id_kind(batch->to)].key);
    memset(digests, 0, batch->count * sizeof *digests);
    covey_digester_add(&all->digester, batch->messages, batch->count, digests);
    const covey_mail_view view = covey_mail_view_of_batch(batch);
    for (uint32_t i = 0; i < batch->count; i++)
        all->sum += covey_key_part(covey_key_part(key, covey_mail_view_pair(&view, i)), digests[i]);
}

uint64_t covey_net_shard_hash(const covey_runtime *runtime, const covey_net_shard *net_shard)
{
    parcel_sum all = {.digester.runtime = runtime};
    covey_net_shard_walk(net_shard, hash_parcel, &all);
    return all.sum;
}

/* ---- Snapshots ---- */

void covey_put_conditions(covey_buffer *out, const covey_network *network)
{
    covey_buffer_put(out, 4, network->latency);
    covey_buffer_put(out, 4, network->jitter);
    covey_buffer_put(out, 8, loss_bits(network));
    covey_buffer_put(out, 4, network->flags);
}

void covey_get_conditions(covey_decoder *in, covey_network *network)
{
    network->latency = (uint32_t)covey_get(in, 4);
    network->jitter = (uint32_t)covey_get(in, 4);
    const unsigned char *loss = covey_get_bytes(in, sizeof network->loss);
    network->loss = loss ? covey_unpack_double(loss) : 0;
    network->flags = (uint32_t)covey_get(in, 4);
}

static void list_parcel(void *visitor, covey_moment due, const covey_delayed_batch *batch)
{
    covey_held_message **next = visitor;
    const covey_mail_view view = covey_mail_view_of_batch(batch);
    for (uint32_t i = 0; i < batch->count; i++)
        *(*next)++ = (covey_held_message){due, batch->serial, covey_mail_view_at(&view, i)};
}

/* Messages that tie on all else lie in one slot, in their order of sending. */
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
    covey_net_walk(runtime, list_parcel, &next);
    qsort(*list, *count, sizeof **list, compare_held);
    return true;
}

bool covey_net_hold(covey_runtime *runtime, const covey_held_message *held)
{
    const covey_message *message = &held->message;
    covey_id deciding = message->to & COVEY_ID_SERVICE ? message->from : message->to;
    covey_mail_view view = covey_mail_view_of_envelope(message);
    runtime->net.is_on = true;
    return covey_mail_view_hold(&runtime->shards[covey_shard_of(runtime, deciding)], &view,
                                covey_zero_offsets, 1, held->due, held->serial);
}
