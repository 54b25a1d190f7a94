/* The state hash. Stored hashes depend on every step of it.
 *
 * It is a sum of one scrambled term for each thing that the model can observe, so it does not
 * matter where things lie or in what order they are visited. */
#include "runtime/snapshot/hash.h"

#include "runtime/base/mix.h"
#include "runtime/mutate.h"
#include "runtime/registry.h"
#include "runtime/store/layout.h"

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
    if (runtime->net.is_on)
        all->sums[shard] += covey_net_shard_hash(runtime, &runtime->shards[shard].net_shard);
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

static uint64_t hash_entry(covey_digester *digester, covey_moment moment,
                           const covey_calendar_entry *entry)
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

static void hash_tie(void *visitor, const covey_actor_relation *relation)
{
    tie_sum *all = visitor;
    if (relation->sort == COVEY_RESTART_COUNT || relation->sort == COVEY_WATCHED_BY)
        return;
    uint64_t key = covey_key_part(covey_key_of_id(all->runtime, relation->owner), TIE);
    key = covey_key_part(covey_key_part(key, relation->sort), relation->count);
    all->sum += covey_key_part(key, relation->sort == COVEY_RESTARTED_AT
                                        ? relation->other
                                        : covey_key_of_id(all->runtime, relation->other));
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
        const covey_calendar_slot *slot = &runtime->calendar.slots[i];
        for (const covey_calendar_entry *entry = NULL;
             (entry = covey_calendar_next_entry(slot, entry));)
            if (covey_calendar_entry_is_live(runtime, entry))
                sum += hash_entry(&digester, slot->moment, entry);
    }
    for (const covey_errand *errand = runtime->errands.first; errand; errand = errand->next)
        if (!covey_errand_cancelled(errand))
            sum += hash_errand(&digester, errand);
    tie_sum relations = {.runtime = runtime};
    covey_relation_set_walk(&runtime->supervision.relations, hash_tie, &relations);
    return covey_mix(sum + relations.sum + covey_net_hash(runtime));
}

#define NUMBER_STEP 0x9e3779b97f4a7c15
#define SCRAMBLER 0x85ebca77u

/* ---- Plain C, which is the definition ---- */

/* The keys of an element's low and high halves, as the halves of one number. */
static uint64_t keys_of(uint64_t field_key, uint32_t index)
{
    return covey_key_part(field_key, index) | 0x100000001;
}

static inline uint64_t weigh(uint64_t bits, uint64_t keys)
{
    return (bits & UINT32_MAX) * (keys & UINT32_MAX) + (bits >> 32) * (keys >> 32);
}

static inline uint64_t scramble(uint64_t value)
{
    value = (value & UINT32_MAX) * SCRAMBLER ^ (value >> 32 | value << 32);
    return (value & UINT32_MAX) * (value >> 32) + value;
}

static bool is_keyed(const covey_layout *layout, const covey_field *field)
{
    return layout->size <= 4 * COVEY_KEYED_WORDS && field->offset % 4 == 0 &&
           covey_field_width(field->type) >= 4 && field->type != COVEY_ID &&
           field->type != COVEY_BLOB;
}

/* Ids and blobs stand for what they name, since their own numbers vary. */
static uint64_t meaning_of(const covey_runtime *runtime, covey_field_type type, uint64_t bits)
{
    if (type == COVEY_ID)
        return covey_key_of_id(runtime, bits);
    return type == COVEY_BLOB ? covey_blob_key(&runtime->blobs, bits) : bits;
}

static void add_field(const covey_digester *digester, const covey_field *field,
                      const unsigned char *records, uint32_t count, uint64_t *digests)
{
    uint64_t field_key = covey_key_of_name(field->name);
    uint32_t width = covey_field_width(field->type);
    for (uint32_t index = 0; index < field->size / width; index++) {
        uint64_t keys = keys_of(field_key, index);
        const unsigned char *element = records + field->offset + (size_t)index * width;
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = covey_element_load(element + i * digester->layout->size, width);
            digests[i] += weigh(meaning_of(digester->runtime, field->type, bits), keys);
        }
    }
}

static uint64_t weigh_words(const covey_digester *digester, const unsigned char *record)
{
    uint64_t digest = 0;
    for (size_t word = 0; word < digester->layout->size / 4; word++)
        if (digester->keys[word])
            digest += covey_element_load(record + 4 * word, 4) * digester->keys[word];
    return digest;
}

/* ---- The same, four records at a time. Each returns how many it has done. ---- */

#ifdef COVEY_X86_KERNELS
#include <immintrin.h>
#define VECTOR __attribute__((target("avx2")))

VECTOR static inline __m256i load(const void *place)
{
    return _mm256_loadu_si256(place);
}

/* Padding is masked and not only multiplied by 0, so that memory checkers see that it is unused. */
VECTOR static inline __m256i weigh_row(const unsigned char *row, __m256i keys, __m256i unused)
{
    __m256i words = _mm256_andnot_si256(unused, load(row));
    return _mm256_add_epi64(
        _mm256_mul_epu32(words, keys),
        _mm256_mul_epu32(_mm256_srli_epi64(words, 32), _mm256_srli_epi64(keys, 32)));
}

VECTOR static inline __m256i add_pairs(__m256i a, __m256i b)
{
    return _mm256_add_epi64(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
}

VECTOR static uint32_t add_words_by_vector(const covey_digester *digester,
                                           const unsigned char *records, uint32_t count,
                                           uint64_t *digests)
{
    /* A row of 32 bytes may reach into the next records, but not beyond the last. */
    size_t size = digester->layout->size, beyond = (32 - size % 32) % 32;
    size_t left_out = (beyond + size - 1) / size;
    uint32_t done = count > left_out ? (uint32_t)(count - left_out) / 4 * 4 : 0;
    for (size_t start = 0; start < size; start += 32) {
        __m256i keys = load(&digester->keys[start / 4]);
        __m256i unused = _mm256_cmpeq_epi32(keys, _mm256_setzero_si256());
        for (size_t i = 0; i < done; i += 4) {
            const unsigned char *row = records + i * size + start;
            __m256i ab =
                add_pairs(weigh_row(row, keys, unused), weigh_row(row + size, keys, unused));
            __m256i cd = add_pairs(weigh_row(row + 2 * size, keys, unused),
                                   weigh_row(row + 3 * size, keys, unused));
            __m256i sums = _mm256_add_epi64(_mm256_blend_epi32(ab, cd, 0xf0),
                                            _mm256_permute2x128_si256(ab, cd, 0x21));
            _mm256_storeu_si256((void *)&digests[i], _mm256_add_epi64(sums, load(&digests[i])));
        }
    }
    return done;
}

VECTOR static uint32_t sum_by_vector(uint64_t base, uint32_t count, const uint64_t *digests,
                                     uint64_t *sum)
{
    uint64_t lanes[] = {base, base + NUMBER_STEP, base + 2 * NUMBER_STEP, base + 3 * NUMBER_STEP};
    __m256i bases = load(lanes), sums = _mm256_setzero_si256();
    const uint64_t stride = 4 * NUMBER_STEP;
    uint32_t done = 0;
    for (; done + 4 <= count; done += 4) {
        __m256i value = _mm256_add_epi64(bases, load(&digests[done]));
        value = _mm256_xor_si256(_mm256_mul_epu32(value, _mm256_set1_epi64x(SCRAMBLER)),
                                 _mm256_shuffle_epi32(value, 0xb1));
        value = _mm256_add_epi64(_mm256_mul_epu32(value, _mm256_srli_epi64(value, 32)), value);
        sums = _mm256_add_epi64(sums, value);
        bases = _mm256_add_epi64(bases, _mm256_set1_epi64x((long long)stride));
    }
    _mm256_storeu_si256((void *)lanes, sums);
    *sum = lanes[0] + lanes[1] + lanes[2] + lanes[3];
    return done;
}
#endif

void covey_digester_init(covey_digester *digester, const covey_runtime *runtime,
                         const covey_layout *layout)
{
    *digester = (covey_digester){.runtime = runtime, .layout = layout};
#ifdef COVEY_X86_KERNELS
    digester->is_vector = __builtin_cpu_supports("avx2");
#endif
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const covey_field *field = &layout->fields[i];
        if (!is_keyed(layout, field)) {
            digester->has_rest = true;
            continue;
        }
        uint64_t field_key = covey_key_of_name(field->name);
        uint32_t width = covey_field_width(field->type);
        for (uint32_t index = 0; index < field->size / width; index++)
            covey_element_store((unsigned char *)digester->keys + field->offset +
                                    (size_t)index * width,
                                width, keys_of(field_key, index));
    }
}

void covey_digester_add(const covey_digester *digester, const void *records, uint32_t count,
                        uint64_t *digests)
{
    const covey_layout *layout = digester->layout;
    if (layout->size >= 4 && layout->size <= sizeof digester->keys) {
        size_t done = 0;
#ifdef COVEY_X86_KERNELS
        if (digester->is_vector)
            done = add_words_by_vector(digester, records, count, digests);
#endif
        for (; done < count; done++)
            digests[done] +=
                weigh_words(digester, (const unsigned char *)records + done * layout->size);
    }
    for (uint32_t i = 0; digester->has_rest && i < layout->field_count; i++)
        if (!is_keyed(layout, &layout->fields[i]))
            add_field(digester, &layout->fields[i], records, count, digests);
}

uint64_t covey_digester_sum(const covey_digester *digester, uint64_t key, uint32_t first,
                            uint32_t count, const uint64_t *digests)
{
    uint64_t base = key + (uint64_t)first * NUMBER_STEP, sum = 0, done = 0;
#ifdef COVEY_X86_KERNELS
    if (digester->is_vector)
        done = sum_by_vector(base, count, digests, &sum);
#else
    (void)digester;
#endif
    for (; done < count; done++)
        sum += scramble(base + done * NUMBER_STEP + digests[done]);
    return sum;
}
