/* The `send` event: a message that the scenario writes, and the host sends. */
#ifndef COVEY_SIM_PLUGIN_SEND_EVENT_H
#define COVEY_SIM_PLUGIN_SEND_EVENT_H

#include "sim/scenario/schema.h"

/* Kept in an event's `dispatch`. The groups and the roles must have been read. */
extern const covey_key_type covey_dispatch_type;
extern const covey_section covey_dispatch_section;
/* An event's `crash`, which is a dispatch of covey_crash_type. */
extern const covey_key_type covey_crash_key_type;

/* Leaves any error in the world's runtime. */
covey_status covey_dispatch_send(const covey_dispatch *dispatch, covey_world *world);

#endif
