/* How to write an actor: ids, layouts, behaviours, and what a callback may do.
 *
 * An actor is an id, a behaviour and a block of plain state. A tick is a series of phases, and a
 * phase is a series of rounds: what is sent in one round is delivered in the next. Each actor
 * receives by when a message was sent, then by the sender's id, then by the order of sending.
 * Callbacks of different actors run at the same time, so each touches only what it is handed. */
#ifndef COVEY_ACTOR_H
#define COVEY_ACTOR_H

#include <covey/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Ids ---- */

/* Names an actor, a service or a group. The actors of a behaviour are numbered from 0 and no number
 * is used twice, so the id of a dead actor never comes to mean another. */
typedef uint64_t covey_id;

#define COVEY_NOBODY ((covey_id)0)
#define COVEY_HOST ((covey_id)1)  /* sends what comes from outside, and has an inbox */
#define COVEY_CLOCK ((covey_id)2) /* the sender of timers */

/* The id of actor `number` of a behaviour. `kind` is what registering the behaviour gave. */
COVEY_API covey_id covey_actor_id(covey_id kind, uint32_t number);

/* The group of all living actors that have this actor's behaviour. */
COVEY_API covey_id covey_kind_of(covey_id actor);

static inline uint32_t covey_number_of(covey_id actor)
{
    return (uint32_t)actor;
}

/* ---- Layouts ---- */

typedef enum covey_field_type {
    COVEY_U8 = 1,
    COVEY_I8 = 2,
    COVEY_U16 = 3,
    COVEY_I16 = 4,
    COVEY_U32 = 5,
    COVEY_I32 = 6,
    COVEY_U64 = 7,
    COVEY_I64 = 8,
    COVEY_F32 = 9,
    COVEY_F64 = 10,
    COVEY_ID = 11,
    COVEY_BLOB = 12, /* see <covey/blob.h> */
    COVEY_TEXT = 13  /* a char array of UTF-8, filled up with NULs. Every byte is hashed. */
} covey_field_type;

/* One member of a struct: a number, an id, an array of either, or text. */
typedef struct covey_field {
    const char *name;
    covey_field_type type;
    uint32_t offset;
    uint32_t size; /* of the whole member, in bytes */
} covey_field;

/* Describes a state or a message. The hash and snapshots cover the declared fields and nothing
 * else. A message's type is the address of its layout, which must outlive the runtime. */
typedef struct covey_layout {
    const char *name;
    uint32_t size; /* of the struct, at most COVEY_MAX_LAYOUT_SIZE; 0 for a bare signal */
    uint32_t field_count;
    const covey_field *fields;
} covey_layout;

#define COVEY_MAX_LAYOUT_SIZE 65536
#define COVEY_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* clang-format off */
#define COVEY_FIELD(record, member, type) \
    {#member, type, offsetof(record, member), sizeof(((record *)0)->member)}
#define COVEY_LAYOUT(name, record, fields) {name, sizeof(record), COVEY_COUNT(fields), fields}
#define COVEY_SIGNAL(name) {name, 0, 0, NULL}
/* clang-format on */

/* From its parent to a new actor, if the new actor handles it. */
COVEY_API extern const covey_layout covey_started_type;
/* From a new actor to its parent, if the parent handles it. So a parent learns a child's id. */
COVEY_API extern const covey_layout covey_spawned_type;
/* Stops the actor that receives it, after its handler for last words, if it has one. */
COVEY_API extern const covey_layout covey_stop_type;

/* ---- Behaviours ---- */

/* The runtime as one callback sees it. It is valid until the callback returns. */
typedef struct covey_context covey_context;

typedef struct covey_message {
    covey_id from;
    covey_id to;
    const covey_layout *type;
    const void *data; /* valid until the round ends */
} covey_message;

/* Ids without a header each: number i is base + offsets[i]. */
typedef struct covey_ids {
    covey_id base;
    const uint16_t *offsets;
} covey_ids;

static inline covey_id covey_id_at(covey_ids ids, size_t index)
{
    return ids.base + ids.offsets[index];
}

#define COVEY_MAX_RUN 256

/* Up to COVEY_MAX_RUN messages of one type, handled in one call. Lane i is actor `to[i]`, with
 * `states[i]`, receiving `messages[i]` from `from[i]`. The receivers ascend and share one sender.
 * (For a service it is the senders that ascend, and `states` is the one member's.) Where the
 * runtime cuts runs is its own affair, so no lane's result may depend on another lane. */
typedef struct covey_run {
    uint32_t count;
    const covey_layout *type;
    covey_ids from;
    covey_ids to;
    const void *messages;
    void *states;
} covey_run;

/* What to do with one type of message or timer. Set either `one` or `run`. */
typedef struct covey_handler {
    const covey_layout *type;
    void (*one)(covey_context *context, void *state, const covey_message *message);
    void (*run)(covey_context *context, const covey_run *run);
} covey_handler;

typedef struct covey_behaviour {
    size_t struct_size;        /* sizeof(covey_behaviour), so that the struct can grow */
    const char *name;          /* its actors are called "name/number" */
    const covey_layout *state; /* NULL for none */
    const covey_handler *handlers;
    size_t handler_count;
    /* Roughly how long a message takes, in nanoseconds; 0 for a short callback. It only decides
     * which rounds are worth sharing among threads. */
    uint32_t cost;
    /* More state, which most of its actors never use; NULL for none. It starts as zeros, and takes
     * memory only near an actor that has written to it. Its fields' names differ from the state's.
     */
    const covey_layout *annex;
} covey_behaviour;

/* ---- Inside a callback ----
 *
 * None of these blocks. One that cannot be carried out, for want of memory or for a bad argument,
 * ends the step with an error that names the actor. Mail for an actor that is dead, or has no
 * handler for it, is counted and dropped. */

COVEY_API covey_id covey_self(const covey_context *context);
COVEY_API uint64_t covey_tick(const covey_context *context);
COVEY_API uint32_t covey_current_phase(const covey_context *context);
/* What the behaviour was registered with. It does not change during a tick. */
COVEY_API const void *covey_settings(const covey_context *context);

/* Sends a copy of `data` to an actor, a service or everyone in a group, for the next round. */
COVEY_API void covey_send(covey_context *context, covey_id to, const covey_layout *type,
                          const void *data);
/* The same, for the first round of this phase `ticks` ticks from now; 0 is covey_send. Whatever
 * waits from tick to tick, as this and timers and the host's mail do, needs a type that something
 * handles, so that a snapshot can name it. */
COVEY_API void covey_send_after(covey_context *context, uint32_t ticks, covey_id to,
                                const covey_layout *type, const void *data);

/* In a run handler, makes lane `lane` the actor that the other functions speak for, or in a service
 * the client that they act for. */
COVEY_API void covey_select(covey_context *context, uint32_t lane);
/* In a run handler of ordinary actors, sends one message from each of `count` lanes to one actor or
 * service. `lanes` ascends, or is NULL for the first `count`. Returns the messages, to be filled in
 * before the callback returns, or NULL after a failure. */
COVEY_API void *covey_send_run(covey_context *context, covey_id to, const covey_layout *type,
                               const uint16_t *lanes, uint32_t count);
/* Likewise answers each message of a run that was received in this round. */
COVEY_API void *covey_reply_run(covey_context *context, const covey_run *run,
                                const covey_layout *type);

/* The caller's annex, to write to, or NULL after a failure. */
COVEY_API void *covey_annex(covey_context *context);
/* The same, only to read. NULL stands for all zeros, and must be treated just as they would be. */
COVEY_API const void *covey_peek_annex(covey_context *context);
/* Likewise for a whole run: lane i's annex is number `run->to.offsets[i]` of this array. */
COVEY_API const void *covey_annexes(covey_context *context);

#define COVEY_PHASES 16

/* A signal from COVEY_CLOCK to an actor, a service or a whole group, in the first round of a phase.
 * There is one timer for each target and type: setting it again replaces it. */
typedef struct covey_timer {
    covey_id target;
    const covey_layout *type;
    uint32_t phase; /* below COVEY_PHASES */
    uint32_t after; /* ticks from now; with 0, the next time that the phase comes */
    uint32_t every; /* ticks between repeats; 0 for once */
} covey_timer;

/* These five take effect at the end of the round, by the caller's id and then in calling order. */
COVEY_API void covey_set_timer(covey_context *context, covey_timer timer);
COVEY_API void covey_cancel_timer(covey_context *context, covey_id target,
                                  const covey_layout *type);
/* Creates an actor of that kind with a copy of `state`, or with zeros for NULL. */
COVEY_API void covey_spawn(covey_context *context, covey_id kind, const void *state);
COVEY_API void covey_join(covey_context *context, covey_id group);
COVEY_API void covey_leave(covey_context *context, covey_id group);

/* The actor receives nothing after this callback. What it has sent is still delivered. */
COVEY_API void covey_stop(covey_context *context);
/* Ends the step with COVEY_ERROR_MEMORY, for an allocation of the actor's own that failed. */
COVEY_API void covey_fail_for_memory(covey_context *context);
/* Says that the actor cannot go on. Unless it is supervised, linked or monitored (see
 * <covey/supervision.h>), the step ends with COVEY_ERROR_ACTOR after this round. */
COVEY_API void covey_fail(covey_context *context, const char *format, ...) COVEY_PRINTF(2, 3);

#define COVEY_STREAMS 8

/* The next 64 bits of one of the actor's own streams, numbered below COVEY_STREAMS. Drawing from
 * one stream leaves the others alone. Never draw twice in one argument list, since compilers
 * differ in which comes first. */
COVEY_API uint64_t covey_random(covey_context *context, uint32_t stream);

/* Uniform in [0, 1), from random bits. */
static inline double covey_random_unit(uint64_t bits)
{
    return (double)(bits >> 11) / 9007199254740992.0;
}

/* Uniform in [0, bound), from random bits, with a bias below one part in 2^32. */
static inline uint32_t covey_random_below(uint64_t bits, uint32_t bound)
{
    return (uint32_t)(((bits >> 32) * bound + (((bits & UINT32_MAX) * bound) >> 32)) >> 32);
}

#ifdef __cplusplus
}
#endif
#endif
