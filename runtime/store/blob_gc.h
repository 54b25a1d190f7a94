/* Frees the blobs that nothing holds. It can find every handle, since all of them are declared. */
#ifndef COVEY_RUNTIME_STORE_BLOB_GC_H
#define COVEY_RUNTIME_STORE_BLOB_GC_H

#include "runtime/runtime.h"

/* For between ticks. It waits until the new blobs are worth the search, so that its cost follows
 * what is made. */
void covey_collect_blobs(covey_runtime *runtime);

#endif
