/* Restarting a supervised child. The functions that declare supervisors are in
 * <covey/supervision.h>. */
#ifndef COVEY_RUNTIME_SUPERVISION_SUPERVISOR_H
#define COVEY_RUNTIME_SUPERVISION_SUPERVISOR_H

#include "runtime/runtime.h"

/* Resets a supervised actor, service, pool or supervisor, and tells it that it has started. It can
 * fail only if memory runs out. */
covey_status covey_restart_now(covey_runtime *runtime, const covey_actor_exit *ended);

#endif
