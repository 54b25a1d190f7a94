/* Rounds of one message each, as in a chain of requests. They have nothing to route or sort. */
#ifndef COVEY_RUNTIME_MAIL_DELIVER_RELAY_H
#define COVEY_RUNTIME_MAIL_DELIVER_RELAY_H

#include "runtime/runtime.h"

/* Runs up to `most` such rounds, and returns how many it ran. The last of them is still to be
 * judged, and to have its orders carried out. */
uint64_t covey_relay(covey_runtime *runtime, uint64_t most);

#endif
