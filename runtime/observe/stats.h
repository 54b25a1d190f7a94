/* The counters behind <covey/stats.h>, which each shard updates as it delivers mail. */
#ifndef COVEY_RUNTIME_OBSERVE_STATS_H
#define COVEY_RUNTIME_OBSERVE_STATS_H

#include <covey/stats.h>

#include "runtime/store/pages.h"

typedef struct covey_received_counts {
    uint64_t messages, timers;
} covey_received_counts;

typedef struct covey_actor_counts {
    uint64_t received, sent;
} covey_actor_counts;

/* One shard's counters for one kind. A sent message is counted by the shard that delivers it. */
typedef struct covey_kind_stats {
    covey_received_counts *receipts; /* one for each handler */
    uint64_t sent, notes, nanoseconds;
    covey_page_table actors; /* holds covey_actor_counts, allocated a whole page at a time */
} covey_kind_stats;

/* One class of mail that no handler took. See dead_letters.c. */
typedef struct covey_unhandled {
    covey_dead_letters letters;
    bool was_received; /* the host or the runtime took it, so it is not dead */
} covey_unhandled;

/* Starts as zeros. */
typedef struct covey_unhandled_list {
    covey_unhandled *items;
    size_t count, capacity;
} covey_unhandled_list;

/* Allocates every shard's counters for the kind that is being registered. Returns false if memory
 * ran out. */
bool covey_kind_stats_init(covey_runtime *runtime, size_t handler_count);
/* Frees the counters of all kinds, and the lists of unhandled mail. */
void covey_kind_stats_clear(covey_runtime *runtime);

/* Counts messages for their senders and receivers. Call it only while profiling. */
void covey_profile_mail(covey_context *context, covey_ids from, covey_ids to, uint32_t count);

#endif
