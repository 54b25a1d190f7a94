/* The scenario's list of events. sim/world/events.h carries them out. */
#ifndef COVEY_SIM_SCENARIO_EVENTS_H
#define COVEY_SIM_SCENARIO_EVENTS_H

#include "sim/scenario/schema.h"

/* A list whose items each have the key's section; kept in the scenario's `events`. */
extern const covey_key_type covey_events_type;

/* Once an event's keys are read: finds its action, and checks that they suit it. */
bool covey_finish_event(covey_reader *reader, const covey_node *node, covey_scenario *scenario,
                        void *event);

/* Whether any event, as written, edits the map. `events` may be NULL, or anything at all. */
bool covey_events_edit_map(const covey_node *events);

/* `stop_when`: a metric, and the bound at which a run ends. */

extern const covey_section covey_stop_section;
/* Reads that section into the scenario's `stop`. */
extern const covey_key_type covey_stop_when_type;

#endif
