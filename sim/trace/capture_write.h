/* A tap that writes what it sees into a trace. */
#ifndef COVEY_SIM_TRACE_CAPTURE_WRITE_H
#define COVEY_SIM_TRACE_CAPTURE_WRITE_H

#include "sim/trace/recorder.h"

/* NULL if there is no memory. Any later failure is the recorder's. */
covey_captor *covey_captor_new(covey_runtime *runtime, covey_recorder *recorder);
/* NULL is allowed. */
void covey_captor_destroy(covey_captor *captor);

#endif
