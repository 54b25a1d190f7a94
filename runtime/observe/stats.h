/* What each shard counts for <covey/stats.h>, as it delivers. */
#ifndef COVEY_RUNTIME_OBSERVE_STATS_H
#define COVEY_RUNTIME_OBSERVE_STATS_H

#include <covey/stats.h>

#include "runtime/store/pages.h"

typedef struct covey_receipts {
    uint64_t messages, timers;
} covey_receipts;

typedef struct covey_actor_counts {
    uint64_t received, sent;
} covey_actor_counts;

/* One shard's figures for one kind. What is sent is counted by the shard that delivers it. */
typedef struct covey_kind_stats {
    covey_receipts *receipts; /* for each handler */
    uint64_t sent, notes, nanoseconds;
    covey_page_table actors; /* of covey_actor_counts, in whole pages */
} covey_kind_stats;

/* Mail that no handler took, of one type and between two kinds. */
typedef struct covey_unhandled {
    covey_dead_letters letters;
    bool was_received; /* by the host, or by the runtime for an actor; so it is not dead */
} covey_unhandled;

/* Starts as zeros. */
typedef struct covey_unhandled_list {
    covey_unhandled *items;
    size_t count, capacity;
} covey_unhandled_list;

/* Makes the shards' meters for the next kind. False if there is no memory. */
bool covey_kind_stats_init(covey_runtime *runtime, size_t handler_count);
void covey_kind_stats_clear(covey_runtime *runtime);

/* While profiling, counts messages for their senders and receivers. */
void covey_profile_mail(covey_context *context, covey_ids from, covey_ids to, uint32_t count);

#endif
