/* What a runtime keeps while it has any tap. Only the files of this folder use it.
 *
 * While threads are running, each shard only logs the envelopes that it delivers and sends.
 * Afterwards the stepping thread puts the logs in canonical order (tap_order.c), finds each
 * message's trigger if a tap wants that (triggers.c), and shows the messages to the taps. */
#ifndef COVEY_RUNTIME_OBSERVE_TAP_STATE_H
#define COVEY_RUNTIME_OBSERVE_TAP_STATE_H

#include "runtime/base/hash_map.h"
#include "runtime/observe/tap.h"

/* ---- One shard's log of a round ---- */

/* Each shard numbers a round's messages as it logs them. That number is a message's ordinal. */
#define COVEY_NO_ORDINAL SIZE_MAX

typedef struct covey_logged_delivery {
    covey_message envelope;
    covey_outcome outcome;
    uint32_t shard;
    size_t ordinal; /* the ordinal of its first message */
} covey_logged_delivery;

/* One message or deferred call that a callback has sent. */
typedef struct covey_logged_send {
    covey_message message;
    size_t ordinal;              /* its trigger's ordinal, or COVEY_NO_ORDINAL */
    covey_id client;             /* whom the service was acting for, or COVEY_NOBODY */
    const covey_layout *request; /* the type that it replies to, or NULL */
} covey_logged_send;

typedef struct covey_moved_message {
    covey_message message;
    covey_mail_move move;
} covey_moved_message;

typedef struct covey_tap_log {
    alignas(64) covey_logged_delivery *arrivals;
    size_t arrival_count, arrival_capacity;
    size_t message_count;
    size_t call_ordinal; /* the first message's ordinal in the latest call of a handler */

    /* The rest is for finding triggers. */
    bool has_client;             /* the running service has said which client it acts for */
    const covey_layout *request; /* the type that the next envelope replies to, or NULL */
    covey_logged_send *departures;
    size_t departure_count, departure_capacity;
    covey_moved_message *moves;
    size_t move_count, move_capacity;
    uint64_t *indexes; /* for each ordinal, the message's index in canonical order */
    size_t index_capacity;
} covey_tap_log;

/* ---- The stepping thread's state ---- */

/* The run of messages that is being assembled, to be shown to the taps in one call. */
typedef struct covey_tap_run {
    covey_mail mail;
    covey_id from[COVEY_MAX_RUN], to[COVEY_MAX_RUN];
    covey_trigger triggers[COVEY_MAX_RUN];
    unsigned char *messages;
    size_t capacity;
} covey_tap_run;

/* Working space for sorting a round. The sorts work on covey_message, so each item is a proxy,
 * whose `data` points to a covey_logged_delivery and whose `from` is the sort key. */
typedef struct covey_tap_scratch {
    covey_messages envelopes, singles, spare;
    covey_logged_delivery *opened; /* one for each message of a page */
    size_t opened_capacity;
} covey_tap_scratch;

typedef struct covey_queue_key {
    uint64_t words[3];
} covey_queue_key;

typedef struct covey_queue {
    covey_queue_key key;
    size_t length;
    size_t head, tail; /* indexes of nodes */
} covey_queue;

typedef struct covey_queue_node {
    covey_trigger trigger;
    size_t next;
} covey_queue_node;

/* A map from keys to queues of triggers. It starts as zeros. */
typedef struct covey_queues {
    covey_hash_map by_key; /* a covey_queue for each key whose queue is not empty */
    covey_queue_node *nodes;
    size_t node_count, node_capacity;
    size_t spare_count, first_spare; /* the free list of nodes */
} covey_queues;

typedef struct covey_triggers {
    bool are_wanted;
    covey_trigger current;   /* for whatever the runtime sends between handlers */
    covey_queues arriving;   /* for this round's mail, by address, sender and receiver */
    covey_queues sent;       /* the same for the next round's mail, and deferred calls */
    covey_queues waiting;    /* for mail in the calendar, the pools and the network */
    size_t unknown_count;    /* messages of the open slot that are older than the tap */
    covey_messages received; /* this round's mail, by index */
    size_t received_count;
    covey_queues by_receiver; /* an index of `received`, built on demand */
} covey_triggers;

struct covey_tap {
    covey_tap_options options; /* all zero for the tap that stands for the scene recorder */
    covey_tap *next;
};

typedef struct covey_scene_recorder covey_scene_recorder;

struct covey_tap_state {
    covey_runtime *runtime;
    covey_tap *taps;
    covey_scene_recorder *recorder; /* NULL unless an actor is being followed */
    covey_postmark next;            /* the postmark of the next message to be shown */
    bool is_handling;               /* callbacks are running, perhaps on several threads */
    covey_tap_run run;
    covey_tap_scratch scratch;
    covey_triggers triggers;
    covey_tap_log logs[]; /* one for each shard */
};

/* Adds a tap, and makes the tap state if it is the first. */
covey_status covey_tap_state_attach(covey_runtime *runtime, covey_tap_options options,
                                    covey_tap **tap);

/* These are for the stepping thread. If memory has run out, they make the step fail and return
 * false. */
bool covey_tap_state_check(covey_tap_state *tap_state, bool has_memory);
bool covey_tap_state_reserve(covey_tap_state *tap_state, void *array, size_t *capacity,
                             size_t count, size_t size);

/* Shows the logged mail to the taps, and empties the logs. `is_ordered` says that the mail came
 * from the calendar, and so was logged in its right order. */
void covey_tap_show_logs(covey_tap_state *tap_state, bool is_ordered);

/* ---- Triggers. These have work to do only while some tap wants triggers. ---- */

void covey_triggers_begin_round(covey_tap_state *tap_state);
/* Forgets every trigger, and frees the memory. */
void covey_triggers_clear(covey_tap_state *tap_state);
/* Updates the triggers' keys for the messages that the network moved. Call it before the round's
 * mail is shown. */
void covey_triggers_follow_moves(covey_tap_state *tap_state);
/* Returns the trigger of the message that is about to be shown as `tap_state->next`. */
covey_trigger covey_triggers_find(covey_tap_state *tap_state, const covey_logged_delivery *single);
void covey_triggers_note_send(covey_context *context, const covey_message *envelope);
/* Gives a trigger to each message and deferred call that callbacks sent in this round. Call it
 * after the round's mail has been shown. */
void covey_triggers_assign(covey_tap_state *tap_state);

#endif
