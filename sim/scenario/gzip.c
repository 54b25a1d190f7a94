#include "sim/scenario/gzip.h"

#include <limits.h>
#include <zlib.h>

#define GZIP_ONLY (16 + MAX_WBITS)
#define BYTES_AT_ONCE ((size_t)1 << 20)

static void *allocate(void *allocator, uInt count, uInt size)
{
    return covey_allocate(allocator, count, size);
}

static void release(void *allocator, void *block)
{
    covey_release(allocator, block);
}

typedef struct plain {
    char *bytes;
    size_t size, capacity;
} plain;

/* Files that were joined end to end are one file. Z_OK means that it outgrew `most`. */
static int expand(z_stream *stream, size_t left, plain *out, uint64_t most)
{
    while (out->size <= most) {
        if (!covey_reserve(stream->opaque, &out->bytes, &out->capacity,
                           out->size + BYTES_AT_ONCE + 1, 1))
            return Z_MEM_ERROR;
        uInt offered = stream->avail_in = left < UINT_MAX ? (uInt)left : UINT_MAX;
        stream->next_out = (Bytef *)out->bytes + out->size;
        stream->avail_out = BYTES_AT_ONCE;
        int outcome = inflate(stream, Z_NO_FLUSH);
        left -= offered - stream->avail_in;
        out->size += BYTES_AT_ONCE - stream->avail_out;
        if (outcome == Z_STREAM_END && left)
            outcome = inflateReset(stream);
        if (outcome != Z_OK && out->size <= most)
            return outcome;
    }
    return Z_OK;
}

bool covey_gunzip(covey_reader *reader, covey_source *source, size_t *size, uint32_t mebibytes)
{
    if (*size < 2 || source->block[0] != '\x1f' || source->block[1] != '\x8b')
        return true;
    covey_allocator *allocator = &reader->store->allocator;
    z_stream stream = {.next_in = (Bytef *)source->block,
                       .zalloc = allocate,
                       .zfree = release,
                       .opaque = allocator};
    if (inflateInit2(&stream, GZIP_ONLY) != Z_OK)
        return covey_reader_exhausted(reader);
    plain out = {0};
    int outcome = expand(&stream, *size, &out, (uint64_t)mebibytes << 20);
    inflateEnd(&stream);
    covey_release(allocator, source->block);
    source->block = out.bytes;
    *size = out.size;
    covey_mark start = {source->name, 1, 1};
    if (outcome == Z_MEM_ERROR)
        return covey_reader_exhausted(reader);
    if (outcome == Z_OK)
        return COVEY_REFUSE(reader, start, "this file holds too much; the limit is %u MiB",
                            mebibytes);
    return outcome == Z_STREAM_END ||
           COVEY_REFUSE(reader, start,
                        "this gzip file is damaged or cut short; make or copy it again");
}
