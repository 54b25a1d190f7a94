/* The state hash. Stored hashes depend on every step of it.
 *
 * It is a sum of one scrambled term for each thing that the model can observe. So it does not
 * matter which shard holds a thing, or in what order things are visited. */
#include "runtime/snapshot/hash.h"

#include "runtime/base/mix.h"
#include "runtime/registry.h"
#include "runtime/snapshot/digest.h"
#include "runtime/store/layout.h"
#include "runtime/timers.h"

/* These are mixed into the terms, to keep different sorts of thing apart. Do not renumber them. */
enum {
    TICK,
    SPAWNED,
    RECORD,
    DRAWS,
    MEMBER,
    ENTRY,
    BULLETIN,
    ERRAND,
    RELATION
};

/* A rough rate of hashing, to decide whether it is worth using several threads. */
#define RECORDS_PER_NANOSECOND 1

/* ---- Actors and groups ---- */

/* Hashes how many numbers each actor has drawn from each of its random streams. */
static uint64_t hash_draws(const covey_kind *kind, const covey_page *page, covey_span span)
{
    uint64_t sum = 0;
    for (uint32_t stream = 0; stream < COVEY_STREAMS; stream++) {
        const uint64_t *draws = page->draws[stream];
        uint64_t key = covey_key_part(covey_key_part(kind->key, DRAWS), stream);
        for (covey_id id = span.first; draws && id < span.first + span.count; id++)
            if (draws[covey_id_lane(id)])
                sum += covey_key_part(covey_key_part(key, covey_number_of(id)),
                                      draws[covey_id_lane(id)]);
    }
    return sum;
}

/* Hashes the records that one shard holds of one kind. An annex's fields count as fields of the
 * state, so moving a field from one to the other does not change the hash. */
static uint64_t hash_table(const covey_runtime *runtime, const covey_kind *kind,
                           const covey_page_table *table)
{
    uint64_t sum = 0, key = covey_key_part(kind->key, RECORD), digests[COVEY_PAGE_SIZE];
    covey_digester states, annexes;
    covey_digester_init(&states, runtime, kind->record);
    if (kind->annex)
        covey_digester_init(&annexes, runtime, kind->annex);
    covey_span span = {.first = kind->first_record};
    while (covey_page_table_seek(table, span.first + span.count, &span)) {
        const covey_page *page = covey_page_table_page(table, span.first);
        memset(digests, 0, span.count * sizeof *digests);
        covey_digester_add(&states, span.records, span.count, digests);
        if (kind->annex && page->annexes)
            covey_digester_add(&annexes, covey_runtime_annex(runtime, span.first), span.count,
                               digests);
        sum += covey_digester_sum(&states, key, covey_number_of(span.first), span.count, digests);
        sum += hash_draws(kind, page, span);
    }
    return sum;
}

static uint64_t hash_group(const covey_runtime *runtime, const covey_group *group)
{
    uint64_t sum = 0, key = covey_key_part(group->key, MEMBER);
    for (size_t i = 0; i < group->page_count; i++) {
        uint16_t lanes[COVEY_PAGE_SIZE];
        for (uint32_t left = covey_lanes_list(&group->pages[i].members, lanes); left--;)
            sum +=
                covey_key_part(key, covey_key_of_id(runtime, group->pages[i].first + lanes[left]));
    }
    return sum;
}

/* ---- The network's settings ---- */

static uint64_t network_term(const char *sort, const covey_layout *type, const uint64_t *parts,
                             size_t count)
{
    uint64_t key =
        covey_key_part(covey_key_of_name(sort), type ? covey_key_of_name(type->name) : 0);
    for (size_t i = 0; i < count; i++)
        key = covey_key_part(key, parts[i]);
    return key;
}

static uint64_t hash_network_settings(const covey_runtime *runtime)
{
    const covey_net_state *net = &runtime->net;
    uint64_t sum = 0;
    for (size_t i = 0; i < net->network_count; i++) {
        const covey_network *network = &net->networks[i];
        const uint64_t parts[] = {
            covey_key_of_id(runtime, network->from),
            covey_key_of_id(runtime, network->to),
            network->latency,
            network->jitter,
            covey_element_load((const unsigned char *)&network->loss, sizeof network->loss),
            network->flags};
        sum += network_term("network", network->type, parts, COVEY_COUNT(parts));
    }
    for (size_t i = 0; i < net->partition_count; i++) {
        const covey_partition *partition = &net->partitions[i];
        const uint64_t parts[] = {covey_key_of_id(runtime, partition->first),
                                  covey_key_of_id(runtime, partition->last), partition->until};
        sum += network_term("partition", partition->type, parts, COVEY_COUNT(parts));
    }
    return sum;
}

/* ---- Waiting mail ---- */

/* Each store is hashed with a new one of these. */
typedef struct mail_hasher {
    /* This is kept from one item to the next, since they are usually of the same type. */
    covey_digester digester;
    uint64_t delayed_key; /* starts the terms of delayed messages of the digester's type */
    uint64_t sum;
} mail_hasher;

static uint64_t digest_message(mail_hasher *hasher, const covey_mail_view *mail)
{
    if (hasher->digester.layout != mail->type)
        covey_digester_init(&hasher->digester, hasher->digester.runtime, mail->type);
    uint64_t digest = 0;
    covey_digester_add(&hasher->digester, mail->messages, 1, &digest);
    return digest;
}

void covey_hash_calendar_entry(void *hasher, const covey_waiting_mail *waiting)
{
    mail_hasher *self = hasher;
    const covey_runtime *runtime = self->digester.runtime;
    const covey_calendar_entry *entry = waiting->item;
    if (!covey_calendar_entry_is_live(runtime, entry))
        return;
    uint64_t contents = entry->serial
                            ? covey_timers_find(&runtime->timers, entry->to, entry->type)->every
                            : digest_message(self, &waiting->mail);
    uint64_t key = covey_key_part(covey_key_of_name(entry->type->name), ENTRY);
    key = covey_key_part(key, waiting->due);
    key = covey_key_part(key, covey_key_of_id(runtime, entry->from));
    key = covey_key_part(key, covey_key_of_id(runtime, entry->to));
    self->sum += covey_key_part(key, contents);
}

/* Each message has its own term, so it does not matter how they are grouped into batches. */
void covey_hash_delayed_batch(void *hasher, const covey_waiting_mail *waiting)
{
    mail_hasher *self = hasher;
    const covey_runtime *runtime = self->digester.runtime;
    const covey_mail_view mail = waiting->mail;
    uint64_t digests[COVEY_PAGE_SIZE];
    if (self->digester.layout != mail.type) {
        covey_digester_init(&self->digester, runtime, mail.type);
        self->delayed_key = network_term("held", mail.type, NULL, 0);
    }
    memset(digests, 0, mail.count * sizeof *digests);
    covey_digester_add(&self->digester, mail.messages, mail.count, digests);
    uint64_t key = covey_key_part(self->delayed_key, waiting->due);
    key = covey_key_part(key, runtime->kinds[covey_id_kind(mail.from)].key);
    key = covey_key_part(key, runtime->kinds[covey_id_kind(mail.to)].key);
    for (uint32_t i = 0; i < mail.count; i++)
        self->sum +=
            covey_key_part(covey_key_part(key, covey_mail_view_pair(&mail, i)), digests[i]);
}

void covey_hash_request(void *hasher, const covey_waiting_mail *waiting)
{
    mail_hasher *self = hasher;
    const covey_runtime *runtime = self->digester.runtime;
    if (covey_errand_cancelled(waiting->item))
        return;
    uint64_t key = covey_key_part(covey_key_of_id(runtime, waiting->mail.to), ERRAND);
    key = covey_key_part(key, waiting->due);
    key = covey_key_part(key, covey_key_of_id(runtime, waiting->mail.from));
    self->sum += covey_key_part(key, digest_message(self, &waiting->mail));
}

static uint64_t hash_waiting_mail(const covey_context *shard)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < COVEY_STORES; i++) {
        const covey_mail_store *store = &covey_mail_stores[i];
        if (!store->hash || (shard->shard && !store->is_sharded))
            continue;
        mail_hasher hasher = {.digester.runtime = shard->runtime};
        store->visit(shard, store->hash, &hasher);
        sum += hasher.sum;
    }
    return sum;
}

/* ---- Supervision ---- */

typedef struct relation_sum {
    const covey_runtime *runtime;
    uint64_t sum;
} relation_sum;

/* Restart counts are statistics, and a monitor is hashed from the watcher's end only. */
static void hash_relation(void *user, const covey_actor_relation *relation)
{
    relation_sum *all = user;
    if (relation->type == COVEY_RESTART_COUNT || relation->type == COVEY_WATCHED_BY)
        return;
    uint64_t key = covey_key_part(covey_key_of_id(all->runtime, relation->owner), RELATION);
    key = covey_key_part(covey_key_part(key, relation->type), relation->count);
    all->sum += covey_key_part(key, relation->type == COVEY_RESTARTED_AT
                                        ? relation->other
                                        : covey_key_of_id(all->runtime, relation->other));
}

/* ---- The whole runtime ---- */

typedef struct shard_sums {
    const covey_runtime *runtime;
    uint64_t sums[COVEY_MAX_THREADS];
} shard_sums;

static void hash_shard(void *argument, uint32_t shard)
{
    shard_sums *all = argument;
    const covey_runtime *runtime = all->runtime;
    for (uint32_t kind = 1; kind < runtime->kind_count; kind++) {
        const covey_page_table *table = &runtime->shards[shard].shard_kinds[kind].table;
        if (table->page_count)
            all->sums[shard] += hash_table(runtime, &runtime->kinds[kind], table);
    }
    all->sums[shard] += hash_waiting_mail(&runtime->shards[shard]);
}

static uint64_t hash_shards(const covey_runtime *runtime)
{
    uint64_t records = 0, sum = 0;
    for (uint32_t kind = 1; kind < runtime->kind_count; kind++)
        records += runtime->kinds[kind].population;
    shard_sums all = {.runtime = runtime};
    bool shared = covey_worth_sharing(runtime, records / RECORDS_PER_NANOSECOND);
    if (shared)
        covey_share_task(runtime, covey_all_shards(runtime), hash_shard, &all);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        if (!shared)
            hash_shard(&all, shard);
        sum += all.sums[shard];
    }
    return sum;
}

uint64_t covey_runtime_hash(const covey_runtime *runtime)
{
    uint64_t sum = covey_key_part(covey_key_part(0, TICK), runtime->tick) + hash_shards(runtime);
    for (uint32_t index = 1; index < runtime->kind_count; index++) {
        const covey_kind *kind = &runtime->kinds[index];
        if (kind->bulletin)
            sum += covey_key_part(covey_key_part(kind->key, BULLETIN),
                                  covey_blob_key(&runtime->blobs, kind->bulletin));
        if (kind->spawned)
            sum += covey_key_part(covey_key_part(kind->key, SPAWNED), kind->spawned);
    }
    for (size_t i = 0; i < runtime->group_count; i++)
        sum += hash_group(runtime, &runtime->groups[i]);
    relation_sum relations = {.runtime = runtime};
    covey_relation_set_walk(&runtime->supervision.relations, hash_relation, &relations);
    return covey_mix(sum + relations.sum + hash_network_settings(runtime));
}
