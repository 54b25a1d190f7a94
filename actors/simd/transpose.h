/* Transposes LANES records of eight 32-bit words into eight vectors, one for each word, and back.
 * The compiler drops the work for words that are never used. */
#ifndef COVEY_ACTORS_SIMD_TRANSPOSE_H
#define COVEY_ACTORS_SIMD_TRANSPOSE_H

#include "actors/simd/simd.h"

#include <assert.h>

#define RECORD_WORDS 8
#define RECORD_SIZE (RECORD_WORDS * sizeof(uint32_t))
#define HALF_WORDS (RECORD_WORDS / 2)
#define HALF_SIZE (RECORD_SIZE / 2)
/* The index of a member among a record's words. */
#define WORD(record, member) (offsetof(record, member) / sizeof(uint32_t))
/* The index of a member among a record's last eight words. */
#define TAIL_WORD(record, member)                                                                  \
    (WORD(record, member) + RECORD_WORDS - sizeof(record) / sizeof(uint32_t))

#define EACH_LANE(lane) UNROLLED for (size_t lane = 0; (lane) < LANES; (lane)++)

static_assert(sizeof(covey_boid) == RECORD_SIZE && sizeof(covey_answer) == RECORD_SIZE &&
                  sizeof(covey_packed_boid) == RECORD_SIZE &&
                  sizeof(covey_perception) == RECORD_SIZE &&
                  sizeof(covey_steering) == RECORD_SIZE && sizeof(covey_sighting) == RECORD_SIZE &&
                  sizeof(covey_bias) == RECORD_SIZE && sizeof(covey_nearest_boid) == RECORD_SIZE,
              "the kernels transpose records of eight words");

typedef struct columns {
    words word[RECORD_WORDS];
} columns;

/* These two load and store the four words at an offset in each lane's record. */

#if LANES == 1
INLINE void load_half(const char *const records[], size_t offset, words half[HALF_WORDS])
{
    memcpy(half, records[0] + offset, HALF_SIZE);
}

INLINE void store_half(char *const records[], size_t offset, const words half[HALF_WORDS])
{
    memcpy(records[0] + offset, half, HALF_SIZE);
}
#else
INLINE void transpose(words a, words b, words c, words d, words out[HALF_WORDS])
{
    out[0] = evens(evens(a, b), evens(c, d));
    out[1] = evens(odds(a, b), odds(c, d));
    out[2] = odds(evens(a, b), evens(c, d));
    out[3] = odds(odds(a, b), odds(c, d));
}

INLINE void load_half(const char *const records[], size_t offset, words half[HALF_WORDS])
{
    transpose(load_fours(records, offset), load_fours(records + 1, offset),
              load_fours(records + 2, offset), load_fours(records + 3, offset), half);
}

INLINE void store_half(char *const records[], size_t offset, const words half[HALF_WORDS])
{
    words rows[HALF_WORDS];
    transpose(half[0], half[1], half[2], half[3], rows);
    UNROLLED
    for (size_t i = 0; i < HALF_WORDS; i++)
        store_fours(records + i, offset, rows[i]);
}
#endif

INLINE columns load_from(const char *const records[LANES], size_t offset)
{
    columns out;
    load_half(records, offset, out.word);
    load_half(records, offset + HALF_SIZE, out.word + HALF_WORDS);
    return out;
}

INLINE void store_to(char *const records[LANES], size_t offset, columns in)
{
    store_half(records, offset, in.word);
    store_half(records, offset + HALF_SIZE, in.word + HALF_WORDS);
}

/* Stores four words in each of LANES consecutive records, starting at the address `first`. */
INLINE void store_halves(void *first, size_t size, const words half[HALF_WORDS])
{
    char *records[LANES];
    EACH_LANE (lane)
        records[lane] = (char *)first + lane * size;
    store_half(records, 0, half);
}

OUT_OF_LINE void fill_lanes(char heads[LANES][RECORD_SIZE], const char *records, size_t size,
                            uint32_t count)
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        memcpy(heads[lane], records + (lane < count ? lane : count - 1) * size, RECORD_SIZE);
}

/* Loads the first eight words of `count` records of any size. The last record is repeated in any
 * lanes that are left over. */
INLINE columns load_heads(const void *first, size_t size, uint32_t count)
{
    char heads[LANES][RECORD_SIZE];
    if (LANES > 1 && count < LANES) {
        fill_lanes(heads, first, size, count);
        first = heads;
        size = RECORD_SIZE;
    }
    const char *records[LANES];
    EACH_LANE (lane)
        records[lane] = (const char *)first + lane * size;
    return load_from(records, 0);
}

INLINE columns load_tails(const void *records, size_t size, uint32_t count)
{
    return load_heads((const char *)records + size - RECORD_SIZE, size, count);
}

/* Prefetches the LANES records that lie `bytes` further on. */
INLINE void fetch_vector(const void *first, size_t bytes)
{
    UNROLLED
    for (size_t at = 0; at < LANES * RECORD_SIZE; at += 64)
        covey_prefetch_ahead(first, bytes + at);
}

/* Loads the same record into every lane. */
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

/* Loads into each lane the record of a table that the low byte of `places` selects. */
OUT_OF_LINE columns pick_records(const void *table, words places)
{
    uint32_t place[LANES];
    const char *records[LANES];
    memcpy(place, &places, sizeof place);
    EACH_LANE (lane)
        records[lane] = (const char *)table + (place[lane] & 255) * RECORD_SIZE;
    return load_from(records, 0);
}

#endif
