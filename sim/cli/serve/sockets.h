/* The server's two sockets, and the rule about who may reach them. */
#ifndef COVEY_SIM_CLI_SERVE_SOCKETS_H
#define COVEY_SIM_CLI_SERVE_SOCKETS_H

#include <czmq.h>

#include "sim/cli/args.h"
#include "sim/cli/serve/curve_keys.h"

#define ENDPOINT_ROOM 256

typedef struct door {
    const char *option;
    char endpoint[ENDPOINT_ROOM]; /* once it is bound, with any * filled in */
    zsock_t *socket;
    bool is_bound; /* or was, before a hang-up */
} door;

/* Starts as zeros. */
typedef struct doors {
    door requests, frames;
    int queue;             /* the most messages that wait for one client */
    const char *clients;   /* the folder of their public keys, or NULL for no CURVE */
    uint8_t key[KEY_SIZE]; /* the server's secret one */
    zsock_t *porter;       /* where ZeroMQ asks whether to let a client in; NULL for no CURVE */
} doors;

/* Checks the request's endpoints and keys, and binds nothing. */
exit_status doors_plan(doors *doors, const request *request);
/* Each client's queues are sized for messages about so many boids. */
exit_status doors_open(doors *doors, size_t boids);
/* Lets in or turns away the clients that are waiting. Call it whenever the porter has mail. */
void doors_answer_knocks(doors *doors);
/* Drops every connection with its messages, and binds again. Clients reconnect by themselves. */
exit_status doors_hang_up(doors *doors);
/* Call it whether or not they could be opened. */
void doors_close(doors *doors);

#endif
