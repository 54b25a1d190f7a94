/* The journal: all that enters a runtime from outside, as portable bytes. With a snapshot, that is
 * enough to run it again. docs/trace-format.md gives the acts, under "Inputs".
 *
 * A page of the journal holds what the host did before one tick, and then what entered as that tick
 * began: posts, and the answers of pools. It names whatever it uses, so it can be read alone. */
#ifndef COVEY_RUNTIME_SNAPSHOT_JOURNAL_H
#define COVEY_RUNTIME_SNAPSHOT_JOURNAL_H

#include <covey/network.h>
#include <covey/pool.h>

#include "runtime/snapshot/encoder.h"

/* These numbers are stored. */
typedef enum covey_journal_act {
    COVEY_ACT_SPAWN = 1,
    COVEY_ACT_SEND = 2,
    COVEY_ACT_SET_TIMER = 3,
    COVEY_ACT_CANCEL_TIMER = 4,
    COVEY_ACT_JOIN = 5,
    COVEY_ACT_LEAVE = 6,
    COVEY_ACT_PUBLISH = 7,
    COVEY_ACT_TICK = 8,
    COVEY_ACT_ANSWER = 9,
    COVEY_ACT_NETWORK = 10,
    COVEY_ACT_PARTITION = 11
} covey_journal_act;

/* How an id or a blob is written. */
typedef enum covey_reference_form {
    COVEY_FORM_BARE = 0,
    COVEY_FORM_KIND = 1,
    COVEY_FORM_GROUP = 2,
    COVEY_FORM_BLOB = 3,
    COVEY_FORM_BULLETIN = 4
} covey_reference_form;

/* Starts as zeros but for the listener's three fields. */
typedef struct covey_journal {
    covey_buffer page; /* first, so that its callback can find the rest */
    covey_runtime *runtime;
    const covey_layout *latest_type;
    size_t tick_begins; /* the page's size just after COVEY_ACT_TICK, or 0 */
    bool is_suspended;

    void *listener;
    void (*tick_has_run)(void *listener);
    /* Whatever was on the page has been undone, and is gone. */
    void (*was_restored)(void *listener, const void *snapshot, size_t size);
} covey_journal;

/* The journal must stay where it is until it is closed. */
void covey_journal_init(covey_journal *journal, covey_runtime *runtime);
void covey_journal_clear(covey_journal *journal);

/* Gives the page, which lasts until the next act, and begins another. False if memory ran out. */
bool covey_journal_take_page(covey_journal *journal, const void **bytes, size_t *size);

/* With the defaults filled in. Playing back needs the same limits, to fail in the same way. */
const covey_runtime_options *covey_journal_options(const covey_journal *journal);

/* The rest do nothing in a runtime that has no journal. */

/* Leaves out acts that will come about again by themselves, such as actors' orders and a scenario's
 * events. Returns the setting before, to be put back. */
bool covey_journal_suspend(covey_runtime *runtime, bool is_suspended);

/* Each notes something that has succeeded. */
void covey_journal_spawn(covey_runtime *runtime, covey_id kind, const void *states, size_t count);
void covey_journal_send(covey_runtime *runtime, covey_id to, const covey_layout *type,
                        const void *data);
void covey_journal_timer(covey_runtime *runtime, covey_journal_act act, covey_timer timer);
void covey_journal_membership(covey_runtime *runtime, covey_journal_act act, covey_id group,
                              covey_id actor);
void covey_journal_network(covey_runtime *runtime, const covey_network *network);
void covey_journal_partition(covey_runtime *runtime, const covey_partition *partition);
/* Before the bulletin changes, since the blob may be written as the one that it is now. */
void covey_journal_publish(covey_runtime *runtime, covey_id owner, covey_blob blob);
/* `passed` is how many older requests, since the tick's previous answer, are still unanswered. */
void covey_journal_answer(covey_runtime *runtime, const covey_errand *errand, uint64_t passed);

void covey_journal_tick_begins(covey_runtime *runtime);
void covey_journal_tick_has_run(covey_runtime *runtime);
void covey_journal_restored(covey_runtime *runtime, const void *snapshot, size_t size);

#endif
