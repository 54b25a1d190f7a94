/* INLINE and UNROLLED force the innermost steps of a loop to be inlined and unrolled, so that their
 * arguments fold into constants. Under a sanitizer the resulting functions take minutes to compile,
 * so there, and without optimisation, they force nothing. */
#ifndef COVEY_ACTORS_INLINE_H
#define COVEY_ACTORS_INLINE_H

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(undefined_behavior_sanitizer)
#define COVEY_SANITIZED
#endif
#endif

#if defined(COVEY_SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||   \
    !defined(__OPTIMIZE__)
#define INLINE static inline __attribute__((cold))
#define UNROLLED
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")
#endif

#endif
