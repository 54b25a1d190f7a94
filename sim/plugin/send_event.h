/* The `send` event: a message that the scenario writes, and the host sends. */
#ifndef COVEY_SIM_PLUGIN_SEND_EVENT_H
#define COVEY_SIM_PLUGIN_SEND_EVENT_H

#include "sim/scenario/schema.h"

/* Kept in an event's `dispatch`. The groups and the roles must have been read. */
extern const covey_key_type covey_send_key_type;
extern const covey_section covey_send_section;
/* An event's `crash`, which is a dispatch of covey_crash_type. */
extern const covey_key_type covey_crash_key_type;

/* Leaves any error in the world's runtime. */
covey_status covey_send_event_run(const covey_send_event *send, covey_world *world);

#endif
