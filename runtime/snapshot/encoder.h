/* Writes names, layouts, records and blobs as portable bytes. Snapshots and journals use all of
 * these encodings, and scenes use some. decoder.h reads them back.
 *
 *   number   little-endian
 *   name     a u8 length, and that many bytes
 *   fields   a u32 count, and for each field its name, u8 type and u32 number of elements
 *   record   the elements of its fields, in the order of the fields
 *   blob     the name of its type, a u64 size, and the bytes that the type saved */
#ifndef COVEY_RUNTIME_SNAPSHOT_ENCODER_H
#define COVEY_RUNTIME_SNAPSHOT_ENCODER_H

#include <covey/network.h>

#include "runtime/base/buffer.h"
#include "runtime/store/blobs.h"
#include "runtime/store/layout.h"

/* Writes an id or a blob's handle. These mean nothing outside their runtime, so each format has its
 * own way to store them. */
typedef void covey_reference_writer(covey_buffer *out, covey_field_type type, uint64_t bits);

void covey_put_name(covey_buffer *out, const char *name);
/* A NULL layout has no fields. */
void covey_put_fields(covey_buffer *out, const covey_layout *layout);
void covey_put_records(covey_buffer *out, covey_reference_writer *put_reference,
                       const covey_layout *layout, const void *records, size_t count);
void covey_put_blob(covey_buffer *out, const covey_blob_entry *blob);
/* Writes a network's u32 latency, u32 jitter, f64 loss and u32 flags. */
void covey_put_conditions(covey_buffer *out, const covey_network *network);

/* ---- Copying fields between a struct and its encoding. The decoder uses these too. ---- */

/* Ids and blobs are references, and are encoded one by one. All other fields are plain. */
static inline bool covey_is_reference(const covey_field *field)
{
    return field->type == COVEY_ID || field->type == COVEY_BLOB;
}

/* Plain fields that are contiguous both in the struct and in the encoding, so that one memcpy can
 * move them all. */
typedef struct covey_field_span {
    uint32_t offset, size;
    uint32_t width; /* bytes in each element; needed only on a big-endian machine */
} covey_field_span;

static inline covey_field_span covey_field_span_of(const covey_field *field)
{
    return (covey_field_span){field->offset, field->size, covey_field_width(field->type)};
}

/* Adds a field to the end of the span if it is contiguous with it, and returns whether it did. */
static inline bool covey_field_span_extend(covey_field_span *span, const covey_field *field)
{
    bool fits = COVEY_LITTLE_ENDIAN && field->offset == span->offset + span->size;
    span->size += fits ? field->size : 0;
    return fits;
}

/* Copies one span of each of `count` records, to encode or to decode them. A stride is the distance
 * in bytes from one record to the next. */
static inline void covey_field_span_copy(covey_field_span span, unsigned char *to, size_t to_stride,
                                         const unsigned char *from, size_t from_stride,
                                         size_t count)
{
    if (COVEY_LITTLE_ENDIAN && to_stride == span.size && from_stride == span.size) {
        memcpy(to, from, count * span.size);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        unsigned char *copy = to + i * to_stride;
        const unsigned char *original = from + i * from_stride;
        if (COVEY_LITTLE_ENDIAN)
            memcpy(copy, original, span.size);
        else
            for (uint32_t at = 0; at < span.size; at += span.width)
                covey_pack(copy + at, span.width, covey_element_load(original + at, span.width));
    }
}

#endif
