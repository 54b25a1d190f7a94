/* The names and layouts that captured messages refer to, held by a runtime with no actors. */
#ifndef COVEY_SIM_TRACE_CAPTURE_READ_LEGEND_H
#define COVEY_SIM_TRACE_CAPTURE_READ_LEGEND_H

#include <covey/reflect.h>

#include "sim/trace/mcap/mcap_record.h"
#include "sim/io/diagnostics_store.h"

typedef struct covey_blob_stand_in covey_blob_stand_in;

/* Starts as zeros but for the store's allocator. */
typedef struct covey_legend {
    covey_store store;
    covey_runtime *runtime; /* NULL until a legend has been read */
    covey_mcap_span source;
    covey_layout *types;
    size_t type_count;
    covey_blob_stand_in *blob_types;
} covey_legend;

/* Each of these is COVEY_OK, COVEY_ERROR_INPUT or COVEY_ERROR_MEMORY. */

/* Replaces the legend, unless it is the same. */
covey_status covey_legend_read(covey_legend *legend, covey_mcap_span source);
/* Takes a blob's description, and makes one that answers to it. */
covey_status covey_legend_take_blob(covey_legend *legend, covey_mcap_span *span, covey_blob *blob);

void covey_legend_release(covey_legend *legend);

#endif
