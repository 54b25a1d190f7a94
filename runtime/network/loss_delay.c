/* What becomes of each message that meets the network. Stored hashes depend on every draw here. */
#include "runtime/base/mix.h"
#include "runtime/context.h"
#include "runtime/network/in_flight.h"

#include <string.h>

/* Keeps these draws apart from the actors' own. */
#define NETWORK_PURPOSE 0x6e6574

static const covey_id PAGE_BITS = ~(covey_id)(COVEY_PAGE_SIZE - 1);
static const covey_network perfect = {.struct_size = sizeof perfect};

/* How mail of one type from one kind fares on its way to a pile. */
typedef struct way {
    uint32_t from_kind;
    const covey_layout *type;
    const covey_network *network; /* NULL if the mail is exempt */
    bool may_be_cut;
    uint64_t key;
} way;

typedef struct passage {
    covey_context *context;
    way way; /* the latest, which is mostly the next too */
    /* How many messages each lane has had from `senders[lane]`. */
    uint32_t counts[COVEY_PAGE_SIZE];
    covey_id senders[COVEY_PAGE_SIZE];
} passage;

/* ---- Which mail meets it ---- */

static bool concerns(const covey_partition *partition, covey_id from, covey_id to,
                     const covey_layout *type)
{
    uint32_t kind = covey_id_kind(partition->first);
    return (!partition->type || partition->type == type) &&
           (kind == covey_id_kind(from) || kind == covey_id_kind(to));
}

/* Mail that nothing handles is a dead letter at once, since a snapshot could not name its type. */
static bool is_exempt(const covey_context *context, covey_id from, const covey_layout *type)
{
    const covey_runtime *runtime = context->runtime;
    for (size_t i = 0; i < runtime->net.own_type_count; i++)
        if (runtime->types[i] == type)
            return true;
    return !covey_id_kind(from) || !covey_handler_of(context->kind, type);
}

static const way *find_way(passage *pass, const covey_message *envelope)
{
    const covey_bundle *bundle = covey_bundle_in(envelope);
    const covey_layout *type = bundle ? bundle->type : envelope->type;
    way *found = &pass->way;
    if (found->type == type && found->from_kind == covey_id_kind(envelope->from))
        return found;
    const covey_runtime *runtime = pass->context->runtime;
    const covey_net_state *net = &runtime->net;
    *found = (way){.from_kind = covey_id_kind(envelope->from), .type = type};
    if (is_exempt(pass->context, envelope->from, type))
        return found;
    for (size_t i = 0; i < net->partition_count; i++)
        found->may_be_cut |= concerns(&net->partitions[i], envelope->from, envelope->to, type);
    found->network = covey_net_find(net, envelope->from, envelope->to, type);
    if (!found->network && found->may_be_cut)
        found->network = &perfect;
    uint64_t parts[] = {NETWORK_PURPOSE, runtime->kinds[found->from_kind].key,
                        pass->context->kind->key, runtime->now, net->round};
    found->key = runtime->options.seed;
    for (size_t i = 0; i < COVEY_COUNT(parts); i++)
        found->key = covey_key_part(found->key, parts[i]);
    return found;
}

/* ---- Fates: the ticks beyond the latency, or one more than the jitter for a lost message ---- */

static uint32_t next_ordinal(passage *pass, covey_id from, covey_id to)
{
    uint32_t lane = covey_id_lane(to);
    pass->counts[lane] = pass->senders[lane] == from ? pass->counts[lane] + 1 : 0;
    pass->senders[lane] = from;
    return pass->counts[lane];
}

static void draw_fates(passage *pass, const covey_mail_view *view, uint32_t *exits)
{
    const covey_network *network = pass->way.network;
    const uint64_t key = pass->way.key, spread = (uint64_t)network->jitter + 1;
    const uint64_t losses = (uint64_t)(network->loss * 0x1p32);
    for (uint32_t i = 0; i < view->count; i++) {
        /* A bundle from many senders is alone among the mail from their page. */
        uint32_t ordinal =
            view->from_many ? 0 : next_ordinal(pass, view->from, covey_mail_view_to(view, i));
        uint64_t bits = covey_key_part(ordinal ? covey_key_part(~key, ordinal) : key,
                                       covey_mail_view_pair(view, i));
        exits[i] = (uint32_t)(bits >> 32 < losses ? spread : (bits & UINT32_MAX) * spread >> 32);
    }
}

static bool is_inside(const covey_partition *partition, covey_id id)
{
    return id >= partition->first && id <= partition->last;
}

static void cut(const covey_net_state *net, const covey_mail_view *view, uint32_t lost,
                uint32_t *exits)
{
    for (size_t index = 0; index < net->partition_count; index++) {
        const covey_partition *partition = &net->partitions[index];
        if (!concerns(partition, view->from, view->to, view->type))
            continue;
        for (uint32_t i = 0; i < view->count; i++)
            if (is_inside(partition, covey_mail_view_from(view, i)) !=
                is_inside(partition, covey_mail_view_to(view, i)))
                exits[i] = lost;
    }
}

/* Lists the messages by fate and then in order, by one counting sort for each byte of a fate. */
static void sort_by_fate(const uint32_t *exits, uint32_t count, uint32_t greatest, uint16_t *picks)
{
    memcpy(picks, covey_counting_offsets, count * sizeof *picks);
    for (uint32_t shift = 0; count > 1 && greatest >> shift; shift += 8) {
        uint16_t before[COVEY_PAGE_SIZE], places[257] = {0};
        uint32_t digits = greatest >> shift < 256 ? greatest >> shift : 255;
        memcpy(before, picks, count * sizeof *picks);
        for (uint32_t i = 0; i < count; i++)
            places[(exits[i] >> shift & 255) + 1]++;
        for (uint32_t digit = 1; digit <= digits; digit++)
            places[digit] = (uint16_t)(places[digit] + places[digit - 1]);
        for (uint32_t i = 0; i < count; i++)
            picks[places[exits[before[i]] >> shift & 255]++] = before[i];
    }
}

/* ---- One envelope ---- */

/* Leaves in the envelope what is to be delivered now, and makes its type NULL if that is nothing.
 */
static void pass_envelope(passage *pass, covey_message *envelope)
{
    covey_context *context = pass->context;
    const covey_runtime *runtime = context->runtime;
    const covey_network *network = find_way(pass, envelope)->network;
    const covey_mail_view view = covey_mail_view_of_envelope(envelope);
    const uint32_t lost = network->jitter + 1, to_itself = lost + 1;
    uint32_t exits[COVEY_PAGE_SIZE];
    draw_fates(pass, &view, exits);
    if (pass->way.may_be_cut)
        cut(&runtime->net, &view, lost, exits);
    if (covey_id_page_start(view.from) == covey_id_page_start(view.to))
        for (uint32_t i = 0; i < view.count; i++)
            if (covey_mail_view_from(&view, i) == covey_mail_view_to(&view, i))
                exits[i] = network->latency ? to_itself : 0;

    uint16_t picks[COVEY_PAGE_SIZE];
    sort_by_fate(exits, view.count, to_itself, picks);
    covey_message whole = *envelope;
    envelope->type = NULL;
    for (uint32_t start = 0, end = 0; start < view.count; start = end) {
        uint32_t fate = exits[picks[start]];
        while (end < view.count && exits[picks[end]] == fate)
            end++;
        uint32_t count = end - start, delay = fate == to_itself ? 0 : network->latency + fate;
        if (fate == lost)
            covey_mail_view_lose(context, &view, &picks[start], count);
        else if (!delay)
            *envelope = count == view.count
                            ? whole
                            : covey_mail_view_wrap(context, &view, &picks[start], count);
        else if (!covey_mail_view_hold(context, &view, &picks[start], count,
                                       runtime->now + covey_moment_of(delay, 0),
                                       runtime->net.serial))
            covey_fail_for_memory(context);
    }
}

/* ---- One pile ---- */

/* Lists the envelopes that meet the network in the transit's `order`, by sender, each with its
 * address as its data. False if there is no memory. */
static bool list_by_sender(passage *pass, covey_message *envelopes, size_t count, size_t *listed)
{
    covey_context *context = pass->context;
    covey_net_shard *net_shard = &context->net_shard;
    *listed = 0;
    if (!covey_context_reserve(context, &net_shard->order, &net_shard->order_capacity, count,
                               sizeof *envelopes) ||
        !covey_messages_reserve(context, &context->scratch.spare, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (find_way(pass, &envelopes[i])->network)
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

/* Whether a bundle from many senders has other mail from their page to be put in order with. */
static bool is_tangled(const covey_message *order, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!((order[i - 1].from ^ order[i].from) & PAGE_BITS) &&
            (is_from_many(&order[i - 1]) || is_from_many(&order[i])))
            return true;
    return false;
}

static covey_message *open_all(covey_context *context, const covey_message *envelopes,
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
    passage pass;
    pass.context = context;
    pass.way = (way){0};
    size_t listed;
    if (!list_by_sender(&pass, envelopes, *count, &listed))
        return NULL;
    if (!listed)
        return envelopes;
    if (is_tangled(context->net_shard.order, listed) &&
        (!(envelopes = open_all(context, envelopes, count)) ||
         !list_by_sender(&pass, envelopes, *count, &listed)))
        return NULL;
    memset(pass.senders, 0, sizeof pass.senders);
    for (size_t i = 0; i < listed; i++)
        pass_envelope(&pass, (covey_message *)context->net_shard.order[i].data);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (envelopes[i].type)
            envelopes[kept++] = envelopes[i];
    *count = kept;
    return envelopes;
}
