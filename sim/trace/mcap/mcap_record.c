#include "sim/trace/mcap/mcap_record.h"

#include <covey/bytes.h>

#include <string.h>
#include <zlib.h>

uint32_t covey_mcap_crc(uint32_t crc, const void *data, size_t size)
{
    return size ? (uint32_t)crc32_z(crc, data, size) : crc;
}

bool covey_mcap_make_room(covey_mcap_buffer *buffer, size_t more)
{
    if (!buffer->failed && more > buffer->capacity - buffer->size)
        buffer->failed = !covey_reserve(buffer->allocator, &buffer->bytes, &buffer->capacity,
                                        buffer->size + more, 1);
    return !buffer->failed;
}

void covey_mcap_buffer_release(covey_mcap_buffer *buffer)
{
    covey_release(buffer->allocator, buffer->bytes);
    *buffer = (covey_mcap_buffer){.allocator = buffer->allocator};
}

void covey_mcap_put_bytes(covey_mcap_buffer *buffer, const void *data, size_t size)
{
    if (size && covey_mcap_make_room(buffer, size)) {
        memcpy(buffer->bytes + buffer->size, data, size);
        buffer->size += size;
    }
}

void covey_mcap_put(covey_mcap_buffer *buffer, uint64_t value, size_t width)
{
    if (covey_mcap_make_room(buffer, width)) {
        covey_pack(buffer->bytes + buffer->size, width, value);
        buffer->size += width;
    }
}

void covey_mcap_put_string(covey_mcap_buffer *buffer, const char *text)
{
    size_t size = text ? strlen(text) : 0;
    covey_mcap_put(buffer, size, 4);
    covey_mcap_put_bytes(buffer, text, size);
}

static covey_mcap_length begin(covey_mcap_buffer *buffer, size_t width)
{
    covey_mcap_length length = {buffer->size, width};
    covey_mcap_put(buffer, 0, width);
    return length;
}

covey_mcap_length covey_mcap_begin_record(covey_mcap_buffer *buffer, covey_mcap_opcode opcode)
{
    covey_mcap_put(buffer, opcode, 1);
    return begin(buffer, 8);
}

covey_mcap_length covey_mcap_begin_list(covey_mcap_buffer *buffer)
{
    return begin(buffer, 4);
}

void covey_mcap_end(covey_mcap_buffer *buffer, covey_mcap_length length, uint64_t beyond)
{
    if (!buffer->failed)
        covey_pack(buffer->bytes + length.at, length.width,
                   buffer->size - length.at - length.width + beyond);
}

covey_mcap_span covey_mcap_take_bytes(covey_mcap_span *span, uint64_t size)
{
    if (span->overrun || size > span->size) {
        span->overrun = true;
        span->size = 0;
        return *span;
    }
    covey_mcap_span taken = {span->at, (size_t)size, false};
    if (size) {
        span->at += size;
        span->size -= (size_t)size;
    }
    return taken;
}

uint64_t covey_mcap_take(covey_mcap_span *span, size_t width)
{
    covey_mcap_span field = covey_mcap_take_bytes(span, width);
    return field.overrun ? 0 : covey_unpack(field.at, width);
}

covey_mcap_span covey_mcap_take_list(covey_mcap_span *span)
{
    return covey_mcap_take_bytes(span, covey_mcap_take(span, 4));
}

covey_mcap_span covey_mcap_take_record(covey_mcap_span *span, unsigned *opcode)
{
    *opcode = (unsigned)covey_mcap_take(span, 1);
    return covey_mcap_take_bytes(span, covey_mcap_take(span, 8));
}
