/* Writes numbers, names, layouts and records as portable bytes, for snapshots and journals.
 *
 * Numbers are little-endian, and a name is a u8 length and that many bytes. "Fields" are a u32
 * count and, for each, its name, u8 type and u32 elements. A record is its fields' elements in that
 * order. A blob is the name of its type, a u64 size, and the bytes that the type saved. */
#ifndef COVEY_RUNTIME_SNAPSHOT_ENCODER_H
#define COVEY_RUNTIME_SNAPSHOT_ENCODER_H

#include <covey/bytes.h>

#include "runtime/store/blobs.h"

/* Starts as zeros but for the allocator and, if it is to write records, `put_reference`. */
typedef struct covey_encoder covey_encoder;
struct covey_encoder {
    const covey_allocator *allocator;
    /* Writes an id or a blob's handle, which mean nothing outside their runtime. */
    void (*put_reference)(covey_encoder *out, covey_field_type type, uint64_t bits);
    bool is_measuring; /* only `size` changes */
    bool out_of_memory;
    unsigned char *bytes;
    size_t size, capacity;
};

/* Adds bytes for the caller to fill in. NULL while measuring, and once there is no memory. */
static inline unsigned char *covey_put_room(covey_encoder *out, size_t size)
{
    if (!out->is_measuring && size > out->capacity - out->size)
        out->out_of_memory |=
            !covey_reserve(out->allocator, &out->bytes, &out->capacity, out->size + size, 1);
    if (out->out_of_memory || !size)
        return NULL;
    out->size += size;
    return out->is_measuring ? NULL : out->bytes + out->size - size;
}

static inline void covey_put(covey_encoder *out, uint32_t width, uint64_t value)
{
    unsigned char *room = covey_put_room(out, width);
    if (room)
        covey_pack(room, width, value);
}

void covey_put_bytes(covey_encoder *out, const void *bytes, size_t size);
void covey_put_name(covey_encoder *out, const char *name);
/* Text of any length, after a u32 of that. */
void covey_put_text(covey_encoder *out, const char *text);
/* NULL has none. */
void covey_put_fields(covey_encoder *out, const covey_layout *layout);
void covey_put_records(covey_encoder *out, const covey_layout *layout, const void *records,
                       size_t count);
void covey_put_blob(covey_encoder *out, const covey_blob_entry *blob);

#endif
