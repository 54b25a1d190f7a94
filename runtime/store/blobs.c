/* Blobs, which are immutable objects that states and messages refer to by handle. */
#include "runtime/store/blobs.h"

#include <covey/bytes.h>

#include "runtime/base/mix.h"
#include "runtime/runtime.h"
#include "runtime/store/layout.h"

#define FIRST_BLOCK 256
#define MOST_PLACES (FIRST_BLOCK * ((1U << COVEY_BLOB_BLOCKS) - 1))

covey_blobs *covey_runtime_blobs(covey_runtime *runtime)
{
    return &runtime->blobs;
}

covey_blobs *covey_blobs_of(const covey_context *context)
{
    return &context->runtime->blobs;
}

const covey_allocator *covey_blobs_allocator(const covey_blobs *blobs)
{
    return blobs->allocator;
}

void covey_blobs_init(covey_blobs *blobs, const covey_allocator *allocator)
{
    blobs->allocator = allocator;
    covey_mutex_init(&blobs->lock);
}

/* ---- The table ---- */

static uint32_t block_of(uint32_t place)
{
    return 31 - (uint32_t)__builtin_clz((place - 1) / FIRST_BLOCK + 1);
}

/* Places are counted from 1. Returns NULL if the place's block has not been allocated. */
static covey_blob_entry *entry_at(const covey_blobs *blobs, uint32_t place)
{
    uint32_t block = block_of(place);
    covey_blob_entry *entries = atomic_load_explicit(&blobs->blocks[block], memory_order_acquire);
    return entries ? &entries[place - 1 - FIRST_BLOCK * ((1U << block) - 1)] : NULL;
}

covey_blob_entry *covey_blob_entry_of(const covey_blobs *blobs, covey_blob blob)
{
    uint32_t place = (uint32_t)blob;
    covey_blob_entry *entry = place && place <= MOST_PLACES ? entry_at(blobs, place) : NULL;
    return entry && atomic_load_explicit(&entry->handle, memory_order_acquire) == blob ? entry
                                                                                       : NULL;
}

/* Returns a free place, or 0 if there is no memory. The caller holds the lock. */
static uint32_t take_place(covey_blobs *blobs)
{
    uint32_t place = blobs->first_free;
    if (place) {
        blobs->first_free = entry_at(blobs, place)->next_free;
        return place;
    }
    if (blobs->place_count == MOST_PLACES)
        return 0;
    place = blobs->place_count + 1;
    if (!entry_at(blobs, place)) {
        size_t count = (size_t)FIRST_BLOCK << block_of(place);
        blobs->blocks[block_of(place)] =
            covey_allocate_zeroed(blobs->allocator, count, sizeof(covey_blob_entry));
    }
    return entry_at(blobs, place) ? ++blobs->place_count : 0;
}

covey_blob covey_blob_new(covey_blobs *blobs, const covey_blob_type *type, void *object,
                          size_t size)
{
    if (!object)
        return 0;
    covey_blob blob = 0;
    covey_mutex_lock(&blobs->lock);
    uint32_t place = take_place(blobs);
    if (place) {
        covey_blob_entry *entry = entry_at(blobs, place);
        entry->type = type;
        entry->object = object;
        entry->birth = blobs->births++;
        entry->size = size + sizeof *entry;
        blobs->fresh_size += entry->size;
        blob = (covey_blob)++entry->uses << 32 | place;
        atomic_store_explicit(&entry->handle, blob, memory_order_release);
    }
    covey_mutex_unlock(&blobs->lock);
    if (!blob)
        type->release(object, blobs->allocator);
    return blob;
}

const void *covey_blob_object(const covey_blobs *blobs, covey_blob blob,
                              const covey_blob_type *type)
{
    const covey_blob_entry *entry = covey_blob_entry_of(blobs, blob);
    return entry && entry->type == type ? entry->object : NULL;
}

uint64_t covey_blob_key(const covey_blobs *blobs, covey_blob blob)
{
    const covey_blob_entry *entry = covey_blob_entry_of(blobs, blob);
    if (!entry)
        return 0;
    return covey_key_part(covey_key_of_name(entry->type->name), entry->type->digest(entry->object));
}

/* The caller holds the lock. */
static void free_place(covey_blobs *blobs, uint32_t place)
{
    covey_blob_entry *entry = entry_at(blobs, place);
    entry->handle = 0;
    entry->type->release(entry->object, blobs->allocator);
    entry->next_free = blobs->first_free;
    blobs->first_free = place;
}

void covey_blob_discard(covey_blobs *blobs, covey_blob blob)
{
    covey_mutex_lock(&blobs->lock);
    free_place(blobs, (uint32_t)blob);
    covey_mutex_unlock(&blobs->lock);
}

void covey_blobs_sweep(covey_blobs *blobs, uint64_t birth)
{
    covey_mutex_lock(&blobs->lock);
    blobs->fresh_size = blobs->kept_size = 0;
    for (uint32_t place = blobs->place_count; place; place--) {
        covey_blob_entry *entry = entry_at(blobs, place);
        if (entry->handle && (entry->mark || entry->birth >= birth)) {
            blobs->kept_size += entry->size;
        } else if (entry->handle) {
            free_place(blobs, place);
        }
        entry->mark = 0;
    }
    covey_mutex_unlock(&blobs->lock);
}

void covey_blobs_clear(covey_blobs *blobs)
{
    covey_blobs_sweep(blobs, UINT64_MAX);
    for (uint32_t block = 0; block < COVEY_BLOB_BLOCKS; block++)
        covey_release(blobs->allocator, blobs->blocks[block]);
    covey_release(blobs->allocator, blobs->types);
    covey_mutex_clear(&blobs->lock);
}

/* ---- Types of blob ---- */

const covey_registered_blob_type *covey_blobs_find_type(const covey_blobs *blobs, const char *name)
{
    for (size_t i = 0; i < blobs->type_count; i++)
        if (strcmp(blobs->types[i].type->name, name) == 0)
            return &blobs->types[i];
    return NULL;
}

covey_status covey_runtime_add_blob_type(covey_runtime *runtime, const covey_blob_type *type,
                                         const void *settings)
{
    covey_blobs *blobs = &runtime->blobs;
    covey_blob_type copy;
    if (!covey_copy_sized(&copy, sizeof copy, type) || !covey_name_is_valid(copy.name) ||
        !copy.save || !copy.load || !copy.digest || !copy.release)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "a blob type needs its struct_size, a name and all four functions");
    const covey_registered_blob_type *known = covey_blobs_find_type(blobs, type->name);
    if (known && known->type != type)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "two different blob types are called '%s'; rename one", type->name);
    if (known)
        return COVEY_OK;
    if (!covey_reserve(blobs->allocator, &blobs->types, &blobs->type_capacity,
                       blobs->type_count + 1, sizeof *blobs->types))
        return covey_runtime_out_of_memory(runtime);
    blobs->types[blobs->type_count++] = (covey_registered_blob_type){type, settings};
    return COVEY_OK;
}

/* ---- Arrays of words, which are the runtime's only built-in type of blob ---- */

typedef struct words {
    size_t count;
    uint64_t digest;
    uint32_t items[];
} words;

static words *allocate_words(const covey_allocator *allocator, size_t count)
{
    words *made = NULL;
    if (count < PTRDIFF_MAX / sizeof(uint32_t))
        made = covey_allocate(allocator, 1, sizeof *made + count * sizeof(uint32_t));
    if (made)
        made->count = count;
    return made;
}

static words *compute_digest(words *made)
{
    made->digest = made->count;
    for (size_t i = 0; i < made->count; i++)
        made->digest += covey_mix(covey_key_part(0, i) ^ made->items[i]);
    return made;
}

static size_t save(const void *object, unsigned char *bytes)
{
    const words *array = object;
    for (size_t i = 0; bytes && i < array->count; i++)
        covey_pack(bytes + 4 * i, 4, array->items[i]);
    return 4 * array->count;
}

static covey_status load(void **object, const unsigned char *bytes, size_t size,
                         const void *settings, const covey_allocator *allocator)
{
    (void)settings;
    if (size % 4)
        return COVEY_ERROR_INPUT;
    words *made = allocate_words(allocator, size / 4);
    if (!made)
        return COVEY_ERROR_MEMORY;
    for (size_t i = 0; i < made->count; i++)
        made->items[i] = (uint32_t)covey_unpack(bytes + 4 * i, 4);
    *object = compute_digest(made);
    return COVEY_OK;
}

static uint64_t digest(const void *object)
{
    return ((const words *)object)->digest;
}

static void release(void *object, const covey_allocator *allocator)
{
    covey_release(allocator, object);
}

const covey_blob_type covey_words_type = {
    sizeof covey_words_type, "words", save, load, digest, release};

covey_blob covey_blob_of_words(covey_blobs *blobs, const uint32_t *items, size_t count)
{
    words *made = allocate_words(blobs->allocator, count);
    if (!made)
        return 0;
    if (count)
        memcpy(made->items, items, count * sizeof *items);
    return covey_blob_new(blobs, &covey_words_type, compute_digest(made), count * sizeof *items);
}

const uint32_t *covey_blob_words(const covey_blobs *blobs, covey_blob blob, size_t *count)
{
    const words *array = covey_blob_object(blobs, blob, &covey_words_type);
    *count = array ? array->count : 0;
    return array ? array->items : NULL;
}
