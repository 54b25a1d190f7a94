/* A courier carries one of the host's requests to the path workers, and brings the answer back.
 * The workers can only cancel all that a sender has asked, so each request has its own sender. */
#ifndef COVEY_ACTORS_PATH_HOST_REQUEST_H
#define COVEY_ACTORS_PATH_HOST_REQUEST_H

#include <covey/path.h>

#include "actors/params.h"

/* Registers the behaviour, and fills in `couriers`. */
covey_status covey_host_request_register(covey_setup *setup);

/* Between ticks, spawns a courier, which will fill in the request's map. It sends the host the
 * covey_path_answer, unless it is stopped first. Any error is left in the runtime. */
covey_status covey_host_request_spawn(const covey_setup *setup, covey_path_request request,
                                      covey_id *id);

#endif
