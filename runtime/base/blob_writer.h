/* Lets one function both save a blob and compute its digest, so that the two cannot disagree. */
#ifndef COVEY_RUNTIME_BASE_BLOB_WRITER_H
#define COVEY_RUNTIME_BASE_BLOB_WRITER_H

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

typedef struct covey_blob_writer {
    unsigned char *bytes; /* NULL to compute only the size and the digest */
    size_t size;
    uint64_t digest;
} covey_blob_writer;

/* Each call's bytes are hashed separately, so the digest depends on how the bytes are split up. */
static inline void covey_blob_writer_put(covey_blob_writer *writer, const void *bytes, size_t size)
{
    if (writer->bytes)
        memcpy(writer->bytes + writer->size, bytes, size);
    writer->digest = XXH3_64bits_withSeed(bytes, size, writer->digest);
    writer->size += size;
}

#endif
