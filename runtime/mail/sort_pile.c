#include "runtime/mail/sort_pile.h"

#include "runtime/context.h"
#include "runtime/mail/deliver.h"

static const covey_id EVERY_BIT = UINT64_MAX, PAGE_BITS = ~(covey_id)(COVEY_PAGE_SIZE - 1);

/* From this many on, counting the messages for each lane beats comparing them. */
#define MANY 13

const covey_layout covey_train_type = COVEY_SIGNAL("train");

/* ---- Any pile ---- */

/* The messages in some envelopes, with `count` brought up to date and the desk's spare room made
 * large enough to sort them. NULL if there is no memory. */
static covey_message *open_envelopes(covey_context *context, covey_message *envelopes,
                                     size_t *count)
{
    covey_desk *desk = &context->desk;
    size_t total = covey_envelopes_count(envelopes, *count);
    bool has_bundle = total != *count;
    for (size_t i = 0; i < *count && !has_bundle; i++)
        has_bundle = covey_bundle_in(&envelopes[i]);
    if (!has_bundle)
        return envelopes;
    if (!covey_messages_reserve(context, &desk->opened, total) ||
        !covey_messages_reserve(context, &desk->spare, total))
        return NULL;
    covey_envelopes_open(envelopes, *count, desk->opened.items);
    *count = total;
    return desk->opened.items;
}

/* Each sender's mail is already in the order of sending, so a stable sort by sender is all that is
 * needed. Mail from the calendar was sent at many times, and was filed in the right order. */
static void order_by_sender(covey_context *context, covey_message *messages, size_t count,
                            covey_id mask)
{
    if (count > 1 && !context->runtime->mail_is_ordered)
        covey_sort_by_sender(messages, count, mask, context->desk.spare.items);
}

static void deliver_singly_to_page(covey_context *context, covey_page *page,
                                   covey_message *envelopes, size_t count)
{
    covey_message *messages = open_envelopes(context, envelopes, &count);
    if (!messages)
        return;
    covey_sort_by_lane(messages, count, context->desk.spare.items);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && messages[end].to == messages[start].to)
            end++;
        order_by_sender(context, &messages[start], end - start, EVERY_BIT);
    }
    covey_deliver_to_page(context, page, messages, count);
}

static void deliver_page_pile(covey_context *context, covey_page *page, covey_message *envelopes,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const covey_bundle *bundle = covey_bundle_in(&envelopes[i]);
        if (!bundle || bundle->from_many) {
            deliver_singly_to_page(context, page, envelopes, count);
            return;
        }
    }
    /* Each bundle has one sender and at most one message for each actor, so taking them whole in
     * order of sender gives every actor its canonical order. */
    order_by_sender(context, envelopes, count, EVERY_BIT);
    for (size_t i = 0; i < count; i++)
        if (!covey_deliver_bundle_to_page(context, page, &envelopes[i]))
            deliver_singly_to_page(context, page, &envelopes[i], 1);
}

/* Takes the senders a page at a time: a bundle that is alone there needs no opening. */
static void deliver_service_pile(covey_context *context, covey_message *envelopes, size_t count)
{
    order_by_sender(context, envelopes, count, PAGE_BITS);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && !((envelopes[end].from ^ envelopes[start].from) & PAGE_BITS))
            end++;
        size_t some = end - start;
        if (some == 1 && covey_deliver_bundle_to_service(context, &envelopes[start]))
            continue;
        covey_message *messages = open_envelopes(context, &envelopes[start], &some);
        if (!messages)
            return;
        order_by_sender(context, messages, some, EVERY_BIT);
        covey_deliver_to_service(context, messages, some);
    }
}

static void deliver_host_pile(covey_context *context, covey_message *envelopes, size_t count)
{
    covey_message *messages = open_envelopes(context, envelopes, &count);
    if (!messages)
        return;
    order_by_sender(context, messages, count, EVERY_BIT);
    covey_deliver_to_host(context, messages, count);
}

static inline covey_batch cars_of(const covey_message *envelope)
{
    return envelope->type == &covey_train_type ? ((const covey_train *)envelope)->cars
                                               : (covey_batch){envelope, 1};
}

/* The envelopes side by side on the desk, trains taken apart, with spare room to sort them. `count`
 * is brought up to date. NULL if there is no memory. */
static covey_message *lay_out(covey_context *context, const covey_message *const *originals,
                              size_t *count)
{
    covey_desk *desk = &context->desk;
    size_t total = 0;
    for (size_t i = 0; i < *count; i++)
        total += cars_of(originals[i]).count;
    if (!covey_messages_reserve(context, &desk->envelopes, total) ||
        !covey_messages_reserve(context, &desk->spare, total))
        return NULL;
    covey_message *next = desk->envelopes.items;
    for (size_t i = 0; i < *count; i++) {
        covey_batch cars = cars_of(originals[i]);
        for (size_t car = 0; car < cars.count; car++)
            *next++ = cars.envelopes[car];
    }
    *count = total;
    return desk->envelopes.items;
}

static void deliver_copies(covey_context *context, covey_pile *pile,
                           const covey_message *const *originals, size_t count, bool meets_network)
{
    covey_message *envelopes = lay_out(context, originals, &count);
    if (!envelopes || (meets_network && envelopes->to != COVEY_HOST &&
                       (!(envelopes = covey_mesh_pass(context, envelopes, &count)) || !count)))
        return;
    if (envelopes->to & COVEY_ID_SERVICE)
        deliver_service_pile(context, envelopes, count);
    else if (envelopes->to == COVEY_HOST)
        deliver_host_pile(context, envelopes, count);
    else
        deliver_page_pile(context, (covey_page *)pile, envelopes, count);
}

/* ---- A page's pile whose senders are in order ---- */

/* Whether it is single messages in order of receiver, and no run could span two of its parts. */
static bool is_ready(const covey_message *const *envelopes, size_t count)
{
    const covey_message *last = NULL;
    for (size_t i = 0; i < count; i++) {
        covey_batch cars = cars_of(envelopes[i]);
        const covey_message *next = cars.envelopes;
        if (covey_bundle_in(next) ||
            (last && (next->to < last->to || (next->to > last->to && next->from == last->from))))
            return false;
        last = &next[cars.count - 1];
    }
    return true;
}

static void deliver_in_place(covey_context *context, covey_page *page,
                             const covey_message *const *envelopes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        covey_batch cars = cars_of(envelopes[i]);
        covey_deliver_to_page(context, page, cars.envelopes, cars.count);
    }
}

static void deliver_by_lane(covey_context *context, covey_page *page,
                            const covey_message *const *messages, size_t count)
{
    covey_messages *sorted = &context->desk.envelopes;
    if (!covey_messages_reserve(context, sorted, count))
        return;
    covey_gather_by_lane(messages, count, sorted->items);
    covey_deliver_to_page(context, page, sorted->items, count);
}

void covey_deliver_pile(covey_context *context, covey_pile *pile,
                        const covey_message *const *envelopes, size_t count, bool meets_network)
{
    covey_id to = envelopes[0]->to;
    context->client = COVEY_NOBODY;
    context->kind = &context->runtime->kinds[covey_id_kind(to)];
    uint64_t began = covey_profile_begin(context);
    bool is_orderly = !meets_network && to != COVEY_HOST && !(to & COVEY_ID_SERVICE) &&
                      (!pile->senders_fall || context->runtime->mail_is_ordered);
    if (is_orderly && !pile->has_wrapper && count >= MANY)
        deliver_by_lane(context, (covey_page *)pile, envelopes, count);
    else if (is_orderly && is_ready(envelopes, count))
        deliver_in_place(context, (covey_page *)pile, envelopes, count);
    else
        deliver_copies(context, pile, envelopes, count, meets_network);
    covey_profile_end(context, began);
}
