/* Runs a world in a czmq actor, while the calling thread draws progress and minds interrupts.
 *
 *   the actor sends   its tick, every few hundredths of a second, and last that it has finished
 *   the caller sends  "STOP" to end the run early, and czmq's "$TERM" once it has finished */
#ifndef COVEY_SIM_CLI_RUN_LOOP_H
#define COVEY_SIM_CLI_RUN_LOOP_H

#include "sim/cli/common/progress.h"
#include "sim/cli/run/outputs.h"
#include "sim/cli/run/realtime.h"

typedef struct run_result {
    double seconds;    /* spent in stepping, and not in writing */
    bool is_over;      /* the run reached its end */
    covey_error error; /* its status is COVEY_OK unless the world failed */
} run_result;

/* czmq aborts or hangs if it cannot have what it wants. This counts the outputs' needs too, so that
 * it can come before they are opened. */
exit_status run_loop_check_limits(void);

/* Returns when the run is over, or when the world fails, an output fails or the user interrupts.
 * With no `pace` it runs as fast as it can. */
run_result run_loop(covey_world *world, run_outputs *run_outputs, progress *progress, pacer *pacer);

#endif
