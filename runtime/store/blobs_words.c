/* The one type of blob that the runtime itself has: an array of words. */
#include <covey/bytes.h>

#include "runtime/store/blobs.h"
#include "runtime/base/mix.h"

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

static words *seal(words *made)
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
    *object = seal(made);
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
    return covey_blob_new(blobs, &covey_words_type, seal(made), count * sizeof *items);
}

const uint32_t *covey_blob_words(const covey_blobs *blobs, covey_blob blob, size_t *count)
{
    const words *array = covey_blob_object(blobs, blob, &covey_words_type);
    *count = array ? array->count : 0;
    return array ? array->items : NULL;
}
