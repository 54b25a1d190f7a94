/* The parts of the byte buffer that are not inline: growing it, and appending bytes and text. */
#include "runtime/base/buffer.h"

#include <stdio.h>

void covey_buffer_clear(covey_buffer *buffer)
{
    covey_release(buffer->allocator, buffer->bytes);
    *buffer = (covey_buffer){.allocator = buffer->allocator};
}

bool covey_buffer_reserve(covey_buffer *buffer, size_t more)
{
    if (!buffer->failed && !buffer->is_measuring && more > buffer->capacity - buffer->size)
        buffer->failed = more > SIZE_MAX - buffer->size ||
                         !covey_reserve(buffer->allocator, &buffer->bytes, &buffer->capacity,
                                        buffer->size + more, 1);
    return !buffer->failed;
}

void covey_buffer_put_bytes(covey_buffer *buffer, const void *bytes, size_t size)
{
    unsigned char *room = covey_buffer_extend(buffer, size);
    if (room)
        memcpy(room, bytes, size);
}

void covey_buffer_put_string(covey_buffer *buffer, const char *string)
{
    size_t length = string ? strlen(string) : 0;
    covey_buffer_put(buffer, 4, length);
    if (length)
        covey_buffer_put_bytes(buffer, string, length);
}

/* Prints after the contents, as far as there is room. Returns the length of the whole text. */
COVEY_PRINTF(2, 0)
static size_t print_at_end(covey_buffer *buffer, const char *format, va_list arguments)
{
    size_t room = buffer->bytes ? buffer->capacity - buffer->size : 0;
    int length =
        vsnprintf(room ? (char *)buffer->bytes + buffer->size : NULL, room, format, arguments);
    buffer->failed |= length < 0;
    return length < 0 ? 0 : (size_t)length;
}

void covey_buffer_vprintf(covey_buffer *buffer, const char *format, va_list arguments)
{
    if (buffer->failed)
        return;
    va_list again;
    va_copy(again, arguments);
    size_t length = print_at_end(buffer, format, arguments);
    bool was_cut = !buffer->is_measuring && length >= buffer->capacity - buffer->size;
    if (was_cut && covey_buffer_reserve(buffer, length + 1))
        print_at_end(buffer, format, again);
    va_end(again);
    if (!buffer->failed)
        buffer->size += length;
}

void covey_buffer_printf(covey_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    covey_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

char *covey_buffer_text(covey_buffer *buffer)
{
    if (buffer->is_measuring || !covey_buffer_reserve(buffer, 1))
        return NULL;
    buffer->bytes[buffer->size] = '\0';
    return (char *)buffer->bytes;
}
