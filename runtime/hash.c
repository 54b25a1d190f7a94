/* The state hash. Stored hashes depend on every step of it.
 *
 * It is a sum of one scrambled term for each thing that the model can observe, so it does not
 * matter where things lie or in what order they are visited. */
#include "runtime/effects.h"
#include "runtime/key.h"
#include "runtime/layout.h"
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
    ERRAND
};

/* Adds one element of each of `count` records to their digests: each half of its bits times an odd
 * key, so that a zero adds nothing and a flipped top bit does not cancel another. */
static inline void digest_element(const unsigned char *element, size_t stride, uint32_t width,
                                  uint64_t key, uint32_t count, uint64_t *digests)
{
    uint64_t low_key = key | 1, high_key = covey_mix(key) | 1;
    for (uint32_t i = 0; i < count; i++, element += stride) {
        uint64_t bits = covey_element_load(element, width);
        digests[i] += (bits & UINT32_MAX) * low_key + (bits >> 32) * high_key;
    }
}

static void digest_field(const covey_runtime *runtime, const covey_layout *layout,
                         const covey_field *field, covey_span span, uint64_t *digests)
{
    uint64_t field_key = covey_key_of_name(field->name);
    uint32_t width = covey_field_width(field->type);
    for (uint32_t index = 0; index < field->size / width; index++) {
        uint64_t key = covey_key_part(field_key, index);
        const unsigned char *element = span.records;
        element += field->offset + index * width;
        if (field->type == COVEY_ID)
            for (uint32_t i = 0; i < span.count; i++, element += layout->size)
                digests[i] += covey_key_of_id(runtime, covey_element_load(element, 8)) * (key | 1);
        else if (field->type == COVEY_BLOB)
            for (uint32_t i = 0; i < span.count; i++, element += layout->size)
                digests[i] +=
                    covey_blob_key(&runtime->blobs, covey_element_load(element, 8)) * (key | 1);
        else if (width == 8) /* the common widths get loops of their own */
            digest_element(element, layout->size, 8, key, span.count, digests);
        else if (width == 4)
            digest_element(element, layout->size, 4, key, span.count, digests);
        else
            digest_element(element, layout->size, width, key, span.count, digests);
    }
}

static void digest_records(const covey_runtime *runtime, const covey_layout *layout,
                           covey_span span, uint64_t *digests)
{
    memset(digests, 0, span.count * sizeof *digests);
    for (uint32_t i = 0; i < layout->field_count; i++)
        digest_field(runtime, layout, &layout->fields[i], span, digests);
}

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

static uint64_t hash_table(const covey_runtime *runtime, const covey_kind *kind,
                           const covey_table *table)
{
    uint64_t sum = 0, key = covey_key_part(kind->key, RECORD), digests[COVEY_PAGE_SIZE];
    covey_span span = {.first = kind->first_record};
    while (covey_table_seek(table, span.first + span.count, &span)) {
        digest_records(runtime, kind->record, span, digests);
        for (uint32_t i = 0; i < span.count; i++)
            sum += covey_mix(covey_key_part(key, covey_number_of(span.first + i)) + digests[i]);
        sum += hash_draws(kind, covey_table_page(table, span.first), span);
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

static uint64_t hash_entry(const covey_runtime *runtime, covey_moment moment,
                           const covey_entry *entry)
{
    uint64_t contents;
    if (entry->serial)
        contents = covey_timers_find(&runtime->timers, entry->to, entry->type)->every;
    else
        digest_records(runtime, entry->type, (covey_span){.count = 1, .records = entry->data},
                       &contents);
    uint64_t key = covey_key_part(covey_key_of_name(entry->type->name), ENTRY);
    key = covey_key_part(key, moment);
    key = covey_key_part(key, covey_key_of_id(runtime, entry->from));
    key = covey_key_part(key, covey_key_of_id(runtime, entry->to));
    return covey_key_part(key, contents);
}

static uint64_t hash_errand(const covey_runtime *runtime, const covey_errand *errand)
{
    uint64_t contents;
    digest_records(runtime, errand->pool->options.request,
                   (covey_span){.count = 1, .records = errand->request}, &contents);
    uint64_t key = covey_key_part(covey_key_of_id(runtime, errand->pool->id), ERRAND);
    key = covey_key_part(key, errand->due);
    key = covey_key_part(key, covey_key_of_id(runtime, errand->sender));
    return covey_key_part(key, contents);
}

uint64_t covey_runtime_hash(const covey_runtime *runtime)
{
    uint64_t sum = covey_key_part(covey_key_part(0, TICK), runtime->tick);
    for (uint32_t index = 1; index < runtime->kind_count; index++) {
        const covey_kind *kind = &runtime->kinds[index];
        if (kind->bulletin)
            sum += covey_key_part(covey_key_part(kind->key, BULLETIN),
                                  covey_blob_key(&runtime->blobs, kind->bulletin));
        if (kind->spawned)
            sum += covey_key_part(covey_key_part(kind->key, SPAWNED), kind->spawned);
        for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
            sum += hash_table(runtime, kind, &runtime->shards[shard].shares[index].table);
    }
    for (size_t i = 0; i < runtime->group_count; i++)
        sum += hash_group(runtime, &runtime->groups[i]);
    for (size_t i = 0; i < runtime->calendar.slot_count; i++) {
        const covey_slot *slot = &runtime->calendar.slots[i];
        for (const covey_entry *entry = NULL; (entry = covey_slot_next(slot, entry));)
            if (covey_entry_is_live(runtime, entry))
                sum += hash_entry(runtime, slot->moment, entry);
    }
    for (const covey_errand *errand = runtime->errands.first; errand; errand = errand->next)
        if (!covey_errand_cancelled(errand))
            sum += hash_errand(runtime, errand);
    return covey_mix(sum);
}
