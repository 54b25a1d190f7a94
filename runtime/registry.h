/* Behaviours, services, message types and group names: what a runtime knows before any actor. */
#ifndef COVEY_RUNTIME_REGISTRY_H
#define COVEY_RUNTIME_REGISTRY_H

#include "runtime/runtime.h"

/* False if there is no memory. */
bool covey_registry_init(covey_runtime *runtime);
void covey_registry_clear(covey_runtime *runtime);

/* Returns every member's state to zeros, in one kind or in all. */
void covey_registry_reset_service(covey_runtime *runtime, uint32_t kind);
void covey_registry_reset_members(covey_runtime *runtime);

/* NULL if there is none of that name. */
covey_kind *covey_find_kind(covey_runtime *runtime, const char *name);
const covey_layout *covey_find_type(const covey_runtime *runtime, const char *name);

/* A key for an id that depends on names and numbers, and not on the order of registering. */
uint64_t covey_key_of_id(const covey_runtime *runtime, covey_id id);

#endif
