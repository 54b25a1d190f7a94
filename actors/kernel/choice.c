#include "actors/kernel/kernel.h"

#ifdef COVEY_X86_KERNELS
#define ON_X86(value, otherwise) (value)
#else
#define ON_X86(value, otherwise) (otherwise)
#endif

/* The widest first. */
static const covey_kernel kernels[] = {
    {"avx512", ON_X86(covey_look_avx512, NULL), ON_X86(covey_steer_avx512, NULL)},
    {"avx2", ON_X86(covey_look_avx2, NULL), ON_X86(covey_steer_avx2, NULL)},
    {"scalar", covey_look_scalar, covey_steer_scalar},
};

covey_status covey_kernel_choose(const char *name, const covey_kernel **kernel, covey_error *error)
{
    const bool runs[COVEY_COUNT(kernels)] = {ON_X86(__builtin_cpu_supports("avx512f"), false),
                                             ON_X86(__builtin_cpu_supports("avx2"), false), true};
    size_t widest = 0;
    while (!runs[widest])
        widest++;
    *kernel = &kernels[widest];
    if (!name || !*name)
        return COVEY_OK;

    for (size_t i = 0; i < COVEY_COUNT(kernels); i++) {
        if (strcmp(name, kernels[i].name) != 0)
            continue;
        if (!runs[i])
            return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                                   "this processor cannot run the %s kernel; use %s, which gives "
                                   "the same results, or leave COVEY_SIMD unset",
                                   name, kernels[widest].name);
        *kernel = &kernels[i];
        return COVEY_OK;
    }
    return covey_error_set(
        error, COVEY_ERROR_ARGUMENT,
        "there is no kernel called '%s'; COVEY_SIMD may be scalar, avx2 or avx512", name);
}
