/* Blobs: data that is too large or too variable for a state or a message.
 *
 * A blob never changes, so any number of actors and threads may read one at once. Its handle is a
 * plain number, declared as COVEY_BLOB in a layout, and is copied like any other. The runtime frees
 * a blob some time after a tick ends with no such field holding it; hashes and snapshots cover the
 * contents of those that are held. The number itself differs from run to run, so nothing may depend
 * on it but whether it is 0, which is no blob. */
#ifndef COVEY_BLOB_H
#define COVEY_BLOB_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t covey_blob;

/* All of a runtime's blobs. The functions that take it may be called from any callback, from
 * background work, and by the host between ticks. */
typedef struct covey_blobs covey_blobs;

COVEY_API covey_blobs *covey_runtime_blobs(covey_runtime *runtime);
COVEY_API covey_blobs *covey_blobs_of(const covey_context *context);

/* ---- Arrays of words ---- */

/* A blob of a copy of `count` words; 0 if there is no memory. */
COVEY_API covey_blob covey_blob_of_words(covey_blobs *blobs, const uint32_t *words, size_t count);
/* NULL, with a count of 0, unless the blob is an array of words. */
COVEY_API const uint32_t *covey_blob_words(const covey_blobs *blobs, covey_blob blob,
                                           size_t *count);

/* ---- Objects of any other type ---- */

/* An object holds no blob handles. Objects that share parts count those references themselves. */
typedef struct covey_blob_type {
    size_t struct_size; /* sizeof(covey_blob_type) */
    const char *name;
    /* Writes the object as portable bytes, or with NULL only measures it. Returns their number. */
    size_t (*save)(const void *object, unsigned char *bytes);
    /* Makes it again. The bytes are untrusted: wrong ones are COVEY_ERROR_INPUT. */
    covey_status (*load)(void **object, const unsigned char *bytes, size_t size,
                         const void *settings, const covey_allocator *allocator);
    /* Stands for the object in the hash, so it follows from the contents alone. Asked for often. */
    uint64_t (*digest)(const void *object);
    void (*release)(void *object, const covey_allocator *allocator);
} covey_blob_type;

/* Lets snapshots restore a type. It and `settings` must outlive the runtime. Adding one twice
 * changes nothing. */
COVEY_API covey_status covey_runtime_add_blob_type(covey_runtime *runtime,
                                                   const covey_blob_type *type,
                                                   const void *settings);

/* Takes over an object of a type that has been added. `size` is roughly the memory that freeing it
 * would give back, which paces the freeing. If there is no memory it is released, and this is 0. */
COVEY_API covey_blob covey_blob_new(covey_blobs *blobs, const covey_blob_type *type, void *object,
                                    size_t size);
/* NULL unless the blob is of that type. The object lasts at least until the tick ends, or in
 * background work until that does. */
COVEY_API const void *covey_blob_object(const covey_blobs *blobs, covey_blob blob,
                                        const covey_blob_type *type);

/* The allocator for objects. */
COVEY_API const covey_allocator *covey_blobs_allocator(const covey_blobs *blobs);

/* ---- Bulletins ----
 *
 * Each behaviour and service has a bulletin: one blob that it has published for everyone to read,
 * such as the current map. `owner` is its kind, or the id of the service or of any of its actors.
 */

/* Replaces the caller's own bulletin, at the end of the round. */
COVEY_API void covey_publish(covey_context *context, covey_blob blob);
COVEY_API covey_blob covey_bulletin(const covey_context *context, covey_id owner);

COVEY_API covey_status covey_runtime_publish(covey_runtime *runtime, covey_id owner,
                                             covey_blob blob);
COVEY_API covey_blob covey_runtime_bulletin(const covey_runtime *runtime, covey_id owner);

#ifdef __cplusplus
}
#endif
#endif
