/* The vectors that a kernel is written in, for the instruction set that it is being built for.
 *
 * `floats` and `words` have LANES lanes and take C's arithmetic operators; a `mask` has a truth for
 * each lane. `evens` and `odds` take every other lane of two vectors laid end to end, and `zip_low`
 * and `zip_high` undo that. */
#ifndef COVEY_ACTORS_KERNEL_VECTOR_H
#define COVEY_ACTORS_KERNEL_VECTOR_H

#include "actors/inline.h"
#include "actors/kernel/kernel.h"

#include <assert.h>

/* For what is large, and is not worth a copy in each caller. */
#define SHARED static __attribute__((noinline, unused))

#if defined(COVEY_KERNEL_AVX512)
#include "actors/kernel/avx512.h"
#elif defined(COVEY_KERNEL_AVX2)
#include "actors/kernel/avx2.h"
#else
#include "actors/kernel/scalar.h"
#endif

#define EACH_AXIS(axis, axes) UNROLLED for (size_t axis = 0; (axis) < (axes); (axis)++)

#define EXPONENT_BITS 0x7f800000

#define RECORD_WORDS 8
#define RECORD_SIZE (RECORD_WORDS * sizeof(uint32_t))
/* Which word of a record a member is. */
#define WORD(record, member) (offsetof(record, member) / sizeof(uint32_t))
/* And which of its last eight. */
#define TAIL_WORD(record, member)                                                                  \
    (WORD(record, member) + RECORD_WORDS - sizeof(record) / sizeof(uint32_t))

static_assert(sizeof(covey_boid) == RECORD_SIZE && sizeof(covey_answer) == RECORD_SIZE &&
                  sizeof(covey_spot) == RECORD_SIZE && sizeof(covey_sight) == RECORD_SIZE &&
                  sizeof(covey_steering) == RECORD_SIZE && sizeof(covey_sighting) == RECORD_SIZE &&
                  sizeof(covey_leaning) == RECORD_SIZE && sizeof(covey_target) == RECORD_SIZE,
              "the kernels transpose records of eight words");

INLINE floats as_floats(words bits)
{
    floats values;
    memcpy(&values, &bits, sizeof values);
    return values;
}

INLINE words as_words(floats values)
{
    words bits;
    memcpy(&bits, &values, sizeof bits);
    return bits;
}

INLINE floats all(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return as_floats(all_words(bits));
}

INLINE words load_words(const void *values)
{
    words loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

INLINE mask both(mask a, mask b) { return (mask)(a & b); }

INLINE mask either(mask a, mask b) { return (mask)(a | b); }

INLINE mask unless(mask a, mask b) { return (mask)(a ^ both(a, b)); }

/* The products are added from x on. */
INLINE floats dot(const floats a[], const floats b[], size_t axes)
{
    floats sum = a[0] * b[0] + a[1] * b[1];
    if (axes == 3)
        sum += a[2] * b[2];
    return sum;
}

/* LANES doubles, and the two words of each. `join` takes those in the order of memory. */
typedef struct halves {
    words low, high;
} halves;

#if LANES == 1
typedef double doubles;

INLINE doubles join(words first, words second)
{
    doubles value;
    memcpy(&value, (words[]){first, second}, sizeof value);
    return value;
}

INLINE halves split(doubles value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (halves){(uint32_t)bits, (uint32_t)(bits >> 32)};
}

INLINE doubles times_plus(doubles value, double factor, double term)
{
    return value * factor + term;
}
#else
typedef double some_doubles __attribute__((vector_size(sizeof(words))));
typedef struct doubles {
    some_doubles front, back;
} doubles;

INLINE doubles join(words first, words second)
{
    return (doubles){(some_doubles)zip_low(first, second), (some_doubles)zip_high(first, second)};
}

INLINE halves split(doubles values)
{
    words front = (words)values.front, back = (words)values.back;
    return (halves){evens(front, back), odds(front, back)};
}

INLINE doubles times_plus(doubles values, double factor, double term)
{
    return (doubles){values.front * factor + term, values.back * factor + term};
}
#endif

/* A record in each lane, with a vector for each of its words. */
typedef struct columns {
    words word[RECORD_WORDS];
} columns;

/* Three rounds of either of these transpose, since a record has 2^3 words. */
INLINE columns unzip(columns in)
{
    const words *w = in.word;
    return (columns){{evens(w[0], w[1]), evens(w[2], w[3]), evens(w[4], w[5]), evens(w[6], w[7]),
                      odds(w[0], w[1]), odds(w[2], w[3]), odds(w[4], w[5]), odds(w[6], w[7])}};
}

INLINE columns zip(columns in)
{
    const words *w = in.word;
    return (columns){{zip_low(w[0], w[4]), zip_high(w[0], w[4]), zip_low(w[1], w[5]),
                      zip_high(w[1], w[5]), zip_low(w[2], w[6]), zip_high(w[2], w[6]),
                      zip_low(w[3], w[7]), zip_high(w[3], w[7])}};
}

/* These read and write LANES records. */

INLINE columns load_records(const void *records)
{
    columns raw;
    UNROLLED
    for (size_t i = 0; i < RECORD_WORDS; i++)
        memcpy(&raw.word[i], (const char *)records + i * sizeof(words), sizeof(words));
    return unzip(unzip(unzip(raw)));
}

INLINE void store_records(void *records, columns in)
{
    columns raw = zip(zip(zip(in)));
    UNROLLED
    for (size_t i = 0; i < RECORD_WORDS; i++)
        memcpy((char *)records + i * sizeof(words), &raw.word[i], sizeof(words));
}

SHARED columns gather_records(const char *records, size_t size, uint32_t count)
{
    char heads[LANES][RECORD_SIZE];
    for (uint32_t lane = 0; lane < LANES; lane++)
        memcpy(heads[lane], records + (lane < count ? lane : count - 1) * size, RECORD_SIZE);
    return load_records(heads);
}

/* The first eight words of `count` records of any size. The last record fills any other lanes. */
INLINE columns load_heads(const void *records, size_t size, uint32_t count)
{
    if (LANES == 1 || (__builtin_constant_p(size) && size == RECORD_SIZE && count >= LANES))
        return load_records(records);
    return gather_records(records, size, count);
}

INLINE columns load_tails(const void *records, size_t size, uint32_t count)
{
    return load_heads((const char *)records + size - RECORD_SIZE, size, count);
}

/* The same record in every lane. */
INLINE columns repeat_record(const void *record)
{
    columns out;
    UNROLLED
    for (size_t i = 0; i < RECORD_WORDS; i++) {
        uint32_t word;
        memcpy(&word, (const char *)record + i * sizeof word, sizeof word);
        out.word[i] = all_words(word);
    }
    return out;
}

/* In each lane, the record of a table that the low byte of `places` picks. */
SHARED columns pick_records(const void *table, words places)
{
    uint32_t place[LANES];
    char records[LANES][RECORD_SIZE];
    memcpy(place, &places, sizeof place);
    for (int lane = 0; lane < LANES; lane++)
        memcpy(records[lane], (const char *)table + (place[lane] & 255) * RECORD_SIZE, RECORD_SIZE);
    return load_records(records);
}

#endif
