/* A hash set with linear probing, which finds an id that a start file has twice. */
#include "sim/scenario/start_file_id_set.h"

#include <xxhash.h>

#define FIRST_CAPACITY 64

/* The slot that holds the digest, or the free one where it belongs. */
static uint64_t *slot_of(const covey_id_set *set, uint64_t digest)
{
    size_t place = (size_t)digest & (set->capacity - 1);
    while (set->slots[place] && set->slots[place] != digest)
        place = (place + 1) & (set->capacity - 1);
    return &set->slots[place];
}

static bool grow(covey_reader *reader, covey_id_set *set)
{
    covey_id_set larger = {NULL, set->count, set->capacity ? 2 * set->capacity : FIRST_CAPACITY};
    larger.slots =
        covey_allocate_zeroed(&reader->store->allocator, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return covey_reader_exhausted(reader);
    for (size_t i = 0; i < set->capacity; i++)
        if (set->slots[i])
            *slot_of(&larger, set->slots[i]) = set->slots[i];
    covey_id_set_release(reader, set);
    *set = larger;
    return true;
}

bool covey_id_set_add(covey_reader *reader, covey_id_set *set, covey_cell group, covey_cell id,
                      bool *is_repeat)
{
    static const char *const missing[] = {"-1", "NA", "N/A", "NaN", "None", "null"};
    *is_repeat = false;
    if (!id.length || covey_cell_is_among(id, missing, COVEY_COUNT(missing)))
        return true;
    if (4 * set->count >= 3 * set->capacity && !grow(reader, set))
        return false;
    uint64_t seed = group.length ? XXH3_64bits(group.text, group.length) : 0;
    uint64_t digest = XXH3_64bits_withSeed(id.text, id.length, seed);
    digest += !digest;
    uint64_t *slot = slot_of(set, digest);
    *is_repeat = *slot != 0;
    set->count += !*is_repeat;
    *slot = digest;
    return true;
}

void covey_id_set_release(covey_reader *reader, covey_id_set *set)
{
    covey_release(&reader->store->allocator, set->slots);
    *set = (covey_id_set){0};
}
