/* The network as the hash and snapshots see it: one message at a time, however they are parcelled.
 */
#include "runtime/snapshot/hash_digest.h"
#include "runtime/base/mix.h"
#include "runtime/network/in_flight.h"
#include "runtime/registry.h"

#include <stdlib.h>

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
