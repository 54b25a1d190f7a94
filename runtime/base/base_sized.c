#include "runtime/base/base_sized.h"

#include <string.h>

/* 0 if it was not set. */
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

covey_status covey_adopt(void *copy, size_t size, const void *original, const char *type,
                         covey_error *error)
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

bool covey_fill_sized(void *hosts, const void *own, size_t size)
{
    size_t room = size_of(hosts);
    if (!room)
        return false;
    memset(hosts, 0, room);
    memcpy(hosts, own, room < size ? room : size);
    *(size_t *)hosts = room;
    return true;
}
