/* A bit plane has one bit for each cell of a map, line after line, with one unused bit between
 * lines and an unused line at each end. The unused bits stand for walls, so no step or scan needs a
 * bounds check. */
#ifndef COVEY_ACTORS_PATH_BIT_PLANE_H
#define COVEY_ACTORS_PATH_BIT_PLANE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "actors/inline.h"

typedef struct covey_plane_shape {
    int32_t stride; /* bits from one line to the next */
    int32_t origin; /* the bit of the first cell */
    size_t bytes;
} covey_plane_shape;

/* The margins make it safe to read a word that is one line away from any word that holds a cell. */
static inline covey_plane_shape covey_plane_shape_of(uint32_t line_length, uint32_t lines)
{
    enum {
        MARGIN = 192
    };
    int32_t stride = (int32_t)line_length + 1;
    size_t bits = (size_t)stride * (lines + 2) + MARGIN + MARGIN;
    return (covey_plane_shape){stride, MARGIN + stride, (bits + 63) / 64 * 8};
}

INLINE int32_t covey_plane_bit(covey_plane_shape shape, int32_t along, int32_t line)
{
    return shape.origin + line * shape.stride + along;
}

INLINE uint64_t covey_little_endian(uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return __builtin_bswap64(word);
#else
    return word;
#endif
}

INLINE uint64_t covey_plane_load(const uint8_t *plane, int32_t byte)
{
    uint64_t word;
    memcpy(&word, plane + byte, sizeof word);
    return covey_little_endian(word);
}

INLINE void covey_plane_store(uint8_t *plane, int32_t byte, uint64_t word)
{
    word = covey_little_endian(word);
    memcpy(plane + byte, &word, sizeof word);
}

INLINE bool covey_plane_has(const uint8_t *plane, int32_t bit)
{
    return plane[bit >> 3] >> (bit & 7) & 1;
}

/* Returns at least 57 bits from `bit` on, followed by zeros. */
INLINE uint64_t covey_plane_peek(const uint8_t *plane, int32_t bit)
{
    return covey_plane_load(plane, bit >> 3) >> (bit & 7);
}

/* Returns the 64 bits from `bit` on. */
static inline uint64_t covey_plane_read(const uint8_t *plane, int32_t bit)
{
    int32_t byte = (bit >> 6) * 8, shift = bit & 63;
    return covey_plane_load(plane, byte) >> shift | covey_plane_load(plane, byte + 8)
                                                        << 1 << (63 - shift);
}

/* Replaces `count` bits, where `count` is from 1 to 64. */
static inline void covey_plane_write(uint8_t *plane, int32_t bit, int32_t count, uint64_t bits)
{
    int32_t byte = (bit >> 6) * 8, shift = bit & 63;
    uint64_t mask = UINT64_MAX >> (-count & 63);
    bits &= mask;
    covey_plane_store(plane, byte,
                      (covey_plane_load(plane, byte) & ~(mask << shift)) | bits << shift);
    covey_plane_store(plane, byte + 8,
                      (covey_plane_load(plane, byte + 8) & ~(mask >> 1 >> (63 - shift))) |
                          bits >> 1 >> (63 - shift));
}

/* Returns the nearest set bit after `bit`, or the nearest clear bit if `flip` is all ones. There
 * must be such a bit. */
INLINE int32_t covey_plane_next(const uint8_t *plane, int32_t bit, uint64_t flip)
{
    for (bit++;; bit = (bit & ~7) + 64) {
        uint64_t word = (covey_plane_load(plane, bit >> 3) ^ flip) >> (bit & 7);
        if (word)
            return bit + __builtin_ctzll(word);
    }
}

/* Works like covey_plane_next, but searches backwards. */
INLINE int32_t covey_plane_previous(const uint8_t *plane, int32_t bit, uint64_t flip)
{
    for (bit--;; bit = (bit | 7) - 64) {
        uint64_t word = (covey_plane_load(plane, (bit >> 3) - 7) ^ flip) << (~bit & 7);
        if (word)
            return bit - __builtin_clzll(word);
    }
}

/* Counts the bits between `bit` and the nearest set bit in a direction, or the nearest clear bit if
 * `flip` is all ones. It returns 56 at most. */
INLINE int32_t covey_plane_streak(const uint8_t *plane, int32_t bit, int32_t direction,
                                  uint64_t flip)
{
    bit += direction;
    if (direction > 0)
        return __builtin_ctzll((covey_plane_peek(plane, bit) ^ flip) | UINT64_C(1) << 56);
    return __builtin_clzll((covey_plane_load(plane, (bit >> 3) - 7) ^ flip) << (~bit & 7) |
                           1U << 7);
}

#endif
