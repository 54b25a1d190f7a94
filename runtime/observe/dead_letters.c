/* Counts unhandled mail by class. A class is a message type, a reason, and the kinds of the sender
 * and receiver. Each class keeps one example, which is chosen so that it does not depend on the
 * number of threads. */
#include "runtime/observe/dead_letters.h"

#include <covey/reflect.h>

#include <inttypes.h>
#include <string.h>

#include "runtime/log.h"
#include "runtime/mail/mail_view.h"

/* All the actors of a kind are in one class. The host, the clock and each named group are classes
 * of their own. */
static covey_id class_of(covey_id id)
{
    return covey_id_kind(id) ? covey_actor_id(id, 0) : id;
}

static bool same_class(const covey_unhandled *a, const covey_unhandled *b)
{
    return a->letters.type == b->letters.type && a->letters.why == b->letters.why &&
           a->was_received == b->was_received &&
           class_of(a->letters.from) == class_of(b->letters.from) &&
           (class_of(a->letters.to) == class_of(b->letters.to) ||
            (a->letters.why == COVEY_DROP_UNKNOWN && !a->was_received));
}

static bool precedes(const covey_dead_letters *a, const covey_dead_letters *b)
{
    if (a->to != b->to || a->from != b->from)
        return a->to != b->to ? a->to < b->to : a->from < b->from;
    return a->type != b->type ? strcmp(a->type->name, b->type->name) < 0 : a->why < b->why;
}

/* Adds an item to its class in the list, or appends it as a new class. The classes from index
 * `fresh` on began in this tick, so their example is still replaced by one that sorts earlier. */
static bool add(covey_unhandled_list *unhandled, const covey_allocator *allocator,
                const covey_unhandled *item, size_t fresh)
{
    for (size_t i = 0; i < unhandled->count; i++) {
        covey_dead_letters *known = &unhandled->items[i].letters;
        if (!same_class(&unhandled->items[i], item))
            continue;
        uint64_t count = known->count + item->letters.count;
        if (i >= fresh && precedes(&item->letters, known))
            *known = item->letters;
        known->count = count;
        return true;
    }
    if (!covey_reserve(allocator, &unhandled->items, &unhandled->capacity, unhandled->count + 1,
                       sizeof *unhandled->items))
        return false;
    unhandled->items[unhandled->count++] = *item;
    return true;
}

static void note(covey_context *context, const covey_message *envelope, covey_unhandled item)
{
    const covey_mail_view view = covey_mail_view_of_envelope(envelope);
    item.letters.type = view.type;
    item.letters.count = view.count;
    item.letters.tick = context->runtime->tick;
    item.letters.from = covey_mail_view_from(&view, 0);
    item.letters.to = covey_mail_view_to(&view, 0);
    if (!add(&context->unhandled, &context->runtime->options.allocator, &item, 0))
        covey_fail_for_memory(context);
}

void covey_count_taken(covey_context *context, const covey_message *message)
{
    context->counters[message->from == COVEY_CLOCK ? COVEY_TIMERS : COVEY_MESSAGES]++;
    note(context, message, (covey_unhandled){.was_received = true});
    if (context->runtime->profiling && message->from != COVEY_CLOCK)
        covey_profile_mail(context, (covey_ids){message->from, covey_zero_offsets},
                           (covey_ids){message->to, covey_zero_offsets}, 1);
}

void covey_count_dropped(covey_context *context, const covey_message *envelope, covey_drop why)
{
    if (why != COVEY_DROP_LOST)
        context->counters[COVEY_DEAD_LETTERS] += covey_envelopes_count(envelope, 1);
    note(context, envelope, (covey_unhandled){.letters.why = why});
}

static void sort(covey_unhandled *unhandled, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        covey_unhandled next = unhandled[i];
        size_t at = i;
        for (; at && precedes(&next.letters, &unhandled[at - 1].letters); at--)
            unhandled[at] = unhandled[at - 1];
        unhandled[at] = next;
    }
}

const char *covey_drop_phrase(covey_drop why)
{
    static const char *const phrases[] = {[COVEY_DROP_DEAD] = "the receiver was not alive",
                                          [COVEY_DROP_UNHANDLED] = "the receiver has no handler",
                                          [COVEY_DROP_UNKNOWN] = "there is no such receiver",
                                          [COVEY_DROP_LOST] = "the network lost it"};
    return (size_t)why < COVEY_COUNT(phrases) ? phrases[why] : NULL;
}

static void log_first(const covey_runtime *runtime, const covey_dead_letters *letters)
{
    char from[COVEY_NAME_ROOM], to[COVEY_NAME_ROOM];
    const char *advice = runtime->advise_on_type ? runtime->advise_on_type(letters->type) : NULL;
    covey_log_line(
        runtime, letters->why == COVEY_DROP_UNHANDLED ? COVEY_LOG_WARNING : COVEY_LOG_INFO,
        "at tick %" PRIu64 ", '%s' from %s to %s was dropped: %s; %s", letters->tick,
        letters->type->name, covey_runtime_name(runtime, letters->from, from, sizeof from),
        covey_runtime_name(runtime, letters->to, to, sizeof to), covey_drop_phrase(letters->why),
        advice ? advice : "more like it are only counted");
}

bool covey_dead_letters_gather(covey_runtime *runtime)
{
    covey_unhandled_list *all = &runtime->unhandled;
    size_t fresh = all->count;
    bool complete = true;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        for (covey_unhandled_list *own = &runtime->shards[shard].unhandled; own->count;)
            complete &= add(all, &runtime->options.allocator, &own->items[--own->count], fresh);
    if (all->count > fresh)
        sort(&all->items[fresh], all->count - fresh);
    for (size_t i = fresh; i < all->count; i++)
        if (!all->items[i].was_received)
            log_first(runtime, &all->items[i].letters);
    return complete;
}

bool covey_stats_of_dead_letters(const covey_runtime *runtime, size_t index,
                                 covey_dead_letters *letters)
{
    for (size_t i = 0; letters && i < runtime->unhandled.count; i++) {
        if (!runtime->unhandled.items[i].was_received && index-- == 0) {
            *letters = runtime->unhandled.items[i].letters;
            return true;
        }
    }
    return false;
}
