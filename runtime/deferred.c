#include "runtime/deferred.h"

#include <covey/reflect.h>

#include "runtime/context.h"
#include "runtime/mutate.h"
#include "runtime/observe/tap.h"
#include "runtime/supervision/exits.h"
#include "runtime/supervision/monitors.h"

#include <string.h>

typedef enum verb {
    SEND_LATER,
    SET_TIMER,
    CANCEL_TIMER,
    SPAWN,
    JOIN,
    LEAVE,
    END,
    TIE,
    UNTIE,
    PUBLISH,
    REQUEST
} verb;

/* The data of an order's envelope, which itself holds who asked, the target and any type. */
typedef struct order {
    verb verb;
    uint32_t after, phase, every; /* `after` is also an end's cause, or the sort of a tie */
    covey_id rank;     /* decides among the orders of a service, whose members share one id */
    uint32_t siblings; /* how many more children a spawn has; their states follow the first's */
    alignas(16) unsigned char data[];
} order;

#define MOST_SIBLINGS 4095

/* Lets the clerk pick out the ends without looking into every order. */
static const covey_layout end_type = COVEY_SIGNAL("end");

static covey_id rank_of(const covey_context *context, covey_id target)
{
    return context->client ? context->client : target;
}

static void copy_or_clear(void *copy, const void *data, size_t size)
{
    if (data)
        memcpy(copy, data, size);
    else
        memset(copy, 0, size);
}

/* Returns the order for its details to be filled in, or NULL. NULL data means zeros. */
static order *place(covey_context *context, verb verb, covey_message message, size_t size)
{
    order *placed = NULL;
    if (covey_context_count_mail(context, sizeof *placed + size))
        placed = covey_context_allocate(context, sizeof *placed + size);
    if (!placed)
        return NULL;
    *placed = (order){verb, .rank = rank_of(context, message.to)};
    copy_or_clear(placed->data, message.data, size);
    context->has_deferred = true;
    const covey_message envelope = {context->self, message.to, message.type, placed};
    COVEY_TAP(context->runtime, covey_tap_send(context, &envelope, true));
    covey_context_put(context, &context->port->endpoints[COVEY_CHANNEL_DEFERRED], 0, &envelope);
    return placed;
}

void covey_send_after(covey_context *context, uint32_t ticks, covey_id to, const covey_layout *type,
                      const void *data)
{
    if (!ticks || !type) {
        covey_send(context, to, type, data);
        return;
    }
    order *placed = place(context, SEND_LATER,
                          (covey_message){.to = to, .type = type, .data = data}, type->size);
    if (placed)
        placed->after = ticks;
}

void covey_set_timer(covey_context *context, covey_timer timer)
{
    order *placed =
        place(context, SET_TIMER, (covey_message){.to = timer.target, .type = timer.type}, 0);
    if (placed)
        *placed = (order){SET_TIMER, timer.after, timer.phase, timer.every, .rank = placed->rank};
}

void covey_cancel_timer(covey_context *context, covey_id target, const covey_layout *type)
{
    place(context, CANCEL_TIMER, (covey_message){.to = target, .type = type}, 0);
}

/* Adds a child to the shard's last order, if that is a spawn just like this one and nothing has
 * been put after its states. A tap is shown each spawn apart. */
static bool add_sibling(covey_context *context, covey_id kind, const void *state, size_t size)
{
    const covey_endpoint *link = &context->port->endpoints[COVEY_CHANNEL_DEFERRED];
    if (!link->filled || covey_is_tapped(context->runtime))
        return false;
    const covey_message *last = link->outgoing->next - 1;
    order *spawn = (order *)last->data;
    covey_arena *arena = context->arena;
    void *copy;
    if (last->from != context->self || last->to != kind || spawn->verb != SPAWN ||
        spawn->rank != rank_of(context, kind) || spawn->siblings == MOST_SIBLINGS ||
        spawn->data + (spawn->siblings + 1) * size != arena->start + arena->used ||
        !covey_arena_try_allocate(arena, size, 1, &copy))
        return false;
    covey_context_count_mail(context, sizeof *spawn + size);
    copy_or_clear(copy, state, size);
    spawn->siblings++;
    return true;
}

uint32_t covey_deferred_count(const covey_message *envelope)
{
    return 1U + ((const order *)envelope->data)->siblings;
}

void covey_spawn(covey_context *context, covey_id kind, const void *state)
{
    if (context->kind->service.name && !context->client) {
        covey_context_fail(context, COVEY_ERROR_ARGUMENT,
                           "spawned for nobody, so the child's number would depend on the threads; "
                           "call covey_member_act_for first");
        return;
    }
    const covey_kind *known = covey_behaviour_by_id(context->runtime, kind);
    size_t size = known ? known->record->size : 0;
    if (!add_sibling(context, kind, state, size))
        place(context, SPAWN, (covey_message){.to = kind, .data = state}, size);
}

void covey_join(covey_context *context, covey_id group)
{
    place(context, JOIN, (covey_message){.to = group}, 0);
}

void covey_leave(covey_context *context, covey_id group)
{
    place(context, LEAVE, (covey_message){.to = group}, 0);
}

void covey_stop(covey_context *context)
{
    covey_page_table *table = covey_page_table_of(context->runtime, context->self);
    if (!table) {
        covey_context_fail(context, COVEY_ERROR_ARGUMENT, "tried to stop, which a service cannot");
    } else if (covey_page_table_record(table, context->self)) {
        covey_lanes_remove(&covey_page_table_page(table, context->self)->alive,
                           covey_id_lane(context->self));
        covey_defer_exit(context, COVEY_CAUSE_STOP, COVEY_NOBODY, "");
    }
}

void covey_defer_exit(covey_context *context, covey_cause cause, covey_id by, const char *reason)
{
    order *placed =
        place(context, END, (covey_message){.to = by, .type = &end_type, .data = reason},
              strlen(reason) + 1);
    if (placed)
        placed->after = cause;
}

void covey_defer_link(covey_context *context, covey_relation_type sort, covey_id other, bool wanted)
{
    order *placed = place(context, wanted ? TIE : UNTIE, (covey_message){.to = other}, 0);
    if (placed)
        placed->after = sort;
}

void covey_publish(covey_context *context, covey_blob blob)
{
    place(context, PUBLISH, (covey_message){.to = blob}, 0);
}

void covey_defer_pool_message(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    context->self = message->from;
    place(context, REQUEST, *message, message->type->size);
}

covey_deferred_view covey_deferred_describe(const covey_runtime *runtime,
                                            const covey_message *envelope)
{
    static const char *const verbs[] = {[SEND_LATER] = "delayed",
                                        [SET_TIMER] = "set the timer",
                                        [CANCEL_TIMER] = "cancelled",
                                        [SPAWN] = "spawned one of",
                                        [JOIN] = "joined",
                                        [LEAVE] = "left",
                                        [TIE] = "tied itself to",
                                        [UNTIE] = "untied itself from",
                                        [PUBLISH] = "published",
                                        [REQUEST] = "requested"};
    static const covey_field handle[] = {{"bulletin", COVEY_BLOB, 0, sizeof(covey_blob)}};
    static const covey_layout bulletin = COVEY_LAYOUT("bulletin", covey_blob, handle);
    const order *details = envelope->data;
    covey_deferred_view view = {verbs[details->verb], *envelope, envelope->type,
                                .rank = details->rank};
    view.subject.data = details->data;
    if (details->verb == SEND_LATER || details->verb == SET_TIMER) {
        view.after = details->after;
        view.phase = details->phase;
        view.every = details->every;
    } else if (details->verb == SPAWN) {
        view.layout = covey_runtime_layout(runtime, envelope->to);
    } else if (details->verb == END) {
        view = (covey_deferred_view){.verb =
                                         details->after == COVEY_CAUSE_STOP ? "stopped" : "failed"};
    } else if (details->verb == PUBLISH) {
        view = (covey_deferred_view){view.verb, {.data = &envelope->to}, .layout = &bulletin};
    }
    return view;
}

static covey_status pass_to_pool(covey_runtime *runtime, const covey_message *envelope,
                                 const void *request)
{
    const covey_pool *pool = runtime->kinds[covey_id_kind(envelope->to)].pool;
    if (envelope->type == &covey_cancel_type)
        return covey_errands_note_cancel(runtime, pool, envelope->from);
    return covey_errands_add(runtime, pool, envelope->from, runtime->tick + pool->options.delay,
                             request);
}

static void announce(covey_context *clerk, covey_id from, covey_id to, const covey_layout *type)
{
    if (covey_handler_of(&clerk->runtime->kinds[covey_id_kind(to)], type))
        covey_context_enqueue(clerk, &(covey_message){from, to, type, ""}, 1);
}

static covey_status spawn(covey_context *clerk, covey_id parent, covey_id kind,
                          const order *details)
{
    covey_id first;
    covey_status status =
        covey_add_actors(clerk->runtime, kind, details->data, details->siblings + 1, &first);
    for (uint32_t i = 0; status == COVEY_OK && i <= details->siblings; i++) {
        announce(clerk, parent, first + i, &covey_started_type);
        announce(clerk, first + i, parent, &covey_spawned_type);
    }
    return status;
}

static covey_status carry_out(covey_context *clerk, const covey_message *envelope)
{
    covey_runtime *runtime = clerk->runtime;
    const order *details = envelope->data;
    covey_id who = envelope->from, target = envelope->to;
    switch (details->verb) {
    case SEND_LATER:
        return covey_schedule_message(runtime, runtime->now + covey_moment_of(details->after, 0),
                                      &(covey_message){who, target, envelope->type, details->data});
    case SET_TIMER:
        return covey_runtime_set_timer(
            runtime,
            (covey_timer){target, envelope->type, details->phase, details->after, details->every});
    case CANCEL_TIMER:
        covey_runtime_cancel_timer(runtime, target, envelope->type);
        return COVEY_OK;
    case SPAWN:
        return spawn(clerk, who, target, details);
    case JOIN:
    case LEAVE:
        return (details->verb == JOIN ? covey_runtime_join : covey_runtime_leave)(runtime, target,
                                                                                  who);
    case PUBLISH:
        return covey_runtime_publish(runtime, who, target);
    case REQUEST:
        return pass_to_pool(runtime, envelope, details->data);
    case TIE:
    case UNTIE:
        return covey_monitors_update(
            runtime, (covey_actor_relation){who, details->after, target, 0}, details->verb == TIE);
    case END:
        return covey_exits_add_ordered(runtime, (covey_actor_exit){who, target, details->after,
                                                                   (const char *)details->data,
                                                                   .because = COVEY_NO_EXIT});
    }
    return COVEY_OK;
}

/* Sorts each service's orders by rank. Services come last. */
static void rank_orders(covey_message *orders, size_t count, covey_message *spare)
{
    while (count && (orders[count - 1].from & COVEY_ID_SERVICE)) {
        covey_id service = orders[count - 1].from;
        size_t start = count;
        for (; start && orders[start - 1].from == service; start--)
            orders[start - 1].from = ((const order *)orders[start - 1].data)->rank;
        covey_sort_by_sender(&orders[start], count - start, UINT64_MAX, spare);
        for (; count > start; count--)
            orders[count - 1].from = service;
    }
}

/* Puts all the round's orders in the desk's envelopes, and returns how many there are. */
static size_t gather_orders(covey_context *clerk)
{
    covey_runtime *runtime = clerk->runtime;
    covey_messages *orders = &clerk->scratch.envelopes;
    covey_exchange_route(&runtime->exchange, COVEY_CHANNEL_DEFERRED, runtime->active,
                         runtime->round_is_shared);
    size_t count = 0;
    for (uint64_t senders = covey_context_collect(clerk, COVEY_CHANNEL_DEFERRED); senders;) {
        covey_batch batch =
            clerk->port->endpoints[COVEY_CHANNEL_DEFERRED].incoming[covey_pop_lowest_bit(&senders)];
        if (!covey_messages_reserve(clerk, orders, count + batch.count))
            return 0;
        memcpy(&orders->items[count], batch.envelopes, batch.count * sizeof *batch.envelopes);
        count += batch.count;
    }
    if (!covey_messages_reserve(clerk, &clerk->scratch.spare, count))
        return 0;
    covey_sort_by_sender(orders->items, count, UINT64_MAX, clerk->scratch.spare.items);
    rank_orders(orders->items, count, clerk->scratch.spare.items);
    return count;
}

/* Either the ends or all the rest. False after a failure. */
static bool carry_out_all(covey_context *clerk, size_t count, bool ends)
{
    for (size_t i = 0; i < count; i++) {
        const covey_message *envelope = &clerk->scratch.envelopes.items[i];
        if ((envelope->type == &end_type) != ends)
            continue;
        clerk->self = envelope->from;
        COVEY_TAP(clerk->runtime, covey_tap_apply_order(clerk->runtime, envelope));
        covey_status status = carry_out(clerk, envelope);
        if (status != COVEY_OK) {
            covey_context_fail(clerk, status, "was refused: %s", clerk->runtime->error.message);
            return false;
        }
    }
    return true;
}

/* Ends are noted first and settled last, so that a monitor from the same round sees them. */
void covey_apply_deferred(covey_runtime *runtime)
{
    covey_context *clerk = &runtime->shards[0];
    runtime->active |= 1;
    covey_context_begin(clerk, COVEY_CHANNEL_LATE_MAIL);
    size_t count = gather_orders(clerk);
    if (!carry_out_all(clerk, count, true) || !carry_out_all(clerk, count, false))
        return;
    COVEY_TAP(runtime, covey_tap_apply_order(runtime, NULL));
    covey_exits_apply(clerk);
    covey_errands_apply_cancels(runtime);
}
