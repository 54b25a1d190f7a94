/* Makes and breaks monitors and links, and sends their notices when an actor exits. */
#include "runtime/supervision/monitors.h"

#include <covey/reflect.h>

#include "runtime/context.h"
#include "runtime/deferred.h"
#include "runtime/supervision/exits.h"

#include <string.h>

static const covey_field down_fields[] = {
    COVEY_FIELD(covey_down, by, COVEY_ID),
    COVEY_FIELD(covey_down, cause, COVEY_U32),
    COVEY_FIELD(covey_down, restarted, COVEY_U32),
    COVEY_FIELD(covey_down, reason, COVEY_TEXT),
};
const covey_layout covey_down_type = COVEY_LAYOUT("down", covey_down, down_fields);
const covey_layout covey_exit_type = COVEY_LAYOUT("link exit", covey_down, down_fields);
const covey_layout covey_restarted_type = COVEY_LAYOUT("restarted", covey_down, down_fields);
const covey_layout covey_crash_type = COVEY_SIGNAL("crash");

/* The host's requests travel as mail, so that hashes, snapshots and traces include them. */
static const covey_layout monitor_type = COVEY_SIGNAL("host monitors");
static const covey_layout demonitor_type = COVEY_SIGNAL("host demonitors");

bool covey_supervision_init(covey_runtime *runtime)
{
    const covey_layout *const types[] = {&covey_down_type,  &covey_exit_type, &covey_restarted_type,
                                         &covey_crash_type, &monitor_type,    &demonitor_type};
    for (size_t i = 0; i < COVEY_COUNT(types); i++)
        if (covey_runtime_add_type(runtime, types[i]) != COVEY_OK)
            return false;
    return true;
}

bool covey_is_present(const covey_runtime *runtime, covey_id id)
{
    return covey_service_by_id(runtime, id) || covey_runtime_state(runtime, id);
}

/* ---- Requests from actors and the host ---- */

void covey_monitor(covey_context *context, covey_id other)
{
    covey_defer_link(context, COVEY_WATCHES, other, true);
}

void covey_demonitor(covey_context *context, covey_id other)
{
    covey_defer_link(context, COVEY_WATCHES, other, false);
}

void covey_link_to(covey_context *context, covey_id other)
{
    covey_defer_link(context, COVEY_LINKED_TO, other, true);
}

void covey_unlink(covey_context *context, covey_id other)
{
    covey_defer_link(context, COVEY_LINKED_TO, other, false);
}

static covey_status send_if_present(covey_runtime *runtime, covey_id to, const covey_layout *type,
                                    const char *verb)
{
    if (covey_is_present(runtime, to))
        return covey_runtime_send(runtime, to, type, NULL);
    char name[COVEY_NAME_ROOM];
    return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                           "cannot %s %s, which is not a living actor, a service or a pool", verb,
                           covey_runtime_name(runtime, to, name, sizeof name));
}

covey_status covey_runtime_crash(covey_runtime *runtime, covey_id target)
{
    if (covey_behaviour_by_id(runtime, target) || covey_group_by_id(runtime, target))
        return covey_runtime_send(runtime, target, &covey_crash_type, NULL);
    return send_if_present(runtime, target, &covey_crash_type, "crash");
}

covey_status covey_runtime_monitor(covey_runtime *runtime, covey_id other)
{
    return send_if_present(runtime, other, &monitor_type, "monitor");
}

covey_status covey_runtime_demonitor(covey_runtime *runtime, covey_id other)
{
    return send_if_present(runtime, other, &demonitor_type, "demonitor");
}

bool covey_supervision_handle_message(covey_context *context, const covey_message *message,
                                      bool is_alive)
{
    if (message->type == &covey_crash_type && is_alive) {
        context->self = message->to;
        context->client = message->to & COVEY_ID_SERVICE ? message->from : COVEY_NOBODY;
        covey_defer_exit(context, COVEY_CAUSE_CRASH, message->from, "");
        return true;
    }
    if ((message->type != &monitor_type && message->type != &demonitor_type) ||
        message->from != COVEY_HOST)
        return false;
    context->self = COVEY_HOST;
    covey_defer_link(context, COVEY_WATCHES, message->to, message->type == &monitor_type);
    return true;
}

/* ---- Making and breaking relations ---- */

/* This sends from the last shard, because a service's late mail may come from any shard, and the
 * last shard's is delivered last. */
void covey_notify(covey_runtime *runtime, covey_id from, covey_id to, const covey_layout *type,
                  const void *data)
{
    covey_context *last = &runtime->shards[runtime->options.threads - 1];
    covey_id saved_self = last->self;
    runtime->active |= (uint64_t)1 << last->shard;
    covey_context_begin(last, COVEY_CHANNEL_LATE_MAIL);
    last->self = from;
    covey_send(last, to, type, data);
    last->self = saved_self;
}

static covey_actor_relation other_end(covey_actor_relation relation)
{
    uint32_t relation_type = relation.type == COVEY_WATCHES ? COVEY_WATCHED_BY : COVEY_WATCHES;
    return (covey_actor_relation){
        relation.other, relation.type == COVEY_LINKED_TO ? COVEY_LINKED_TO : relation_type,
        relation.owner, 0};
}

static void remove_both_ends(covey_relation_set *relations, covey_actor_relation relation)
{
    covey_relation_set_remove(relations, relation);
    covey_relation_set_remove(relations, other_end(relation));
}

/* Handles a monitor or a link whose target is already gone, as if the target had just exited. */
static covey_status report_absent(covey_runtime *runtime, covey_actor_relation relation)
{
    if (relation.type == COVEY_LINKED_TO && !covey_traps_exits(runtime, relation.owner))
        return covey_exits_add(runtime,
                               (covey_actor_exit){relation.owner, relation.other, COVEY_CAUSE_LINK,
                                                  "", .because = COVEY_NO_EXIT});
    covey_notify(runtime, relation.other, relation.owner,
                 relation.type == COVEY_WATCHES ? &covey_down_type : &covey_exit_type,
                 &(covey_down){.cause = COVEY_CAUSE_ABSENT});
    return COVEY_OK;
}

covey_status covey_monitors_update(covey_runtime *runtime, covey_actor_relation relation,
                                   bool wanted)
{
    covey_relation_set *relations = &runtime->supervision.relations;
    const covey_allocator *allocator = &runtime->options.allocator;
    char name[COVEY_NAME_ROOM];
    if (!covey_page_table_of(runtime, relation.other) &&
        !covey_service_by_id(runtime, relation.other))
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "a monitor or a link needs one actor or service, not %s",
                               covey_runtime_name(runtime, relation.other, name, sizeof name));
    if (!wanted || relation.other == relation.owner)
        remove_both_ends(relations, relation);
    else if (!covey_is_present(runtime, relation.other))
        return report_absent(runtime, relation);
    else if (!covey_relation_set_add(relations, allocator, relation) ||
             !covey_relation_set_add(relations, allocator, other_end(relation)))
        return covey_runtime_out_of_memory(runtime);
    return COVEY_OK;
}

/* ---- Notices of an exit ---- */

covey_down covey_down_of(const covey_actor_exit *ended)
{
    covey_down notice = {.by = ended->by, .cause = ended->cause, .restarted = ended->restarts};
    size_t length = strnlen(ended->reason, sizeof notice.reason - 1);
    while (length && (ended->reason[length] & 0xc0) == 0x80)
        length--; /* Do not cut a UTF-8 character in two. */
    memcpy(notice.reason, ended->reason, length);
    return notice;
}

/* Actors that exit in the same round are not notified, because their monitors and links end with
 * them. */
static void notify_related(covey_runtime *runtime, const covey_actor_exit *ended,
                           covey_relation_type relation_type, const covey_layout *type)
{
    const covey_relation_set *relations = &runtime->supervision.relations;
    for (const covey_actor_relation *relation = covey_relation_set_seek(
             relations, (covey_actor_relation){ended->who, .type = relation_type});
         relation; relation = covey_relation_set_after(relations, *relation)) {
        covey_down notice = covey_down_of(ended);
        if (!covey_is_ending(runtime, relation->other) &&
            (relation_type != COVEY_LINKED_TO || covey_traps_exits(runtime, relation->other)))
            covey_notify(runtime, ended->who, relation->other, type, &notice);
    }
}

static void remove_all(covey_relation_set *relations, covey_id owner,
                       covey_relation_type relation_type)
{
    for (const covey_actor_relation *relation;
         (relation = covey_relation_set_seek(
              relations, (covey_actor_relation){owner, .type = relation_type}));)
        remove_both_ends(relations, *relation);
}

void covey_monitors_notify(covey_runtime *runtime, const covey_actor_exit *ended)
{
    covey_relation_set *relations = &runtime->supervision.relations;
    notify_related(runtime, ended, COVEY_WATCHED_BY, &covey_down_type);
    notify_related(runtime, ended, COVEY_LINKED_TO, &covey_exit_type);
    remove_all(relations, ended->who, COVEY_LINKED_TO);
    remove_all(relations, ended->who, COVEY_WATCHES);
    if (!ended->restarts)
        remove_all(relations, ended->who, COVEY_WATCHED_BY);
}
