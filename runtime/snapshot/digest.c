/* Digests of records for the state hash, in plain C and with AVX2. digest.h describes them. */
#include "runtime/snapshot/digest.h"

#include "runtime/base/mix.h"
#include "runtime/registry.h"
#include "runtime/store/layout.h"

#define NUMBER_STEP 0x9e3779b97f4a7c15
#define SCRAMBLER 0x85ebca77u

/* ---- Plain C, which is the definition ---- */

/* Returns the two odd keys for an element's low and high halves, as the halves of one number. */
static uint64_t keys_of(uint64_t field_key, uint32_t index)
{
    return covey_key_part(field_key, index) | 0x100000001;
}

static inline uint64_t weigh(uint64_t bits, uint64_t keys)
{
    return (bits & UINT32_MAX) * (keys & UINT32_MAX) + (bits >> 32) * (keys >> 32);
}

static inline uint64_t scramble(uint64_t value)
{
    value = (value & UINT32_MAX) * SCRAMBLER ^ (value >> 32 | value << 32);
    return (value & UINT32_MAX) * (value >> 32) + value;
}

static bool is_keyed(const covey_layout *layout, const covey_field *field)
{
    return layout->size <= 4 * COVEY_KEYED_WORDS && field->offset % 4 == 0 &&
           covey_field_width(field->type) >= 4 && field->type != COVEY_ID &&
           field->type != COVEY_BLOB;
}

/* An id or a blob is hashed by what it refers to, because its own number depends on the order in
 * which things were registered or made. */
static uint64_t portable_value(const covey_runtime *runtime, covey_field_type type, uint64_t bits)
{
    if (type == COVEY_ID)
        return covey_key_of_id(runtime, bits);
    return type == COVEY_BLOB ? covey_blob_key(&runtime->blobs, bits) : bits;
}

static void add_field(const covey_digester *digester, const covey_field *field,
                      const unsigned char *records, uint32_t count, uint64_t *digests)
{
    uint64_t field_key = covey_key_of_name(field->name);
    uint32_t width = covey_field_width(field->type);
    for (uint32_t index = 0; index < field->size / width; index++) {
        uint64_t keys = keys_of(field_key, index);
        const unsigned char *element = records + field->offset + (size_t)index * width;
        for (size_t i = 0; i < count; i++) {
            uint64_t bits = covey_element_load(element + i * digester->layout->size, width);
            digests[i] += weigh(portable_value(digester->runtime, field->type, bits), keys);
        }
    }
}

static uint64_t weigh_words(const covey_digester *digester, const unsigned char *record)
{
    uint64_t digest = 0;
    for (size_t word = 0; word < digester->layout->size / 4; word++)
        if (digester->keys[word])
            digest += covey_element_load(record + 4 * word, 4) * digester->keys[word];
    return digest;
}

/* ---- The same with AVX2, four records at a time. Each returns how many records it did. ---- */

#ifdef COVEY_X86_KERNELS
#include <immintrin.h>
#define VECTOR __attribute__((target("avx2")))

VECTOR static inline __m256i load(const void *place)
{
    return _mm256_loadu_si256(place);
}

/* Multiplying padding by 0 would be enough, but it is masked too so that memory checkers can see
 * that it is not used. */
VECTOR static inline __m256i weigh_row(const unsigned char *row, __m256i keys, __m256i unused)
{
    __m256i words = _mm256_andnot_si256(unused, load(row));
    return _mm256_add_epi64(
        _mm256_mul_epu32(words, keys),
        _mm256_mul_epu32(_mm256_srli_epi64(words, 32), _mm256_srli_epi64(keys, 32)));
}

VECTOR static inline __m256i add_pairs(__m256i a, __m256i b)
{
    return _mm256_add_epi64(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
}

VECTOR static uint32_t add_words_avx2(const covey_digester *digester, const unsigned char *records,
                                      uint32_t count, uint64_t *digests)
{
    /* A load of 32 bytes may reach into the next records, but must not go beyond the last one. */
    size_t size = digester->layout->size, beyond = (32 - size % 32) % 32;
    size_t left_out = (beyond + size - 1) / size;
    uint32_t done = count > left_out ? (uint32_t)(count - left_out) / 4 * 4 : 0;
    for (size_t start = 0; start < size; start += 32) {
        __m256i keys = load(&digester->keys[start / 4]);
        __m256i unused = _mm256_cmpeq_epi32(keys, _mm256_setzero_si256());
        for (size_t i = 0; i < done; i += 4) {
            const unsigned char *row = records + i * size + start;
            __m256i ab =
                add_pairs(weigh_row(row, keys, unused), weigh_row(row + size, keys, unused));
            __m256i cd = add_pairs(weigh_row(row + 2 * size, keys, unused),
                                   weigh_row(row + 3 * size, keys, unused));
            __m256i sums = _mm256_add_epi64(_mm256_blend_epi32(ab, cd, 0xf0),
                                            _mm256_permute2x128_si256(ab, cd, 0x21));
            _mm256_storeu_si256((void *)&digests[i], _mm256_add_epi64(sums, load(&digests[i])));
        }
    }
    return done;
}

VECTOR static uint32_t sum_avx2(uint64_t base, uint32_t count, const uint64_t *digests,
                                uint64_t *sum)
{
    uint64_t lanes[] = {base, base + NUMBER_STEP, base + 2 * NUMBER_STEP, base + 3 * NUMBER_STEP};
    __m256i bases = load(lanes), sums = _mm256_setzero_si256();
    const uint64_t stride = 4 * NUMBER_STEP;
    uint32_t done = 0;
    for (; done + 4 <= count; done += 4) {
        __m256i value = _mm256_add_epi64(bases, load(&digests[done]));
        value = _mm256_xor_si256(_mm256_mul_epu32(value, _mm256_set1_epi64x(SCRAMBLER)),
                                 _mm256_shuffle_epi32(value, 0xb1));
        value = _mm256_add_epi64(_mm256_mul_epu32(value, _mm256_srli_epi64(value, 32)), value);
        sums = _mm256_add_epi64(sums, value);
        bases = _mm256_add_epi64(bases, _mm256_set1_epi64x((long long)stride));
    }
    _mm256_storeu_si256((void *)lanes, sums);
    *sum = lanes[0] + lanes[1] + lanes[2] + lanes[3];
    return done;
}
#endif

/* ---- The digester ---- */

void covey_digester_init(covey_digester *digester, const covey_runtime *runtime,
                         const covey_layout *layout)
{
    *digester = (covey_digester){.runtime = runtime, .layout = layout};
#ifdef COVEY_X86_KERNELS
    digester->has_avx2 = __builtin_cpu_supports("avx2");
#endif
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const covey_field *field = &layout->fields[i];
        if (!is_keyed(layout, field)) {
            digester->has_unkeyed_fields = true;
            continue;
        }
        uint64_t field_key = covey_key_of_name(field->name);
        uint32_t width = covey_field_width(field->type);
        for (uint32_t index = 0; index < field->size / width; index++)
            covey_element_store((unsigned char *)digester->keys + field->offset +
                                    (size_t)index * width,
                                width, keys_of(field_key, index));
    }
}

void covey_digester_add(const covey_digester *digester, const void *records, uint32_t count,
                        uint64_t *digests)
{
    const covey_layout *layout = digester->layout;
    if (layout->size >= 4 && layout->size <= sizeof digester->keys) {
        size_t done = 0;
#ifdef COVEY_X86_KERNELS
        if (digester->has_avx2)
            done = add_words_avx2(digester, records, count, digests);
#endif
        for (; done < count; done++)
            digests[done] +=
                weigh_words(digester, (const unsigned char *)records + done * layout->size);
    }
    for (uint32_t i = 0; digester->has_unkeyed_fields && i < layout->field_count; i++)
        if (!is_keyed(layout, &layout->fields[i]))
            add_field(digester, &layout->fields[i], records, count, digests);
}

uint64_t covey_digester_sum(const covey_digester *digester, uint64_t key, uint32_t first,
                            uint32_t count, const uint64_t *digests)
{
    uint64_t base = key + (uint64_t)first * NUMBER_STEP, sum = 0, done = 0;
#ifdef COVEY_X86_KERNELS
    if (digester->has_avx2)
        done = sum_avx2(base, count, digests, &sum);
#else
    (void)digester;
#endif
    for (; done < count; done++)
        sum += scramble(base + done * NUMBER_STEP + digests[done]);
    return sum;
}
