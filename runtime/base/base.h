/* Private additions to <covey/base.h>: copying, growing large arrays, and versioned structs. */
#ifndef COVEY_RUNTIME_BASE_BASE_H
#define COVEY_RUNTIME_BASE_BASE_H

#include <covey/base.h>

#include <string.h>

/* Works like memcpy, except that NULL data stands for zeros. */
static inline void covey_copy_or_zero(void *copy, const void *data, size_t size)
{
    if (data)
        memcpy(copy, data, size);
    else
        memset(copy, 0, size);
}

/* Works like covey_reserve, for an array that holds a round's mail. The array grows in large steps,
 * so that little is copied and it soon lies in huge pages. */
bool covey_reserve_ahead(const covey_allocator *allocator, void *array, size_t *capacity,
                         size_t count, size_t size);

/* ---- Structs that begin with their own size ----
 *
 * A host may have been compiled against an older or a newer header, so these structs carry their
 * size. A new field must start beyond the old sizeof. It must not lie in the padding at the end,
 * which an older host need not have cleared. */

/* Copies a host's struct, with zeros for the fields that it lacks. Returns false, and leaves all
 * zeros, if the struct is NULL, has no size or sets a field that this version does not have. */
bool covey_copy_sized(void *copy, size_t size, const void *original);

/* Does the same, with an error that says what was wrong. `type` is the struct's name. */
covey_status covey_copy_sized_checked(void *copy, size_t size, const void *original,
                                      const char *type, covey_error *error);

/* Fills in as much of a host's struct as it has room for, with zeros for any fields that this
 * version does not have. Returns false if the struct is NULL or has no size. */
bool covey_fill_sized(void *destination, const void *source, size_t size);

#endif
