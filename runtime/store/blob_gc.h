/* The garbage collector for blobs. */
#ifndef COVEY_RUNTIME_STORE_BLOB_GC_H
#define COVEY_RUNTIME_STORE_BLOB_GC_H

#include "runtime/runtime.h"

/* Frees the blobs that nothing refers to. Call it between ticks. It does nothing until enough new
 * blobs have been made to be worth the search, so its cost is proportional to allocation. */
void covey_collect_blobs(covey_runtime *runtime);

#endif
