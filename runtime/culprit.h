/* Finds who is behind a storm of mail, so that passing a limit names them. */
#ifndef COVEY_RUNTIME_CULPRIT_H
#define COVEY_RUNTIME_CULPRIT_H

#include "runtime/runtime.h"

/* The sender of the most bytes among the mail and orders that have not been routed yet. Where no
 * sender stands out, it is one of the busier ones. */
covey_id covey_busiest_sender(const covey_runtime *runtime);

#endif
