#ifndef COVEY_RUNTIME_SUPERVISION_SUPERVISOR_H
#define COVEY_RUNTIME_SUPERVISION_SUPERVISOR_H

#include "runtime/runtime.h"

/* Makes a supervised actor, service, pool or supervisor clean, and tells it that it has started.
 * Only a want of memory can stop it. */
covey_status covey_restart_now(covey_runtime *runtime, const covey_actor_exit *ended);

#endif
