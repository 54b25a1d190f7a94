/* The state hash. Stored hashes depend on every step of it.
 *
 * It is a sum of one scrambled term for each thing that the model can observe, so it does not
 * matter where things lie or in what order they are visited. */
#include "runtime/snapshot/hash_digest.h"
#include "runtime/mutate.h"
#include "runtime/base/mix.h"
#include "runtime/registry.h"

/* Keeps the terms of different sorts of thing apart. */
enum {
    TICK,
    SPAWNED,
    RECORD,
    DRAWS,
    MEMBER,
    ENTRY,
    BULLETIN,
    ERRAND,
    TIE
};

/* Roughly how many records are hashed in a nanosecond. */
#define RECORDS_A_NANOSECOND 1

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

/* An annex's fields count as the state's, so a field may move from one to the other. */
static uint64_t hash_table(const covey_runtime *runtime, const covey_kind *kind,
                           const covey_table *table)
{
    uint64_t sum = 0, key = covey_key_part(kind->key, RECORD), digests[COVEY_PAGE_SIZE];
    covey_digester states, annexes;
    covey_digester_init(&states, runtime, kind->record);
    if (kind->annex)
        covey_digester_init(&annexes, runtime, kind->annex);
    covey_span span = {.first = kind->first_record};
    while (covey_table_seek(table, span.first + span.count, &span)) {
        const covey_page *page = covey_table_page(table, span.first);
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

typedef struct shard_sums {
    const covey_runtime *runtime;
    uint64_t sums[COVEY_MAX_THREADS];
} shard_sums;

static void hash_shard(void *argument, uint32_t shard)
{
    shard_sums *all = argument;
    const covey_runtime *runtime = all->runtime;
    for (uint32_t kind = 1; kind < runtime->kind_count; kind++) {
        const covey_table *table = &runtime->shards[shard].shares[kind].table;
        if (table->page_count)
            all->sums[shard] += hash_table(runtime, &runtime->kinds[kind], table);
    }
    if (runtime->mesh.is_on)
        all->sums[shard] += covey_transit_hash(runtime, &runtime->shards[shard].transit);
}

static uint64_t hash_shards(const covey_runtime *runtime)
{
    uint64_t records = 0, sum = 0;
    for (uint32_t kind = 1; kind < runtime->kind_count; kind++)
        records += runtime->kinds[kind].population;
    shard_sums all = {.runtime = runtime};
    bool shared = covey_worth_sharing(runtime, records / RECORDS_A_NANOSECOND);
    if (shared)
        covey_share_task(runtime, covey_all_shards(runtime), hash_shard, &all);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        if (!shared)
            hash_shard(&all, shard);
        sum += all.sums[shard];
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

/* `digester` is kept from one message to the next, which is mostly of the same type. */
static uint64_t digest_message(covey_digester *digester, const covey_layout *type, const void *data)
{
    if (digester->layout != type)
        covey_digester_init(digester, digester->runtime, type);
    uint64_t digest = 0;
    covey_digester_add(digester, data, 1, &digest);
    return digest;
}

static uint64_t hash_entry(covey_digester *digester, covey_moment moment, const covey_entry *entry)
{
    const covey_runtime *runtime = digester->runtime;
    uint64_t contents = entry->serial
                            ? covey_timers_find(&runtime->timers, entry->to, entry->type)->every
                            : digest_message(digester, entry->type, entry->data);
    uint64_t key = covey_key_part(covey_key_of_name(entry->type->name), ENTRY);
    key = covey_key_part(key, moment);
    key = covey_key_part(key, covey_key_of_id(runtime, entry->from));
    key = covey_key_part(key, covey_key_of_id(runtime, entry->to));
    return covey_key_part(key, contents);
}

static uint64_t hash_errand(covey_digester *digester, const covey_errand *errand)
{
    const covey_runtime *runtime = digester->runtime;
    uint64_t contents = digest_message(digester, errand->pool->options.request, errand->request);
    uint64_t key = covey_key_part(covey_key_of_id(runtime, errand->pool->id), ERRAND);
    key = covey_key_part(key, errand->due);
    key = covey_key_part(key, covey_key_of_id(runtime, errand->sender));
    return covey_key_part(key, contents);
}

typedef struct tie_sum {
    const covey_runtime *runtime;
    uint64_t sum;
} tie_sum;

static void hash_tie(void *visitor, const covey_tie *tie)
{
    tie_sum *all = visitor;
    if (tie->sort == COVEY_RESTART_COUNT || tie->sort == COVEY_WATCHED_BY)
        return;
    uint64_t key = covey_key_part(covey_key_of_id(all->runtime, tie->owner), TIE);
    key = covey_key_part(covey_key_part(key, tie->sort), tie->count);
    all->sum += covey_key_part(key, tie->sort == COVEY_RESTARTED_AT
                                        ? tie->other
                                        : covey_key_of_id(all->runtime, tie->other));
}

uint64_t covey_runtime_hash(const covey_runtime *runtime)
{
    uint64_t sum = covey_key_part(covey_key_part(0, TICK), runtime->tick) + hash_shards(runtime);
    covey_digester digester = {.runtime = runtime};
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
    for (size_t i = 0; i < runtime->calendar.slot_count; i++) {
        const covey_slot *slot = &runtime->calendar.slots[i];
        for (const covey_entry *entry = NULL; (entry = covey_slot_next(slot, entry));)
            if (covey_entry_is_live(runtime, entry))
                sum += hash_entry(&digester, slot->moment, entry);
    }
    for (const covey_errand *errand = runtime->errands.first; errand; errand = errand->next)
        if (!covey_errand_cancelled(errand))
            sum += hash_errand(&digester, errand);
    tie_sum ties = {.runtime = runtime};
    covey_ties_walk(&runtime->supervision.ties, hash_tie, &ties);
    return covey_mix(sum + ties.sum + covey_mesh_hash(runtime));
}
