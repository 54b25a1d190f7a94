#ifndef COVEY_RUNTIME_BASE_BASE_H
#define COVEY_RUNTIME_BASE_BASE_H

#include <covey/base.h>
#include <covey/runtime.h>

/* Getting memory that is about to be filled at speed, and getting it into the cache. */

/* As covey_reserve, for an array that holds a round's mail. It grows in long strides, so that
 * little is copied and it soon lies in huge pages. */
bool covey_reserve_ahead(const covey_allocator *allocator, void *array, size_t *capacity,
                         size_t count, size_t size);

/* Structs that begin with their own size, since a host may have been compiled against an older or a
 * newer header. A new field must start beyond the old sizeof, and not in the padding at its end,
 * which an older host need not have cleared. */

/* Copies a host's, with zeros for the fields that it lacks. False, with all zeros, if it is NULL,
 * its size was not set, or it sets a field that this version does not have. */
bool covey_copy_sized(void *copy, size_t size, const void *original);

/* The same, with an error that says which of those it was. `type` is the struct's name. */
covey_status covey_copy_sized_checked(void *copy, size_t size, const void *original,
                                      const char *type, covey_error *error);

/* Fills in a host's as far as it goes, with zeros for the fields that this version does not have.
 * False if it is NULL, or its size was not set. */
bool covey_fill_sized(void *hosts, const void *own, size_t size);

#endif
