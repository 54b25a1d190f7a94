/* zstd's contexts, on the host's allocator, which must outlive them. NULL if there is no room. */
#ifndef COVEY_SIM_TRACE_MCAP_MCAP_PACKING_H
#define COVEY_SIM_TRACE_MCAP_MCAP_PACKING_H

#include <covey/base.h>

#include <zstd.h>

ZSTD_CCtx *covey_mcap_new_packer(covey_allocator *allocator);
ZSTD_DCtx *covey_mcap_new_unpacker(covey_allocator *allocator);

#endif
