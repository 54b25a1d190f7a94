/* The keys of a `set` event that are about roles and networks, and not about how boids steer. */
#ifndef COVEY_SIM_SCENARIO_SET_EVENT_TWEAKS_H
#define COVEY_SIM_SCENARIO_SET_EVENT_TWEAKS_H

#include "sim/scenario/schema.h"

/* Whether a dotted key is one of those. */
bool covey_is_tweak(const char *path);

/* Adds one to the `tweaks` of the binding's event. */
bool covey_tweak_read(covey_reader *reader, covey_binding binding, const char *path,
                      const covey_node *node);
/* Writes them as entries of a mapping that is open. */
void covey_tweaks_write(covey_writer *writer, covey_binding binding);

/* Leaves any error in the world's runtime. */
covey_status covey_tweaks_make(const covey_tweak *tweaks, covey_world *world);

#endif
