/* The server's two sockets, and the rule about who may reach them. */
#ifndef COVEY_SIM_COMMAND_SERVE_DOORS_H
#define COVEY_SIM_COMMAND_SERVE_DOORS_H

#include <czmq.h>

#include "sim/command/request.h"

#define ENDPOINT_ROOM 256

typedef struct door {
    const char *option;
    char endpoint[ENDPOINT_ROOM]; /* once it is bound, with any * filled in */
    zsock_t *socket;
    bool is_bound;
} door;

/* Starts as zeros. */
typedef struct doors {
    door requests, frames;
    zcert_t *key;     /* the server's, or NULL for no CURVE */
    char *clients;    /* the folder of their public keys */
    zactor_t *porter; /* which checks those */
} doors;

/* Checks the request's endpoints and keys, and binds nothing. */
exit_status doors_plan(doors *doors, const request *request);
/* Each client's queues are sized for messages about so many boids. */
exit_status doors_open(doors *doors, size_t boids);
/* Call it whatever those two said. */
void doors_close(doors *doors);

#endif
