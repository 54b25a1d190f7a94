/* Writes numbers, names, layouts and records as portable bytes, for snapshots and journals.
 *
 * Numbers are little-endian, and a name is a u8 length and that many bytes. "Fields" are a u32
 * count and, for each, its name, u8 type and u32 elements. A record is its fields' elements in that
 * order. A blob is the name of its type, a u64 size, and the bytes that the type saved. */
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

/* Copies plain fields between records and their portable bytes, many fields and records at once. */

static inline bool covey_is_reference(const covey_field *field)
{
    return field->type == COVEY_ID || field->type == COVEY_BLOB;
}

/* Plain fields that lie end to end, both in a record and in its bytes. */
typedef struct covey_field_span {
    uint32_t offset, size;
    uint32_t width; /* of its elements, which matters only on a big-endian machine */
} covey_field_span;

static inline covey_field_span covey_field_span_of(const covey_field *field)
{
    return (covey_field_span){field->offset, field->size, covey_field_width(field->type)};
}

/* False if the field cannot be part of it. */
static inline bool covey_field_span_extend(covey_field_span *span, const covey_field *field)
{
    bool fits = COVEY_LITTLE_ENDIAN && field->offset == span->offset + span->size;
    span->size += fits ? field->size : 0;
    return fits;
}

/* Copies `count` of a strip, in either direction. A stride is the distance from one to the next. */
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
