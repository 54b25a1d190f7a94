/* A tap that writes what it sees into a trace. */
#ifndef COVEY_SIM_TRACE_CAPTURE_WRITE_H
#define COVEY_SIM_TRACE_CAPTURE_WRITE_H

#include <covey/bytes.h>
#include <covey/reflect.h>

#include "sim/trace/recorder.h"

/* NULL if there is no memory. Any later failure is the recorder's. */
covey_capture_writer *covey_capture_writer_new(covey_runtime *runtime, covey_recorder *recorder);
/* NULL is allowed. */
void covey_capture_writer_destroy(covey_capture_writer *captor);

/* The records of the messages' channel, which docs/reference/trace-format.md describes. Each tick
 * begins with a legend, so that it can be read alone. */

/* The first byte of a record. */
enum {
    COVEY_CAPTURED_LEGEND = 0,
    COVEY_CAPTURED_MAIL = 1
};

/* The first byte of a list of ids. */
enum {
    COVEY_IDS_SAME = 0,
    COVEY_IDS_CONSECUTIVE = 1,
    COVEY_IDS_LISTED = 2
};

/* Messages are stored a byte position at a time, which compresses better and faster. This is where
 * in a message the field's byte number `plane` lies, counting each element's lowest byte first. */
static inline size_t covey_plane_offset(const covey_field *field, uint32_t width, uint32_t plane)
{
    return field->offset + (COVEY_LITTLE_ENDIAN ? plane : plane ^ (width - 1));
}

#endif
