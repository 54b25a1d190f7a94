/* Finds the busiest sender without allocating, since memory may be what has run out. */
#include "runtime/mail/busiest_sender.h"

#include <covey/reflect.h>

#include <inttypes.h>

#include "runtime/base/mix.h"
#include "runtime/deferred.h"

/* Senders are hashed to a fixed number of counters, and each counter holds a Boyer-Moore majority
 * vote, weighted by bytes. */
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

static void count_endpoint(vote votes[COUNTERS], const covey_endpoint *endpoint, bool are_deferred)
{
    for (uint64_t filled = endpoint->filled; filled;) {
        covey_batch batch = covey_endpoint_batch(endpoint, covey_pop_lowest_bit(&filled));
        for (size_t i = 0; i < batch.count; i++)
            for (uint32_t calls = are_deferred ? covey_deferred_count(&batch.envelopes[i]) : 1;
                 calls--;)
                cast_vote(votes, &batch.envelopes[i]);
    }
}

static covey_id winner(const vote votes[COUNTERS])
{
    vote busiest = {0};
    for (const vote *counter = votes; counter < votes + COUNTERS; counter++)
        if (counter->lead > busiest.lead ||
            (counter->lead == busiest.lead && counter->sender < busiest.sender))
            busiest = *counter;
    return busiest.sender;
}

covey_id covey_busiest_sender(const covey_runtime *runtime)
{
    const uint32_t channels[] = {COVEY_CHANNEL_MAIL + runtime->side,
                                 COVEY_CHANNEL_LATE_MAIL + runtime->side, COVEY_CHANNEL_DEFERRED};
    uint32_t shards = runtime->options.threads;
    vote votes[COUNTERS] = {0};
    for (uint32_t shard = 0; shard < shards; shard++)
        for (size_t i = 0; i < COVEY_COUNT(channels); i++)
            count_endpoint(votes, &runtime->exchange.ports[shard].endpoints[channels[i]],
                           channels[i] == COVEY_CHANNEL_DEFERRED);
    return winner(votes);
}

typedef struct store_votes {
    vote votes[COUNTERS];
    bool ignores_size; /* every message has the same weight */
} store_votes;

static void count_waiting(void *user, const covey_waiting_mail *waiting)
{
    store_votes *tally = user;
    const covey_layout *type = tally->ignores_size ? NULL : waiting->mail.type;
    for (uint32_t i = 0; i < waiting->mail.count; i++)
        cast_vote(tally->votes,
                  &(covey_message){covey_mail_view_from(&waiting->mail, i), .type = type});
}

covey_id covey_busiest_in_store(const covey_runtime *runtime, covey_store_id store)
{
    store_votes tally = {.ignores_size = store == COVEY_STORE_REQUESTS};
    covey_waiting_visit(runtime, store, count_waiting, &tally);
    return winner(tally.votes);
}

covey_status covey_report_backlog(covey_runtime *runtime, covey_store_id store, const char *backlog)
{
    covey_id sender = covey_busiest_in_store(runtime, store);
    char name[COVEY_NAME_ROOM];
    return covey_error_set(&runtime->error, COVEY_ERROR_LIMIT,
                           "more than %" PRIu64 " bytes of %s, and the busiest sender was %s; send "
                           "less, or raise max_mail_bytes",
                           runtime->options.max_mail_bytes, backlog,
                           covey_runtime_name(runtime, sender, name, sizeof name));
}
