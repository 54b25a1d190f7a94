/* Decides whether each message is delivered now, delayed or lost. Stored hashes depend on every
 * random draw here. */
#include "runtime/base/mix.h"
#include "runtime/context.h"
#include "runtime/network/in_flight.h"

#include <string.h>

/* This is mixed into the network's random draws, to keep them independent of the actors' own. */
#define NETWORK_PURPOSE 0x6e6574

static const covey_id PAGE_BITS = ~(covey_id)(COVEY_PAGE_SIZE - 1);
static const covey_network perfect = {.struct_size = sizeof perfect};

/* How the network treats mail of one type, from one kind, to the bucket that is being filtered. */
typedef struct link_conditions {
    uint32_t from_kind;
    const covey_layout *type;
    const covey_network *network; /* NULL if the network leaves this mail alone */
    bool may_be_partitioned;
    uint64_t key; /* seeds the random draws */
} link_conditions;

typedef struct filter_state {
    covey_context *context;
    link_conditions link_conditions; /* cached, since the next envelope usually has the same */
    /* For each receiver on the page, its latest sender and how many earlier messages it had from
     * it. */
    uint32_t counts[COVEY_PAGE_SIZE];
    covey_id senders[COVEY_PAGE_SIZE];
} filter_state;

/* ---- Finding the conditions ---- */

static bool may_affect(const covey_partition *partition, covey_id from, covey_id to,
                       const covey_layout *type)
{
    uint32_t kind = covey_id_kind(partition->first);
    return (!partition->type || partition->type == type) &&
           (kind == covey_id_kind(from) || kind == covey_id_kind(to));
}

/* The runtime's own types are exempt, and so is mail from the host and the clock. Mail that has no
 * handler is exempt too, and becomes a dead letter at once, because a snapshot could not name its
 * type. */
static bool is_exempt(const covey_context *context, covey_id from, const covey_layout *type)
{
    const covey_runtime *runtime = context->runtime;
    for (size_t i = 0; i < runtime->net.own_type_count; i++)
        if (runtime->types[i] == type)
            return true;
    return !covey_id_kind(from) || !covey_handler_of(context->kind, type);
}

static const link_conditions *find_conditions(filter_state *filter, const covey_message *envelope)
{
    const covey_bundle *bundle = covey_bundle_in(envelope);
    const covey_layout *type = bundle ? bundle->type : envelope->type;
    link_conditions *found = &filter->link_conditions;
    if (found->type == type && found->from_kind == covey_id_kind(envelope->from))
        return found;
    const covey_runtime *runtime = filter->context->runtime;
    const covey_net_state *net = &runtime->net;
    *found = (link_conditions){.from_kind = covey_id_kind(envelope->from), .type = type};
    if (is_exempt(filter->context, envelope->from, type))
        return found;
    for (size_t i = 0; i < net->partition_count; i++)
        found->may_be_partitioned |=
            may_affect(&net->partitions[i], envelope->from, envelope->to, type);
    found->network = covey_net_find(net, envelope->from, envelope->to, type);
    if (!found->network && found->may_be_partitioned)
        found->network = &perfect;
    uint64_t parts[] = {NETWORK_PURPOSE, runtime->kinds[found->from_kind].key,
                        filter->context->kind->key, runtime->now, net->round};
    found->key = runtime->options.seed;
    for (size_t i = 0; i < COVEY_COUNT(parts); i++)
        found->key = covey_key_part(found->key, parts[i]);
    return found;
}

/* ---- Drawing outcomes ---- */

/* A message's outcome is a number. From 0 to `jitter` it is the delay in ticks beyond the latency,
 * and `jitter + 1` means that the message is lost. */

/* Returns how many earlier messages this sender has sent to this receiver in the round. */
static uint32_t next_ordinal(filter_state *filter, covey_id from, covey_id to)
{
    uint32_t lane = covey_id_lane(to);
    filter->counts[lane] = filter->senders[lane] == from ? filter->counts[lane] + 1 : 0;
    filter->senders[lane] = from;
    return filter->counts[lane];
}

static void draw_outcomes(filter_state *filter, const covey_mail_view *view, uint32_t *outcomes)
{
    const covey_network *network = filter->link_conditions.network;
    const uint64_t key = filter->link_conditions.key, spread = (uint64_t)network->jitter + 1;
    const uint64_t losses = (uint64_t)(network->loss * 0x1p32);
    for (uint32_t i = 0; i < view->count; i++) {
        /* A bundle from many senders is the only mail from their page (see needs_expanding), so
         * each of its messages is its sender's first. */
        uint32_t ordinal =
            view->from_many ? 0 : next_ordinal(filter, view->from, covey_mail_view_to(view, i));
        uint64_t bits = covey_key_part(ordinal ? covey_key_part(~key, ordinal) : key,
                                       covey_mail_view_pair(view, i));
        outcomes[i] = (uint32_t)(bits >> 32 < losses ? spread : (bits & UINT32_MAX) * spread >> 32);
    }
}

static bool is_inside(const covey_partition *partition, covey_id id)
{
    return id >= partition->first && id <= partition->last;
}

static void apply_partitions(const covey_net_state *net, const covey_mail_view *view, uint32_t lost,
                             uint32_t *outcomes)
{
    for (size_t index = 0; index < net->partition_count; index++) {
        const covey_partition *partition = &net->partitions[index];
        if (!may_affect(partition, view->from, view->to, view->type))
            continue;
        for (uint32_t i = 0; i < view->count; i++)
            if (is_inside(partition, covey_mail_view_from(view, i)) !=
                is_inside(partition, covey_mail_view_to(view, i)))
                outcomes[i] = lost;
    }
}

/* Fills `picks` with the messages' indexes, ordered by outcome and then by index. It is a radix
 * sort, with one pass for each byte of the greatest outcome. */
static void sort_by_outcome(const uint32_t *outcomes, uint32_t count, uint32_t greatest,
                            uint16_t *picks)
{
    memcpy(picks, covey_counting_offsets, count * sizeof *picks);
    for (uint32_t shift = 0; count > 1 && greatest >> shift; shift += 8) {
        uint16_t before[COVEY_PAGE_SIZE], starts[257] = {0};
        uint32_t digits = greatest >> shift < 256 ? greatest >> shift : 255;
        memcpy(before, picks, count * sizeof *picks);
        for (uint32_t i = 0; i < count; i++)
            starts[(outcomes[i] >> shift & 255) + 1]++;
        for (uint32_t digit = 1; digit <= digits; digit++)
            starts[digit] = (uint16_t)(starts[digit] + starts[digit - 1]);
        for (uint32_t i = 0; i < count; i++)
            picks[starts[outcomes[before[i]] >> shift & 255]++] = before[i];
    }
}

/* ---- One envelope ---- */

/* Loses or delays some of an envelope's messages, and leaves in it those that are to be delivered
 * now. If there are none, its type becomes NULL. */
static void filter_envelope(filter_state *filter, covey_message *envelope)
{
    covey_context *context = filter->context;
    const covey_runtime *runtime = context->runtime;
    const covey_network *network = find_conditions(filter, envelope)->network;
    const covey_mail_view view = covey_mail_view_of_envelope(envelope);
    const uint32_t lost = network->jitter + 1, to_itself = lost + 1;
    uint32_t outcomes[COVEY_PAGE_SIZE];
    draw_outcomes(filter, &view, outcomes);
    if (filter->link_conditions.may_be_partitioned)
        apply_partitions(&runtime->net, &view, lost, outcomes);
    if (covey_id_page_start(view.from) == covey_id_page_start(view.to))
        for (uint32_t i = 0; i < view.count; i++)
            if (covey_mail_view_from(&view, i) == covey_mail_view_to(&view, i))
                outcomes[i] = network->latency ? to_itself : 0;

    uint16_t picks[COVEY_PAGE_SIZE];
    sort_by_outcome(outcomes, view.count, to_itself, picks);
    covey_message whole = *envelope;
    envelope->type = NULL;
    for (uint32_t start = 0, end = 0; start < view.count; start = end) {
        uint32_t outcome = outcomes[picks[start]];
        while (end < view.count && outcomes[picks[end]] == outcome)
            end++;
        uint32_t count = end - start, delay = outcome == to_itself ? 0 : network->latency + outcome;
        if (outcome == lost)
            covey_net_lose(context, &view, &picks[start], count);
        else if (!delay)
            *envelope =
                count == view.count ? whole : covey_net_copy(context, &view, &picks[start], count);
        else if (!covey_net_delay(context, &view, &picks[start], count,
                                  runtime->now + covey_moment_of(delay, 0), runtime->net.serial))
            covey_fail_for_memory(context);
    }
}

/* ---- One bucket ---- */

/* Lists the envelopes that the network applies to in the shard's `order`, sorted by sender. Each
 * item's `data` points to its envelope. Returns false if memory ran out. */
static bool list_by_sender(filter_state *filter, covey_message *envelopes, size_t count,
                           size_t *listed)
{
    covey_context *context = filter->context;
    covey_net_shard *net_shard = &context->net_shard;
    *listed = 0;
    if (!covey_context_reserve(context, &net_shard->order, &net_shard->order_capacity, count,
                               sizeof *envelopes) ||
        !covey_messages_reserve(context, &context->scratch.spare, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (find_conditions(filter, &envelopes[i])->network)
            net_shard->order[(*listed)++] =
                (covey_message){.from = envelopes[i].from, .data = &envelopes[i]};
    covey_sort_by_sender(net_shard->order, *listed, UINT64_MAX, context->scratch.spare.items);
    return true;
}

static bool is_from_many(const covey_message *listed)
{
    const covey_bundle *bundle = covey_bundle_in(listed->data);
    return bundle && bundle->from_many;
}

/* Returns whether a bundle from many senders comes with other mail from their page. Their messages
 * must then be taken out of the bundle, to be put in order with that mail. */
static bool needs_expanding(const covey_message *order, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!((order[i - 1].from ^ order[i].from) & PAGE_BITS) &&
            (is_from_many(&order[i - 1]) || is_from_many(&order[i])))
            return true;
    return false;
}

static covey_message *expand_all(covey_context *context, const covey_message *envelopes,
                                 size_t *count)
{
    covey_net_shard *net_shard = &context->net_shard;
    size_t total = covey_envelopes_count(envelopes, *count);
    if (!covey_context_reserve(context, &net_shard->opened, &net_shard->opened_capacity, total,
                               sizeof *envelopes))
        return NULL;
    covey_envelopes_expand(envelopes, *count, net_shard->opened);
    *count = total;
    return net_shard->opened;
}

covey_message *covey_net_filter(covey_context *context, covey_message *envelopes, size_t *count)
{
    filter_state filter;
    filter.context = context;
    filter.link_conditions = (link_conditions){0};
    size_t listed;
    if (!list_by_sender(&filter, envelopes, *count, &listed))
        return NULL;
    if (!listed)
        return envelopes;
    if (needs_expanding(context->net_shard.order, listed) &&
        (!(envelopes = expand_all(context, envelopes, count)) ||
         !list_by_sender(&filter, envelopes, *count, &listed)))
        return NULL;
    memset(filter.senders, 0, sizeof filter.senders);
    for (size_t i = 0; i < listed; i++)
        filter_envelope(&filter, (covey_message *)context->net_shard.order[i].data);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (envelopes[i].type)
            envelopes[kept++] = envelopes[i];
    *count = kept;
    return envelopes;
}
