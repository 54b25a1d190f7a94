/* The `send` and `crash` events. Each is a message that is written in the scenario, and is sent as
 * if by the host. */
#ifndef COVEY_SIM_PLUGIN_SEND_EVENT_H
#define COVEY_SIM_PLUGIN_SEND_EVENT_H

#include "sim/scenario/schema.h"

/* Reads into an event's `send`. The groups and the roles must have been read. */
extern const covey_key_type covey_send_key_type;
extern const covey_section covey_send_section;
/* Reads `crash` into the event's `send`, as a message of covey_crash_type. */
extern const covey_key_type covey_crash_key_type;

/* Sends the message. Any error is left in the world's runtime. */
covey_status covey_send_event_run(const covey_send_event *send, covey_world *world);

#endif
