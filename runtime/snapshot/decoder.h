/* Reads what an encoder wrote, trusting none of it. After the first fault every read gives zeros,
 * which end every loop, so a caller need look at the status only before it acts. */
#ifndef COVEY_RUNTIME_SNAPSHOT_DECODER_H
#define COVEY_RUNTIME_SNAPSHOT_DECODER_H

#include <covey/network.h>

#include "runtime/base/buffer.h"
#include "runtime/store/blobs.h"
#include "runtime/store/layout.h"

/* Starts as zeros below `get_reference`, which only records need. */
typedef struct covey_decoder covey_decoder;
struct covey_decoder {
    covey_cursor cursor;
    const char *subject; /* what errors call the bytes, such as "snapshot" */
    covey_error *error;
    const covey_allocator *allocator;
    uint64_t (*get_reference)(covey_decoder *in, covey_field_type type);

    covey_status status;
    const covey_field **fields; /* of the stored layouts */
    size_t field_count, field_capacity;
};

/* A layout of this runtime, and those of its fields that the bytes have, in their order. */
typedef struct covey_stored_layout {
    const covey_layout *layout;
    size_t first_field, field_count;
    size_t packed_size;
    bool has_references;
} covey_stored_layout;

void covey_decoder_clear(covey_decoder *in);

/* ---- Faults. Those that return a bool say whether there has been none. ---- */

/* For a status whose error has been set. COVEY_OK does nothing. */
void covey_decoder_fail(covey_decoder *in, covey_status status);
bool covey_require(covey_decoder *in, bool is_sound);
bool covey_require_memory(covey_decoder *in, bool is_had);
/* Says that this runtime has no such thing. `what` is a phrase such as "a field". */
void covey_decoder_fail_unknown(covey_decoder *in, const char *what, const char *name);
/* As covey_reserve. */
bool covey_decoder_reserve(covey_decoder *in, void *array, size_t *capacity, size_t count,
                           size_t size);

/* ---- Reading ---- */

/* NULL after a fault. */
static inline const unsigned char *covey_get_bytes(covey_decoder *in, uint64_t size)
{
    covey_cursor taken = covey_cursor_take(&in->cursor, size);
    if (taken.failed)
        covey_require(in, false);
    return taken.at;
}

static inline uint64_t covey_get(covey_decoder *in, uint32_t width)
{
    const unsigned char *bytes = covey_get_bytes(in, width);
    return bytes ? covey_unpack(bytes, width) : 0;
}

typedef struct covey_name {
    char text[COVEY_MAX_NAME + 1];
} covey_name;

covey_name covey_get_name(covey_decoder *in);
/* A NULL layout has no fields. */
covey_stored_layout covey_get_fields(covey_decoder *in, const covey_layout *layout);
/* Passes over fields that the layout, which may be NULL, could not take, and says whether it did.
 */
bool covey_skip_unfit_fields(covey_decoder *in, const covey_layout *layout);
/* Into records that are zeros, as a field that was not stored stays. NULL only checks them. */
void covey_get_records(covey_decoder *in, const covey_stored_layout *stored, void *records,
                       size_t count);
/* A new blob; or, unless it is wanted, 0. */
covey_blob covey_get_blob(covey_decoder *in, covey_blobs *blobs, bool is_wanted);
/* Reads a network's latency, jitter, loss and flags. */
void covey_get_conditions(covey_decoder *in, covey_network *network);

#endif
