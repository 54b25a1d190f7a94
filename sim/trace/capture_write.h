/* A tap that writes every message into a trace. */
#ifndef COVEY_SIM_TRACE_CAPTURE_WRITE_H
#define COVEY_SIM_TRACE_CAPTURE_WRITE_H

#include "sim/trace/recorder.h"

/* Returns NULL if there is no memory. Any later failure stops the recorder. */
covey_capture_writer *covey_capture_writer_new(covey_runtime *runtime, covey_recorder *recorder);
/* `writer` may be NULL. */
void covey_capture_writer_destroy(covey_capture_writer *writer);

#endif
