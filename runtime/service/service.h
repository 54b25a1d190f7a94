/* The steps that the members of a service take together within a round. */
#ifndef COVEY_RUNTIME_SERVICE_SERVICE_H
#define COVEY_RUNTIME_SERVICE_SERVICE_H

#include "runtime/runtime.h"

/* Runs the steps of each service that has convened, until it asks for no more or fails.
 * `first_cost` is added to the estimated cost of each service's first step. */
void covey_convene_services(covey_runtime *runtime, uint64_t first_cost);

#endif
