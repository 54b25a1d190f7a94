/* The operations that vector.h describes, on sixteen lanes. */
#ifndef COVEY_ACTORS_KERNEL_AVX512_H
#define COVEY_ACTORS_KERNEL_AVX512_H

#include <immintrin.h>

#define LANES 16
#define KERNEL(name) name##_avx512

typedef __m512 floats;
typedef uint32_t words __attribute__((vector_size(64)));
typedef __mmask16 mask;

INLINE words all_words(uint32_t word) { return (words)_mm512_set1_epi32((int)word); }
INLINE floats to_floats(words signed_words) { return _mm512_cvtepi32_ps((__m512i)signed_words); }
INLINE words round_to_words(floats values) { return (words)_mm512_cvtps_epi32(values); }
INLINE floats root(floats values) { return _mm512_sqrt_ps(values); }
INLINE floats larger(floats a, floats b) { return _mm512_max_ps(a, b); }
INLINE words larger_words(words a, words b)
{
    return (words)_mm512_max_epu32((__m512i)a, (__m512i)b);
}
INLINE floats smaller(floats a, floats b) { return _mm512_min_ps(a, b); }

INLINE mask less(floats a, floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE mask less_where(mask where, floats a, floats b)
{
    return _mm512_mask_cmp_ps_mask(where, a, b, _CMP_LT_OQ);
}
INLINE mask not_less_where(mask where, floats a, floats b)
{
    return _mm512_mask_cmp_ps_mask(where, a, b, _CMP_GE_OQ);
}
INLINE mask greater_signed(words a, words b)
{
    return _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b);
}
INLINE mask differ(words a, words b) { return _mm512_cmpneq_epi32_mask((__m512i)a, (__m512i)b); }
INLINE mask overlap_where(mask where, words a, words b)
{
    return _mm512_mask_test_epi32_mask(where, (__m512i)a, (__m512i)b);
}
INLINE uint32_t lanes_of(mask where) { return where; }

INLINE floats choose(mask where, floats yes, floats no)
{
    return _mm512_mask_mov_ps(no, where, yes);
}
INLINE words add_where(mask where, words sum, words term)
{
    return (words)_mm512_mask_add_epi32((__m512i)sum, where, (__m512i)sum, (__m512i)term);
}

INLINE words pick(words a, words b, words places)
{
    return (words)_mm512_permutex2var_epi32((__m512i)a, (__m512i)places, (__m512i)b);
}

#define EVEN_PLACES ((words){0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30})
#define ZIPPED_PLACES ((words){0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23})

INLINE words evens(words a, words b) { return pick(a, b, EVEN_PLACES); }
INLINE words odds(words a, words b) { return pick(a, b, EVEN_PLACES + 1); }
INLINE words zip_low(words a, words b) { return pick(a, b, ZIPPED_PLACES); }
INLINE words zip_high(words a, words b) { return pick(a, b, ZIPPED_PLACES + 8); }

#endif
