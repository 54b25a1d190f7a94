/* What a runtime keeps while it has any tap. */
#ifndef COVEY_RUNTIME_OBSERVE_TAP_STATE_H
#define COVEY_RUNTIME_OBSERVE_TAP_STATE_H

#include "runtime/observe/tap.h"
#include "runtime/observe/trigger_queues.h"

/* A shard numbers the messages of a round as it logs them. That is their "turn". */
#define COVEY_NO_TURN SIZE_MAX

typedef struct covey_arrival {
    covey_message envelope;
    covey_outcome outcome;
    uint32_t shard;
    size_t turn; /* of its first message */
} covey_arrival;

/* One message or order that a callback has sent. */
typedef struct covey_departure {
    covey_message message;
    size_t turn; /* of the message that was being handled, if that settles its trigger */
    covey_id client;
    const covey_layout *request; /* what it replies to, or NULL */
} covey_departure;

typedef struct covey_moved_message {
    covey_message message;
    covey_mail_move move;
} covey_moved_message;

typedef struct covey_tap_log {
    alignas(64) covey_arrival *arrivals;
    size_t arrival_count, arrival_capacity;
    size_t turns, call_turn; /* so far, and of the first message of the latest call */

    /* The rest is for finding triggers. */
    bool has_chosen;
    const covey_layout *request;
    covey_departure *departures;
    size_t departure_count, departure_capacity;
    covey_moved_message *moves;
    size_t move_count, move_capacity;
    uint64_t *indexes; /* each turn's place in the round */
    size_t index_capacity;
} covey_tap_log;

/* The mail that is being put together. */
typedef struct covey_tap_run {
    covey_mail mail;
    covey_id from[COVEY_MAX_RUN], to[COVEY_MAX_RUN];
    covey_trigger triggers[COVEY_MAX_RUN];
    unsigned char *messages;
    size_t capacity;
} covey_tap_run;

/* Working space for putting a round in order. */
typedef struct covey_tap_scratch {
    covey_messages envelopes, singles, spare; /* their `data` are arrivals, and `from` sort keys */
    covey_arrival *opened;
    size_t opened_capacity;
} covey_tap_scratch;

typedef struct covey_triggers {
    bool are_wanted;
    covey_trigger acting;  /* of whatever the runtime is doing between handlers */
    covey_queues arriving; /* for this round's mail, by address, sender and receiver */
    covey_queues sent;     /* likewise for the next round's, and for this one's orders */
    covey_queues waiting;  /* for the calendar and the pools */
    size_t untold;         /* messages of the open slot that were filed before there was a tap */
    covey_messages heard;  /* this round's mail, by index */
    size_t heard_count;
    covey_queues by_receiver; /* the same, made only if it is asked for */
} covey_triggers;

struct covey_tap {
    covey_tap_options options; /* zeros for the one that stands for the follower */
    covey_tap *next;
};

typedef struct covey_scene_recorder covey_scene_recorder;

struct covey_tap_state {
    covey_runtime *runtime;
    covey_tap *taps;
    covey_scene_recorder *recorder; /* of one actor, or NULL */
    covey_postmark next;            /* of the next message to be shown */
    bool is_handling;               /* callbacks are running, perhaps on several threads */
    covey_tap_run run;
    covey_tap_scratch scratch;
    covey_triggers triggers;
    covey_tap_log logs[];
};

covey_status covey_tap_state_attach(covey_runtime *runtime, covey_tap_options options,
                                    covey_tap **tap);

/* On the calling thread: passes on `has_memory`, and ends the step if it is false. */
bool covey_tap_state_check(covey_tap_state *tap_state, bool has_memory);
bool covey_tap_state_reserve(covey_tap_state *tap_state, void *array, size_t *capacity,
                             size_t count, size_t size);

/* Shows the taps what the logs hold, and empties those. `is_ordered` is for mail that reached the
 * logs in the calendar's order. */
void covey_tap_show_logs(covey_tap_state *tap_state, bool is_ordered);

/* These are only for while triggers are wanted. */

/* Starts a round, or forgets all that is waiting. */
void covey_triggers_turn_over(covey_tap_state *tap_state);
void covey_triggers_free(covey_tap_state *tap_state);
/* Before the round's mail is shown, follows what the network did with it. */
void covey_triggers_follow_moves(covey_tap_state *tap_state);
/* The trigger of one message, which is about to be shown as `wiretap->next`. */
covey_trigger covey_triggers_claim(covey_tap_state *tap_state, const covey_arrival *single);
void covey_triggers_note_send(covey_context *context, const covey_message *envelope);
/* Once the round's mail has been shown, gives each of its departures a trigger. */
void covey_triggers_assign(covey_tap_state *tap_state);

#endif
