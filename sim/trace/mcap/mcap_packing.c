/* zstd keeps its choice of allocator outside its stable interface, though its shared library
 * exports it. Only this file reaches there. */
#define ZSTD_STATIC_LINKING_ONLY
#include "sim/trace/mcap/mcap_packing.h"

static void *allocate(void *allocator, size_t size)
{
    return covey_allocate(allocator, 1, size);
}

static void release(void *allocator, void *block)
{
    covey_release(allocator, block);
}

ZSTD_CCtx *covey_mcap_new_packer(covey_allocator *allocator)
{
    return ZSTD_createCCtx_advanced((ZSTD_customMem){allocate, release, allocator});
}

ZSTD_DCtx *covey_mcap_new_unpacker(covey_allocator *allocator)
{
    return ZSTD_createDCtx_advanced((ZSTD_customMem){allocate, release, allocator});
}
