/* A *blob* holds data that is too large or too variable for a state or a message, such as a map or
 * a path.
 *
 * A blob never changes, so any number of actors and threads may read it at once. Its handle is a
 * plain number, which is declared as COVEY_BLOB in a layout and copied like any other field. Nobody
 * counts references: the runtime frees a blob some time after a tick ends with its handle in no
 * such field. Hashes and snapshots cover the contents of the blobs that are held.
 *
 * The handle's value differs from run to run, so nothing may depend on it, except that 0 means no
 * blob. */
#ifndef COVEY_BLOB_H
#define COVEY_BLOB_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t covey_blob;

/* The store of a runtime's blobs. The functions that take it may be called from any callback, from
 * a pool's workers, and by the host between ticks. */
typedef struct covey_blobs covey_blobs;

COVEY_API covey_blobs *covey_runtime_blobs(covey_runtime *runtime);
COVEY_API covey_blobs *covey_blobs_of(const covey_context *context);

/* ---- Arrays of words ---- */

/* Makes a blob from a copy of `count` words. Returns 0 if there is no memory. */
COVEY_API covey_blob covey_blob_of_words(covey_blobs *blobs, const uint32_t *words, size_t count);
/* Returns a blob's words. If it is not an array of words, this returns NULL and a count of 0. */
COVEY_API const uint32_t *covey_blob_words(const covey_blobs *blobs, covey_blob blob,
                                           size_t *count);

/* ---- Objects of any other type ---- */

/* Describes a type of object that blobs can hold. An object must not contain blob handles. Objects
 * that share parts must count those references themselves. */
typedef struct covey_blob_type {
    size_t struct_size; /* sizeof(covey_blob_type) */
    const char *name;
    /* Writes the object as portable bytes, and returns how many there are. If `bytes` is NULL it
     * only counts them. */
    size_t (*save)(const void *object, unsigned char *bytes);
    /* Makes an object from saved bytes. They are untrusted, and invalid ones must give
     * COVEY_ERROR_INPUT. */
    covey_status (*load)(void **object, const unsigned char *bytes, size_t size,
                         const void *settings, const covey_allocator *allocator);
    /* Returns a hash of the object, which goes into the runtime's hash. It must depend only on the
     * object's contents. This is called often. */
    uint64_t (*digest)(const void *object);
    void (*release)(void *object, const covey_allocator *allocator);
} covey_blob_type;

/* Registers a type, so that snapshots can restore its objects. The type and `settings` must outlive
 * the runtime. Adding a type twice changes nothing. */
COVEY_API covey_status covey_runtime_add_blob_type(covey_runtime *runtime,
                                                   const covey_blob_type *type,
                                                   const void *settings);

/* Makes a blob that owns `object`, whose type must have been added. `size` is roughly how much
 * memory freeing the object would give back, and decides how soon the runtime looks for blobs to
 * free. If there is no memory, this releases the object and returns 0. */
COVEY_API covey_blob covey_blob_new(covey_blobs *blobs, const covey_blob_type *type, void *object,
                                    size_t size);
/* Returns a blob's object, or NULL if the blob is not of that type. The object is valid at least
 * until the tick ends, or in a pool's worker until its `work` returns. */
COVEY_API const void *covey_blob_object(const covey_blobs *blobs, covey_blob blob,
                                        const covey_blob_type *type);

/* Returns the allocator that objects should be made with. */
COVEY_API const covey_allocator *covey_blobs_allocator(const covey_blobs *blobs);

/* ---- Bulletins ----
 *
 * A *bulletin* is one blob that a behaviour or a service has published for everyone to read, such
 * as the current map. Each behaviour and service has one. `owner` is the behaviour's kind, the id
 * of any of its actors, or the id of the service. */

/* Replaces the bulletin of the caller's own behaviour or service, at the end of the round. */
COVEY_API void covey_publish(covey_context *context, covey_blob blob);
COVEY_API covey_blob covey_bulletin(const covey_context *context, covey_id owner);

/* These two are for the host, between ticks. */
COVEY_API covey_status covey_runtime_publish(covey_runtime *runtime, covey_id owner,
                                             covey_blob blob);
COVEY_API covey_blob covey_runtime_bulletin(const covey_runtime *runtime, covey_id owner);

#ifdef __cplusplus
}
#endif
#endif
