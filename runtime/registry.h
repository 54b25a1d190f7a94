/* The registry holds what a runtime knows before it has any actors: behaviours, services, message
 * types and the names of groups. */
#ifndef COVEY_RUNTIME_REGISTRY_H
#define COVEY_RUNTIME_REGISTRY_H

#include "runtime/runtime.h"

/* Returns false if there is no memory. */
bool covey_registry_init(covey_runtime *runtime);
void covey_registry_clear(covey_runtime *runtime);

/* These reset the state of every member to zeros, for one service or for all. */
void covey_registry_reset_service(covey_runtime *runtime, uint32_t kind);
void covey_registry_reset_members(covey_runtime *runtime);

/* These return NULL if there is none of that name. */
covey_kind *covey_find_kind(covey_runtime *runtime, const char *name);
const covey_layout *covey_find_type(const covey_runtime *runtime, const char *name);

/* Returns a key for an id, for hashes and random draws. It depends on names and numbers, and not on
 * the order of registration. */
uint64_t covey_key_of_id(const covey_runtime *runtime, covey_id id);

#endif
