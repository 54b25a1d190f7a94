#include "sim/io/text_file_gzip.h"

#include <limits.h>
#include <zlib.h>

#define GZIP_ONLY (16 + MAX_WBITS)
#define SCRATCH_SIZE ((size_t)1 << 16)
/* A blank map packs a thousandfold, so any file may hold the largest. No other text packs so well.
 */
#define MEBIBYTES_OF_ANY_FILE 300
#define GREATEST_RATIO 100

static void *allocate(void *allocator, uInt count, uInt size)
{
    return covey_allocate(allocator, count, size);
}

static void release(void *allocator, void *block)
{
    covey_release(allocator, block);
}

/* Files that were joined end to end are one file. What they hold goes round and round in `room`.
 * Z_OK means that there is more than `most` of it. */
static int expand(z_stream *stream, const char *packed, size_t left, char *room, size_t capacity,
                  uint64_t most, uint64_t *size)
{
    int outcome = inflateReset(stream);
    stream->next_in = (Bytef *)packed;
    for (*size = 0; outcome == Z_OK && *size <= most;) {
        size_t used = (size_t)(*size % capacity), spare = capacity - used;
        uInt offered = stream->avail_in = left < UINT_MAX ? (uInt)left : UINT_MAX;
        uInt allowed = stream->avail_out = spare < UINT_MAX ? (uInt)spare : UINT_MAX;
        stream->next_out = (Bytef *)room + used;
        outcome = inflate(stream, Z_NO_FLUSH);
        left -= offered - stream->avail_in;
        *size += allowed - stream->avail_out;
        /* Tapes and block devices pad a file with zeros. */
        for (; outcome == Z_STREAM_END && left && !*stream->next_in; left--)
            stream->next_in++;
        if (outcome == Z_STREAM_END && left)
            outcome = inflateReset(stream);
    }
    return *size > most ? Z_OK : outcome;
}

/* Measures first, so that a file that holds too much takes no memory. */
static int unpack(z_stream *stream, covey_source *source, size_t *size, uint64_t most)
{
    uint64_t held = 0;
    char *room = covey_allocate(stream->opaque, SCRATCH_SIZE, 1);
    int outcome =
        room ? expand(stream, source->block, *size, room, SCRATCH_SIZE, most, &held) : Z_MEM_ERROR;
    covey_release(stream->opaque, room);
    if (outcome != Z_STREAM_END)
        return outcome;
    room = held < SIZE_MAX ? covey_allocate(stream->opaque, (size_t)held + 1, 1) : NULL;
    if (!room)
        return Z_MEM_ERROR;
    outcome = expand(stream, source->block, *size, room, (size_t)held + 1, most, &held);
    covey_release(stream->opaque, source->block);
    source->block = room;
    *size = (size_t)held;
    return outcome;
}

bool covey_gunzip(covey_reader *reader, covey_source *source, size_t *size, uint32_t mebibytes)
{
    if (*size < 2 || source->block[0] != '\x1f' || source->block[1] != '\x8b')
        return true;
    z_stream stream = {.zalloc = allocate, .zfree = release, .opaque = &reader->store->allocator};
    if (inflateInit2(&stream, GZIP_ONLY) != Z_OK)
        return covey_reader_exhausted(reader);
    uint64_t plausible = MEBIBYTES_OF_ANY_FILE + ((uint64_t)*size * GREATEST_RATIO >> 20);
    uint32_t most = plausible < mebibytes ? (uint32_t)plausible : mebibytes;
    int outcome = unpack(&stream, source, size, (uint64_t)most << 20);
    inflateEnd(&stream);
    covey_mark start = {source->name, 1, 1};
    if (outcome == Z_MEM_ERROR)
        return covey_reader_exhausted(reader);
    if (outcome == Z_OK)
        return COVEY_REFUSE(reader, start, "this file holds too much; the limit is %u MiB%s", most,
                            most < mebibytes ? " for gzip of its size, so unpack it first" : "");
    return outcome == Z_STREAM_END ||
           COVEY_REFUSE(reader, start,
                        "this gzip file is damaged or cut short; make or copy it again");
}
