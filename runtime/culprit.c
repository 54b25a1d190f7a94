#include "runtime/culprit.h"

#include "runtime/key.h"

/* Memory may be what has run out, so senders compete for a fixed number of counters, by majority
 * vote in each. */
#define COUNTERS 1024

typedef struct vote {
    covey_id sender;
    uint64_t lead;
} vote;

static void cast_vote(vote votes[COUNTERS], const covey_message *envelope)
{
    const covey_bundle *bundle = covey_bundle_in(envelope);
    covey_id sender = envelope->from;
    uint64_t bytes = sizeof *envelope + (envelope->type ? envelope->type->size : 0);
    if (bundle && bundle->from_many)
        sender += bundle->offsets[0];
    else if (bundle)
        bytes += (uint64_t)bundle->count * bundle->type->size;

    vote *counter = &votes[covey_mix(sender) % COUNTERS];
    if (counter->sender == sender)
        counter->lead += bytes;
    else if (counter->lead >= bytes)
        counter->lead -= bytes;
    else
        *counter = (vote){sender, bytes - counter->lead};
}

static void poll_link(vote votes[COUNTERS], const covey_link *link, uint32_t shards)
{
    for (const covey_outgoing *batch = link->outgoing; batch < link->outgoing + shards; batch++)
        for (size_t i = 1; i < batch->count; i++)
            cast_vote(votes, &batch->frame[i]);
}

covey_id covey_busiest_sender(const covey_runtime *runtime)
{
    const uint32_t channels[] = {COVEY_CHANNEL_MAIL + runtime->side,
                                 COVEY_CHANNEL_LATE_MAIL + runtime->side, COVEY_CHANNEL_ORDERS};
    uint32_t shards = runtime->options.threads;
    vote votes[COUNTERS] = {0};
    for (uint32_t shard = 0; shard < shards; shard++)
        for (size_t i = 0; i < COVEY_COUNT(channels); i++)
            poll_link(votes, &runtime->exchange.ports[shard].links[channels[i]], shards);

    vote busiest = {0};
    for (const vote *counter = votes; counter < votes + COUNTERS; counter++)
        if (counter->lead > busiest.lead ||
            (counter->lead == busiest.lead && counter->sender < busiest.sender))
            busiest = *counter;
    return busiest.sender;
}
