/* Copies plain fields between records and their portable bytes, many fields and records at once. */
#ifndef COVEY_RUNTIME_SNAPSHOT_ENCODER_STRIP_H
#define COVEY_RUNTIME_SNAPSHOT_ENCODER_STRIP_H

#include <covey/bytes.h>

#include "runtime/store/layout.h"

static inline bool covey_is_reference(const covey_field *field)
{
    return field->type == COVEY_ID || field->type == COVEY_BLOB;
}

/* Plain fields that lie end to end, both in a record and in its bytes. */
typedef struct covey_strip {
    uint32_t offset, size;
    uint32_t width; /* of its elements, which matters only on a big-endian machine */
} covey_strip;

static inline covey_strip covey_strip_of(const covey_field *field)
{
    return (covey_strip){field->offset, field->size, covey_field_width(field->type)};
}

/* False if the field cannot be part of it. */
static inline bool covey_strip_extend(covey_strip *strip, const covey_field *field)
{
    bool fits = COVEY_LITTLE_ENDIAN && field->offset == strip->offset + strip->size;
    strip->size += fits ? field->size : 0;
    return fits;
}

/* Copies `count` of a strip, in either direction. A stride is the distance from one to the next. */
static inline void covey_strip_copy(covey_strip strip, unsigned char *to, size_t to_stride,
                                    const unsigned char *from, size_t from_stride, size_t count)
{
    if (COVEY_LITTLE_ENDIAN && to_stride == strip.size && from_stride == strip.size) {
        memcpy(to, from, count * strip.size);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        unsigned char *copy = to + i * to_stride;
        const unsigned char *original = from + i * from_stride;
        if (COVEY_LITTLE_ENDIAN)
            memcpy(copy, original, strip.size);
        else
            for (uint32_t at = 0; at < strip.size; at += strip.width)
                covey_pack(copy + at, strip.width, covey_element_load(original + at, strip.width));
    }
}

#endif
