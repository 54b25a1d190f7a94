/* Brings a scenario's roles to life. */
#ifndef COVEY_SIM_PLUGIN_SPAWN_H
#define COVEY_SIM_PLUGIN_SPAWN_H

#include <covey/covey.h>

/* Registers them after the world's own actors, and spawns their actors. */
covey_status covey_spawn_roles(covey_world *world, covey_error *error);

#endif
