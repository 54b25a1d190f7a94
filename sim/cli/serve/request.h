/* One request from a client, and its reply in the making.
 *
 * The first error sticks, and the functions that read arguments then give harmless values. So a
 * handler reads all of its arguments, and checks once before it acts. */
#ifndef COVEY_SIM_CLI_SERVE_REQUEST_H
#define COVEY_SIM_CLI_SERVE_REQUEST_H

#include <czmq.h>
#include <jansson.h>

#include "sim/cli/common/json_values.h"

/* A reply or a frame: a JSON object, and then any binary parts. */
typedef struct reply {
    covey_json json; /* the object, which stays open until it is sent */
    zmsg_t *parts;
} reply;

void reply_init(reply *reply);
void reply_attach(reply *reply, const void *bytes, size_t size);
/* Sends it after the parts of `*envelope`, or drops it if the receiver is behind. Releases both. */
void reply_send(reply *reply, zmsg_t **envelope, zsock_t *socket);

typedef struct call {
    covey_world *world;
    zmsg_t *envelope;
    zframe_t *payload; /* the part after the JSON, or NULL */
    size_t size;       /* as it came */
    json_t *body;
    const struct request_type *request_type;
    reply reply;
    const char *error_kind; /* NULL until something is wrong */
    covey_error error;
} call;

/* Takes over a message from a ROUTER. If it is malformed, the call has an error. */
call *call_new(covey_world *world, zmsg_t **message);
bool call_is_from_same_client(const call *one, const call *other);
/* Sends the reply or the error, and frees the call. */
void call_finish(call *call, zsock_t *socket);

void call_fail(call *call, const char *kind, const char *format, ...) COVEY_PRINTF(3, 4);
/* Fails with the library's error, unless `status` is COVEY_OK. True if the call has no error. */
bool call_check(call *call, covey_status status, const covey_error *error);
/* The same for a function of the world. */
bool call_check_world(call *call, covey_status status);
/* Zeroed room for the C library's free(), or NULL with an error. */
void *call_allocate(call *call, size_t count, size_t size);

/* ---- Arguments (arguments.c) ---- */

/* A value in a request, and what errors call it. */
typedef struct argument {
    call *call;
    const char *name;
    json_t *value; /* NULL if it was left out */
} argument;

argument argument_of(call *call, const char *name);
argument item_of(argument list, size_t index);
/* Fails with "NAME must be ..., not VALUE". */
void argument_refuse(argument argument, const char *format, ...) COVEY_PRINTF(2, 3);

/* An argument that was left out gives the fallback, or else false, 0 or NULL. */
uint64_t whole_in(argument argument, uint64_t low, uint64_t high, uint64_t fallback);
double number_in(argument argument, double fallback);
bool flag_in(argument argument);
const char *string_in(argument argument);
size_t length_of(argument list);
/* Returns `vector`, with as many numbers as the world has dimensions. */
const double *vector_in(argument argument, double *vector);
void cell_in(argument argument, uint32_t *x, uint32_t *y);
covey_rectangle rectangle_in(argument argument);
/* By name or by number; left out, it is COVEY_EVERY_GROUP. */
uint32_t group_in(argument argument);
/* By name; a bare number is a boid's. */
covey_id actor_in(argument argument);

#endif
