/* Packs numbers into little-endian bytes and back, as snapshots and traces store them. The `save`
 * and `load` of a blob type can use these too. */
#ifndef COVEY_BYTES_H
#define COVEY_BYTES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define COVEY_LITTLE_ENDIAN 1
#else
#define COVEY_LITTLE_ENDIAN 0
#endif

/* Writes the low `width` bytes of a number, where `width` is at most 8. Returns the address after
 * them. */
static inline unsigned char *covey_pack(unsigned char *bytes, size_t width, uint64_t value)
{
    if (COVEY_LITTLE_ENDIAN)
        memcpy(bytes, &value, width);
    else
        for (size_t i = 0; i < width; i++)
            bytes[i] = (unsigned char)(value >> (8 * i));
    return bytes + width;
}

static inline uint64_t covey_unpack(const unsigned char *bytes, size_t width)
{
    uint64_t value = 0;
    if (COVEY_LITTLE_ENDIAN)
        memcpy(&value, bytes, width);
    else
        for (size_t i = 0; i < width; i++)
            value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

static inline unsigned char *covey_pack_double(unsigned char *bytes, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return covey_pack(bytes, sizeof bits, bits);
}

static inline double covey_unpack_double(const unsigned char *bytes)
{
    uint64_t bits = covey_unpack(bytes, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
