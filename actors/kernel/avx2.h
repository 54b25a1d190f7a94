/* The operations that vector.h describes, on eight lanes. */
#ifndef COVEY_ACTORS_KERNEL_AVX2_H
#define COVEY_ACTORS_KERNEL_AVX2_H

#include <immintrin.h>

#define LANES 8
#define KERNEL(name) name##_avx2

typedef __m256 floats;
typedef uint32_t words __attribute__((vector_size(32)));
typedef words mask;

INLINE words all_words(uint32_t word) { return (words)_mm256_set1_epi32((int)word); }
INLINE floats to_floats(words signed_words) { return _mm256_cvtepi32_ps((__m256i)signed_words); }
INLINE words round_to_words(floats values) { return (words)_mm256_cvtps_epi32(values); }
INLINE floats root(floats values) { return _mm256_sqrt_ps(values); }
INLINE floats larger(floats a, floats b) { return _mm256_max_ps(a, b); }
INLINE words larger_words(words a, words b)
{
    return (words)_mm256_max_epu32((__m256i)a, (__m256i)b);
}
INLINE floats smaller(floats a, floats b) { return _mm256_min_ps(a, b); }

INLINE mask less(floats a, floats b) { return (mask)(a < b); }
INLINE mask less_where(mask where, floats a, floats b) { return where & (mask)(a < b); }
INLINE mask not_less_where(mask where, floats a, floats b) { return where & (mask)(a >= b); }
INLINE mask greater_signed(words a, words b)
{
    return (mask)_mm256_cmpgt_epi32((__m256i)a, (__m256i)b);
}
INLINE mask differ(words a, words b) { return (mask)(a != b); }
INLINE mask overlap_where(mask where, words a, words b) { return where & (mask)((a & b) != 0); }
INLINE uint32_t lanes_of(mask where) { return (uint32_t)_mm256_movemask_ps((floats)where); }

INLINE floats choose(mask where, floats yes, floats no)
{
    return (floats)((where & (words)yes) | (~where & (words)no));
}
INLINE words add_where(mask where, words sum, words term) { return sum + (where & term); }

/* AVX2 shuffles within halves, so each of these has to cross between them as well. */
INLINE words cross(floats pairs) { return (words)_mm256_permute4x64_pd((__m256d)pairs, 0xd8); }
INLINE words evens(words a, words b)
{
    return cross(_mm256_shuffle_ps((floats)a, (floats)b, 0x88));
}
INLINE words odds(words a, words b) { return cross(_mm256_shuffle_ps((floats)a, (floats)b, 0xdd)); }
INLINE words zip_low(words a, words b)
{
    return (words)_mm256_unpacklo_ps((floats)cross((floats)a), (floats)cross((floats)b));
}
INLINE words zip_high(words a, words b)
{
    return (words)_mm256_unpackhi_ps((floats)cross((floats)a), (floats)cross((floats)b));
}

#endif
