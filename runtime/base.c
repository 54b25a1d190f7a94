#include <covey/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CACHE_LINE 64

const char *covey_version(void)
{
    return PACKAGE_VERSION;
}

covey_status covey_error_set(covey_error *error, covey_status status, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        error->status = status;
        (void)vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}

void *covey_allocate(const covey_allocator *allocator, size_t count, size_t size)
{
    if (size && count > (size_t)PTRDIFF_MAX / size)
        return NULL;
    size_t lines = (count * size + CACHE_LINE - 1) / CACHE_LINE;
    size_t bytes = (lines ? lines : 1) * CACHE_LINE;
    if (allocator && allocator->allocate)
        return allocator->allocate(allocator->user, bytes, CACHE_LINE);
    return aligned_alloc(CACHE_LINE, bytes);
}

void *covey_allocate_zeroed(const covey_allocator *allocator, size_t count, size_t size)
{
    void *block = covey_allocate(allocator, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void covey_release(const covey_allocator *allocator, void *block)
{
    if (!allocator || !allocator->allocate)
        free(block);
    else if (block && allocator->release)
        allocator->release(allocator->user, block);
}

bool covey_reserve(const covey_allocator *allocator, void *array, size_t *capacity, size_t count,
                   size_t size)
{
    if (count <= *capacity)
        return true;
    /* The slack spares an array whose need wavers from growing a little at every tick. */
    size_t wanted = count + count / 2 + 4;
    void *grown = wanted > count ? covey_allocate(allocator, wanted, size) : NULL;
    if (!grown)
        return false;
    void *old;
    memcpy(&old, array, sizeof old);
    if (*capacity)
        memcpy(grown, old, *capacity * size);
    covey_release(allocator, old);
    memcpy(array, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}
