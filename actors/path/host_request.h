/* Each path request from the host gets an actor of its own, which sends the request to the path
 * workers and returns the answer. The workers can only cancel everything that a sender has asked,
 * so each request needs its own sender. The behaviour is called "courier" in hashes and traces. */
#ifndef COVEY_ACTORS_PATH_HOST_REQUEST_H
#define COVEY_ACTORS_PATH_HOST_REQUEST_H

#include <covey/path.h>

#include "actors/params.h"

/* Registers the behaviour, and sets `setup->couriers`. */
covey_status covey_host_request_register(covey_setup *setup);

/* Spawns the actor for a request, between ticks. The actor fills in the request's map, and sends
 * the host a covey_path_answer unless it is stopped first. Any error is left in the runtime. */
covey_status covey_host_request_spawn(const covey_setup *setup, covey_path_request request,
                                      covey_id *id);

#endif
