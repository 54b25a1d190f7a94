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
    return sizeof(covey_parcel) +
           (offsets_place(type, count) + count * sizeof(uint16_t) + 15) / 16 * 16;
}

static const covey_parcel *next_parcel(const covey_slot *slot, const covey_parcel *parcel)
{
    size_t at = 0;
    if (parcel)
        at = (size_t)((const unsigned char *)parcel - slot->bytes) +
             parcel_size(parcel->type, parcel->count);
    return at < slot->size ? (const covey_parcel *)(slot->bytes + at) : NULL;
}

void covey_transit_walk(const covey_transit *transit, covey_parcel_visitor *visit, void *visitor)
{
    for (size_t i = 0; i < transit->held.slot_count; i++) {
        const covey_slot *slot = &transit->held.slots[i];
        for (const covey_parcel *parcel = NULL; (parcel = next_parcel(slot, parcel));)
            visit(visitor, slot->moment, parcel);
    }
}

void covey_mesh_walk(const covey_runtime *runtime, covey_parcel_visitor *visit, void *visitor)
{
    for (uint32_t shard = 0; runtime->mesh.is_on && shard < runtime->options.threads; shard++)
        covey_transit_walk(&runtime->shards[shard].transit, visit, visitor);
}

/* ---- Mailings ---- */

covey_mailing covey_mailing_of_envelope(const covey_message *envelope)
{
    const covey_bundle *bundle = covey_bundle_in(envelope);
    if (!bundle)
        return (covey_mailing){envelope->from,
                               envelope->to,
                               envelope->type,
                               false,
                               1,
                               covey_zero_offsets,
                               envelope->data,
                               0};
    return (covey_mailing){
        envelope->from, envelope->to,    bundle->type,     bundle->from_many,
        bundle->count,  bundle->offsets, bundle->messages, bundle->same ? 0 : bundle->type->size};
}

covey_mailing covey_mailing_of_parcel(const covey_parcel *parcel)
{
    const void *offsets = parcel->messages + offsets_place(parcel->type, parcel->count);
    return (covey_mailing){parcel->from,  parcel->to, parcel->type,     parcel->from_many,
                           parcel->count, offsets,    parcel->messages, parcel->type->size};
}

static inline void copy_picked(unsigned char *copies, const covey_mailing *mailing,
                               const uint16_t *picks, uint32_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(copies + i * size, mailing->messages + picks[i] * mailing->stride, size);
}

/* Writes the messages and then the offsets. */
static void pick(unsigned char *room, const covey_mailing *mailing, const uint16_t *picks,
                 uint32_t count)
{
    size_t size = mailing->type->size;
    uint16_t *offsets = (uint16_t *)(room + offsets_place(mailing->type, count));
    for (uint32_t i = 0; i < count; i++)
        offsets[i] = mailing->offsets[picks[i]];
    if (size && mailing->stride && covey_offsets_are_dense(picks, count))
        memcpy(room, mailing->messages + picks[0] * size, count * size);
    else if (size == 32) /* a copy of a known size needs no call */
        copy_picked(room, mailing, picks, count, 32);
    else if (size)
        copy_picked(room, mailing, picks, count, size);
}

/* For a copy, `detour.copy` is the first of them. */
static void tell_tap(covey_context *context, const covey_mailing *mailing, const uint16_t *picks,
                     uint32_t count, covey_detour detour)
{
    for (uint32_t i = 0; i < count; i++) {
        detour.message = covey_mailing_at(mailing, picks[i]);
        covey_tap_detour(context, detour);
        if (detour.copy)
            detour.copy = (const unsigned char *)detour.copy + mailing->type->size;
    }
}

/* Of messages that lie side by side, and last for the round. */
static covey_message envelope_of(covey_context *context, const covey_mailing *mailing)
{
    if (mailing->count == 1)
        return covey_mailing_at(mailing, 0);
    covey_bundle *bundle = covey_context_take(context, sizeof *bundle);
    if (!bundle)
        return (covey_message){0};
    *bundle = (covey_bundle){mailing->type, mailing->messages, mailing->offsets, mailing->count,
                             .from_many = mailing->from_many};
    return (covey_message){mailing->from, mailing->to, &covey_bundle_type, bundle};
}

covey_message covey_mailing_wrap(covey_context *context, const covey_mailing *mailing,
                                 const uint16_t *picks, uint32_t count)
{
    size_t gap = offsets_place(mailing->type, count);
    unsigned char *room = covey_context_take(context, gap + count * sizeof(uint16_t));
    if (!room)
        return (covey_message){0};
    pick(room, mailing, picks, count);
    COVEY_TAP(context->runtime, tell_tap(context, mailing, picks, count,
                                         (covey_detour){.sort = COVEY_DETOUR_COPY, .copy = room}));
    covey_mailing some = *mailing;
    some.count = count;
    some.messages = room;
    some.offsets = (const uint16_t *)(room + gap);
    return envelope_of(context, &some);
}

void covey_mailing_lose(covey_context *context, const covey_mailing *mailing, const uint16_t *picks,
                        uint32_t count)
{
    covey_message lost = covey_mailing_wrap(context, mailing, picks, count);
    if (!lost.type)
        return;
    covey_count_dropped(context, &lost, COVEY_DROP_LOST);
    COVEY_TAP(context->runtime, covey_tap_arrivals(context, &lost, 1, COVEY_MAIL_LOST));
}

bool covey_mailing_hold(covey_context *context, const covey_mailing *mailing, const uint16_t *picks,
                        uint32_t count, covey_moment due, uint64_t serial)
{
    covey_parcel *parcel =
        covey_calendar_extend(&context->transit.held, &context->runtime->options.allocator, due,
                              parcel_size(mailing->type, count));
    if (!parcel)
        return false;
    *parcel = (covey_parcel){mailing->from, mailing->to, mailing->type,
                             serial,        count,       mailing->from_many};
    pick(parcel->messages, mailing, picks, count);
    COVEY_TAP(context->runtime, tell_tap(context, mailing, picks, count,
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

bool covey_mesh_take_slot(covey_runtime *runtime, covey_moment end, covey_slot *slot)
{
    covey_moment moment = soonest(&runtime->calendar, end);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        moment = soonest(&runtime->shards[shard].transit.held, moment);
    if (moment == end)
        return false;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_transit *transit = &runtime->shards[shard].transit;
        if (covey_calendar_take(&transit->held, moment + 1, &transit->arriving)) {
            runtime->mesh.arriving |= (uint64_t)1 << shard;
            runtime->shards[0].mail_cost += transit->arriving.size / BYTES_A_NANOSECOND;
        }
    }
    runtime->mesh.round = 0;
    if (!covey_calendar_take(&runtime->calendar, moment + 1, slot))
        *slot = (covey_slot){.moment = moment};
    return true;
}

/* A service's mail is on its sender's shard, where no callback has yet run in this round. So who is
 * alive can be read, and does not depend on the threads. */
static covey_message from_the_living(covey_context *context, const covey_mailing *mailing)
{
    const covey_table *table = covey_table_of(context->runtime, mailing->from);
    const covey_page *page = table ? covey_table_page(table, mailing->from) : NULL;
    uint16_t living[COVEY_PAGE_SIZE], dead[COVEY_PAGE_SIZE];
    uint32_t living_count = 0, dead_count = 0;
    for (uint16_t i = 0; table && i < mailing->count; i++) {
        if (page && covey_lanes_has(&page->alive, covey_id_lane(covey_mailing_from(mailing, i))))
            living[living_count++] = i;
        else
            dead[dead_count++] = i;
    }
    if (!dead_count)
        return envelope_of(context, mailing);
    covey_mailing_lose(context, mailing, dead, dead_count);
    return living_count ? covey_mailing_wrap(context, mailing, living, living_count)
                        : (covey_message){0};
}

void covey_mesh_unpack(covey_context *context,
                       void (*place)(covey_context *context, const covey_message *envelope))
{
    const covey_slot *slot = &context->transit.arriving;
    for (const covey_parcel *parcel = NULL; (parcel = next_parcel(slot, parcel));) {
        covey_message *envelope = covey_context_take(context, sizeof *envelope);
        if (!envelope)
            return;
        covey_mailing mailing = covey_mailing_of_parcel(parcel);
        COVEY_TAP(context->runtime,
                  tell_tap(context, &mailing, covey_counting_offsets, mailing.count,
                           (covey_detour){.sort = COVEY_DETOUR_RELEASE,
                                          .ticket = covey_key_part(slot->moment, parcel->serial)}));
        const covey_network *network =
            parcel->to & COVEY_ID_SERVICE
                ? covey_mesh_find(&context->runtime->mesh, parcel->from, parcel->to, parcel->type)
                : NULL;
        *envelope = network && (network->flags & COVEY_NETWORK_LIVING_SENDERS)
                        ? from_the_living(context, &mailing)
                        : envelope_of(context, &mailing);
        if (envelope->type)
            place(context, envelope);
    }
}

void covey_mesh_end_round(covey_runtime *runtime)
{
    runtime->mesh.round++;
    while (runtime->mesh.arriving) {
        covey_transit *transit =
            &runtime->shards[covey_take_lowest(&runtime->mesh.arriving)].transit;
        covey_calendar_recycle(&transit->held, &runtime->options.allocator, transit->arriving);
        transit->arriving = (covey_slot){0};
    }
}

/* The network as the hash and snapshots see it: one message at a time, however they are parcelled.
 */

static void count_parcel(void *total, covey_moment due, const covey_parcel *parcel)
{
    (void)due;
    *(uint64_t *)total += parcel->count;
}

uint64_t covey_runtime_in_transit(const covey_runtime *runtime)
{
    uint64_t total = 0;
    covey_mesh_walk(runtime, count_parcel, &total);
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

uint64_t covey_mesh_hash(const covey_runtime *runtime)
{
    const covey_mesh *mesh = &runtime->mesh;
    uint64_t sum = 0;
    for (size_t i = 0; i < mesh->network_count; i++) {
        const covey_network *network = &mesh->networks[i];
        const uint64_t parts[] = {covey_key_of_id(runtime, network->from),
                                  covey_key_of_id(runtime, network->to),
                                  network->latency,
                                  network->jitter,
                                  loss_bits(network),
                                  network->flags};
        sum += term("network", network->type, parts, COVEY_COUNT(parts));
    }
    for (size_t i = 0; i < mesh->partition_count; i++) {
        const covey_partition *partition = &mesh->partitions[i];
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

static void hash_parcel(void *visitor, covey_moment due, const covey_parcel *parcel)
{
    parcel_sum *all = visitor;
    const covey_runtime *runtime = all->digester.runtime;
    if (all->digester.layout != parcel->type) {
        covey_digester_init(&all->digester, runtime, parcel->type);
        all->type_key = term("held", parcel->type, NULL, 0);
    }
    uint64_t key = covey_key_part(all->type_key, due), digests[COVEY_PAGE_SIZE];
    key = covey_key_part(key, runtime->kinds[covey_id_kind(parcel->from)].key);
    key = covey_key_part(key, runtime->kinds[covey_id_kind(parcel->to)].key);
    memset(digests, 0, parcel->count * sizeof *digests);
    covey_digester_add(&all->digester, parcel->messages, parcel->count, digests);
    const covey_mailing mailing = covey_mailing_of_parcel(parcel);
    for (uint32_t i = 0; i < parcel->count; i++)
        all->sum +=
            covey_key_part(covey_key_part(key, covey_mailing_pair(&mailing, i)), digests[i]);
}

uint64_t covey_transit_hash(const covey_runtime *runtime, const covey_transit *transit)
{
    parcel_sum all = {.digester.runtime = runtime};
    covey_transit_walk(transit, hash_parcel, &all);
    return all.sum;
}

/* ---- Snapshots ---- */

void covey_put_conditions(covey_encoder *out, const covey_network *network)
{
    covey_put(out, 4, network->latency);
    covey_put(out, 4, network->jitter);
    covey_put(out, 8, loss_bits(network));
    covey_put(out, 4, network->flags);
}

void covey_get_conditions(covey_decoder *in, covey_network *network)
{
    network->latency = (uint32_t)covey_get(in, 4);
    network->jitter = (uint32_t)covey_get(in, 4);
    const unsigned char *loss = covey_get_bytes(in, sizeof network->loss);
    network->loss = loss ? covey_unpack_double(loss) : 0;
    network->flags = (uint32_t)covey_get(in, 4);
}

static void list_parcel(void *visitor, covey_moment due, const covey_parcel *parcel)
{
    covey_held **next = visitor;
    const covey_mailing mailing = covey_mailing_of_parcel(parcel);
    for (uint32_t i = 0; i < parcel->count; i++)
        *(*next)++ = (covey_held){due, parcel->serial, covey_mailing_at(&mailing, i)};
}

/* Messages that tie on all else lie in one slot, in their order of sending. */
static int compare_held(const void *first, const void *second)
{
    const covey_held *a = first, *b = second;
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

bool covey_mesh_list(const covey_runtime *runtime, covey_held **list, size_t *count)
{
    *count = (size_t)covey_runtime_in_transit(runtime);
    *list = *count ? covey_allocate(&runtime->options.allocator, *count, sizeof **list) : NULL;
    if (!*list) {
        bool is_empty = *count == 0;
        *count = 0;
        return is_empty;
    }
    covey_held *next = *list;
    covey_mesh_walk(runtime, list_parcel, &next);
    qsort(*list, *count, sizeof **list, compare_held);
    return true;
}

bool covey_mesh_hold(covey_runtime *runtime, const covey_held *held)
{
    const covey_message *message = &held->message;
    covey_id deciding = message->to & COVEY_ID_SERVICE ? message->from : message->to;
    covey_mailing mailing = covey_mailing_of_envelope(message);
    runtime->mesh.is_on = true;
    return covey_mailing_hold(&runtime->shards[covey_shard_of(runtime, deciding)], &mailing,
                              covey_zero_offsets, 1, held->due, held->serial);
}
