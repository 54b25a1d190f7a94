/* What a runtime keeps while it has any tap.
 *
 * Each shard logs the envelopes that it delivers, and nothing else is done while threads run. The
 * calling thread then puts the logs in canonical order and shows them to the taps. */
#ifndef COVEY_RUNTIME_OBSERVE_TAP_H
#define COVEY_RUNTIME_OBSERVE_TAP_H

#include <covey/tap.h>

#include "runtime/observe/causes.h"
#include "runtime/runtime.h"

/* What the rest of the runtime tells its taps. Each is one test while there is no tap.
 *
 * Nothing is copied, so the data of whatever is passed here must last until the round ends. */

#define COVEY_TAP(runtime, call)                                                                   \
    do {                                                                                           \
        if (__builtin_expect((runtime)->tap_state != NULL, 0))                                     \
            (call);                                                                                \
    } while (0)

/* Call these through COVEY_TAP. */

/* ---- On any shard ---- */

/* Envelopes that are about to go to one call of a handler, or that nobody will handle. */
void covey_tap_arrivals(covey_context *context, const covey_message *envelopes, size_t count,
                        covey_outcome outcome);
/* A service has said which client it acts for. */
void covey_tap_choice(covey_context *context);
/* The next envelope that the shard posts answers a service's run of this type. */
void covey_tap_reply(covey_context *context, const covey_layout *request);
/* An envelope that has been posted, whose data was the last thing taken from the arena or else has
 * an address of its own: that address is how it is known when it arrives. */
void covey_tap_send(covey_context *context, const covey_message *envelope);
/* Likewise an order for the clerk. */
void covey_tap_order(covey_context *context, const covey_message *order);

/* What the network does with one of this round's messages, so that its trigger can follow it. */
typedef struct covey_detour {
    covey_message message;
    enum {
        COVEY_DETOUR_COPY,
        COVEY_DETOUR_HOLD,
        COVEY_DETOUR_RELEASE
    } sort;
    const void *copy; /* where its data has been copied to */
    uint64_t ticket;  /* the same when it is held and when it is released */
} covey_detour;

void covey_tap_detour(covey_context *context, covey_detour detour);

/* ---- On the calling thread ---- */

void covey_tap_begin_round(covey_runtime *runtime);
/* The handlers have run and the services have taken their steps. */
void covey_tap_report(covey_runtime *runtime);
/* The clerk is about to carry out this order, or with NULL has finished. */
void covey_tap_apply_order(covey_runtime *runtime, const covey_message *order);
void covey_tap_end_round(covey_runtime *runtime);

/* A message has been filed in the calendar. */
void covey_tap_file(covey_runtime *runtime, covey_moment moment, const covey_message *message);
/* A timer that does not repeat has been filed. */
void covey_tap_set_timer(covey_runtime *runtime, covey_id target, const covey_layout *type);
/* The slot's entries are about to be posted, and then one of them. */
void covey_tap_open_slot(covey_runtime *runtime, const covey_calendar_slot *slot);
void covey_tap_post_entry(covey_runtime *runtime, const covey_calendar_entry *entry);
/* A pool has taken a request, and is about to file its answer. */
void covey_tap_request(covey_runtime *runtime, const covey_errand *errand);
void covey_tap_answer(covey_runtime *runtime, const covey_errand *errand);

/* The runtime has been emptied, or is being destroyed. */
void covey_tap_reset(covey_runtime *runtime);
void covey_tap_state_destroy(covey_runtime *runtime);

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

typedef struct covey_tap_log {
    alignas(64) covey_arrival *arrivals;
    size_t arrival_count, arrival_capacity;
    size_t turns, call_turn; /* so far, and of the first message of the latest call */

    /* The rest is for finding triggers. */
    bool has_chosen;
    const covey_layout *request;
    covey_departure *departures;
    size_t departure_count, departure_capacity;
    covey_detour *detours;
    size_t detour_count, detour_capacity;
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
void covey_triggers_follow_detours(covey_tap_state *tap_state);
/* The trigger of one message, which is about to be shown as `wiretap->next`. */
covey_trigger covey_triggers_claim(covey_tap_state *tap_state, const covey_arrival *single);
void covey_triggers_note_send(covey_context *context, const covey_message *envelope);
/* Once the round's mail has been shown, gives each of its departures a trigger. */
void covey_triggers_assign(covey_tap_state *tap_state);

#endif
