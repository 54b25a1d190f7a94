/* The server's two sockets, and the rule about who may reach them. */
#ifndef COVEY_SIM_CLI_SERVE_SOCKETS_H
#define COVEY_SIM_CLI_SERVE_SOCKETS_H

#include <czmq.h>

#include "sim/cli/common/args.h"
#include "sim/cli/serve/curve_keys.h"

#define ENDPOINT_SIZE 256

typedef struct listener {
    const char *option;
    char endpoint[ENDPOINT_SIZE]; /* once it is bound, with any * filled in */
    zsock_t *socket;
    bool is_bound; /* or was, before a hang-up */
} listener;

/* Starts as zeros. */
typedef struct sockets {
    listener requests, frames;
    int queue;              /* the most messages that wait for one client */
    const char *clients;    /* the folder of their public keys, or NULL for no CURVE */
    uint8_t key[KEY_SIZE];  /* the server's secret one */
    zsock_t *authenticator; /* where ZeroMQ asks whether to let a client in; NULL for no CURVE */
} sockets;

/* Checks the request's endpoints and keys, and binds nothing. */
exit_status sockets_configure(sockets *sockets, const args *args);
/* Each client's queues are sized for messages about so many boids. */
exit_status sockets_open(sockets *sockets, size_t boids);
/* Lets in or turns away the clients that are waiting. Call it whenever the porter has mail. */
void sockets_authenticate(sockets *sockets);
/* Drops every connection with its messages, and binds again. Clients reconnect by themselves. */
exit_status sockets_reset(sockets *sockets);
/* Call it whether or not they could be opened. */
void sockets_close(sockets *sockets);

#endif
