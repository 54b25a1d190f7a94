/* Steps a world on another thread, as a czmq actor, while the calling thread draws progress and
 * watches for interrupts.
 *
 * The actor sends its tick every few hundredths of a second, and finally says that it has finished.
 * The caller sends "STOP" to end the run early, and czmq's "$TERM" once the actor has finished. */
#ifndef COVEY_SIM_CLI_RUN_LOOP_H
#define COVEY_SIM_CLI_RUN_LOOP_H

#include "sim/cli/common/progress.h"
#include "sim/cli/run/outputs.h"
#include "sim/cli/run/realtime.h"

typedef struct run_result {
    double seconds;    /* the time spent stepping, not counting writing */
    bool is_over;      /* the run reached its end */
    covey_error error; /* its status is COVEY_OK unless the world failed */
} run_result;

/* Checks that there are enough threads and descriptors, because czmq aborts or hangs without them.
 * The check includes the outputs' descriptors, so call it before they are opened. */
exit_status run_loop_check_limits(void);

/* Steps the world until the run is over, the world or an output fails, or the user interrupts. If
 * `pacer` is NULL, the world runs as fast as it can. */
run_result run_loop(covey_world *world, run_outputs *outputs, progress *progress, pacer *pacer);

#endif
