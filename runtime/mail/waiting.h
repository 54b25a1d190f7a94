/* The list of the places where mail waits between ticks.
 *
 * The state hash, the snapshot writer, the blob collector, the search for the busiest sender and
 * the runtime's clean-up all work from this list. To add a store, give it an entry in
 * covey_mail_stores. If it is saved, snapshot/restore.c must also read its section.
 *
 * The post queue is not listed. Its mail has not entered the runtime yet, and cannot hold blobs. */
#ifndef COVEY_RUNTIME_MAIL_WAITING_H
#define COVEY_RUNTIME_MAIL_WAITING_H

#include "runtime/mail/mail_view.h"
#include "runtime/runtime.h"

/* A snapshot holds the stores in this order. */
typedef enum covey_store_id {
    COVEY_STORE_CALENDAR, /* messages and timers that are due later */
    COVEY_STORE_NETWORK,  /* messages that the simulated network has delayed */
    COVEY_STORE_REQUESTS, /* requests that pools have taken */
    COVEY_STORE_INBOX,    /* letters that the host has received */
    COVEY_STORES
} covey_store_id;

/* One item of a store, which holds an array of one or more messages. Stale timers and cancelled
 * requests are items too, for as long as they take up memory. */
typedef struct covey_waiting_mail {
    covey_mail_view mail;
    uint64_t due;     /* a moment; for a request or a letter, a tick */
    const void *item; /* the store's own struct, such as a covey_calendar_entry */
} covey_waiting_mail;

typedef void covey_waiting_visitor(void *user, const covey_waiting_mail *waiting);

struct covey_snapshot_writer;

typedef struct covey_mail_store {
    /* Visits the items that belong to one shard. */
    void (*visit)(const covey_context *shard, covey_waiting_visitor *visitor, void *user);
    bool is_sharded; /* if not, all of its items belong to shard 0 */
    void (*clear)(covey_runtime *runtime);
    /* These two are NULL for a store that is not part of the simulation's state. The first adds an
     * item to the state hash, and the second writes the store's section of a snapshot. */
    covey_waiting_visitor *hash;
    void (*save)(struct covey_snapshot_writer *out);
} covey_mail_store;

extern const covey_mail_store covey_mail_stores[COVEY_STORES];

/* Visits every item of one store, on all shards. */
void covey_waiting_visit(const covey_runtime *runtime, covey_store_id store,
                         covey_waiting_visitor *visitor, void *user);

/* Empties every store. */
void covey_waiting_clear(covey_runtime *runtime);

#endif
