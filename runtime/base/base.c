/* The basics that everything else uses: errors, allocation, growing arrays and versioned
 * structs. */
#include "runtime/base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/os.h"

/* covey_reserve_ahead grows an array by this factor until it reaches a huge page. */
#define GROWTH_FACTOR 8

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
        /* The message may quote an untrusted file, which must not be able to control a terminal. */
        for (char *next = error->message; *next; next++)
            if ((unsigned char)*next < ' ' && *next != '\t' && *next != '\n')
                *next = '?';
    }
    return status;
}

/* ---- Allocation ---- */

void *covey_allocate(const covey_allocator *allocator, size_t count, size_t size)
{
    if (size && count > (size_t)PTRDIFF_MAX / size)
        return NULL;
    size_t lines = (count * size + COVEY_CACHE_LINE - 1) / COVEY_CACHE_LINE;
    size_t bytes = (lines ? lines : 1) * COVEY_CACHE_LINE;
    if (allocator && allocator->allocate)
        return allocator->allocate(allocator->user, bytes, COVEY_CACHE_LINE);
    return covey_os_allocate(bytes);
}

void *covey_allocate_zeroed(const covey_allocator *allocator, size_t count, size_t size)
{
    void *block = covey_allocate(allocator, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void covey_release(const covey_allocator *allocator, void *block)
{
    if (!allocator || !allocator->allocate)
        covey_os_free(block);
    else if (block && allocator->release)
        allocator->release(allocator->user, block);
}

static bool grow(const covey_allocator *allocator, void *array, size_t *capacity, size_t wanted,
                 size_t size)
{
    void *grown = covey_allocate(allocator, wanted, size);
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

bool covey_reserve(const covey_allocator *allocator, void *array, size_t *capacity, size_t count,
                   size_t size)
{
    if (count <= *capacity)
        return true;
    /* The extra room stops an array whose length varies from growing a little at every tick. */
    size_t wanted = count + count / 2 + 4;
    return wanted > count && grow(allocator, array, capacity, wanted, size);
}

bool covey_reserve_ahead(const covey_allocator *allocator, void *array, size_t *capacity,
                         size_t count, size_t size)
{
    if (count <= *capacity)
        return true;
    if (count > (size_t)PTRDIFF_MAX / 4 / size)
        return false;
    size_t bytes = COVEY_HUGE_PAGE, needed = count * size;
    while (bytes / GROWTH_FACTOR >= needed)
        bytes /= GROWTH_FACTOR;
    if (needed > bytes)
        bytes = (2 * needed + bytes - 1) / bytes * bytes;
    return grow(allocator, array, capacity, (bytes + size - 1) / size, size);
}

/* ---- Structs that begin with their own size ---- */

/* Returns 0 if the struct is NULL or its size was not set. */
static size_t size_of(const void *sized)
{
    size_t size = sized ? *(const size_t *)sized : 0;
    return size < sizeof size ? 0 : size;
}

bool covey_copy_sized(void *copy, size_t size, const void *original)
{
    size_t given = size_of(original);
    memset(copy, 0, size);
    if (!given)
        return false;
    for (size_t i = size; i < given; i++)
        if (((const unsigned char *)original)[i])
            return false;
    memcpy(copy, original, given < size ? given : size);
    return true;
}

covey_status covey_copy_sized_checked(void *copy, size_t size, const void *original,
                                      const char *type, covey_error *error)
{
    if (covey_copy_sized(copy, size, original))
        return COVEY_OK;
    if (!size_of(original))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "give a %s, and set its struct_size to sizeof(%s)", type, type);
    return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                           "the %s sets a field that covey %s does not have", type,
                           covey_version());
}

bool covey_fill_sized(void *destination, const void *source, size_t size)
{
    size_t room = size_of(destination);
    if (!room)
        return false;
    memset(destination, 0, room);
    memcpy(destination, source, room < size ? room : size);
    *(size_t *)destination = room;
    return true;
}
