#include "runtime/supervision/exits.h"

#include <covey/reflect.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/deferred.h"
#include "runtime/log.h"
#include "runtime/mutate.h"
#include "runtime/runtime.h"
#include "runtime/supervision/monitors.h"
#include "runtime/supervision/supervisor.h"

/* A fate in words, with the chain of fates that led to it. */

/* Tells the host's log of a restart or a death. */
void covey_log_fate(const covey_runtime *runtime, const covey_actor_exit *ended);

/* Ends the step with one that nothing contains. */
void covey_report_fate(covey_context *context, const covey_actor_exit *ended);

/* The declaration that decides what becomes of it after such an end, or NULL. */
static const covey_child_entry *ward_for(const covey_runtime *runtime, covey_id who,
                                         covey_cause cause)
{
    const covey_child_entry *entry = covey_child_entry_of(runtime, who);
    bool is_imposed = cause == COVEY_CAUSE_CRASH || cause == COVEY_CAUSE_SHUTDOWN;
    return entry && (is_imposed || entry->child.restart != COVEY_FALLBACK) ? entry : NULL;
}

/* ---- Noting ---- */

/* An actor may yet be monitored or linked to in this round, but a service cannot be left dead. */
bool covey_exits_take_failure(covey_context *context, const char *reason)
{
    const covey_child_entry *entry = ward_for(context->runtime, context->self, COVEY_CAUSE_FAILURE);
    covey_page_table *table = covey_page_table_of(context->runtime, context->self);
    if (entry ? entry->child.restart == COVEY_STRICT : !table)
        return false;
    if (table)
        covey_lanes_remove(&covey_page_table_page(table, context->self)->alive,
                           covey_id_lane(context->self));
    covey_defer_exit(context, COVEY_CAUSE_FAILURE, COVEY_NOBODY, reason);
    return true;
}

covey_status covey_exits_add(covey_runtime *runtime, covey_actor_exit ended)
{
    covey_supervision *all = &runtime->supervision;
    const covey_allocator *allocator = &runtime->options.allocator;
    if (covey_is_ending(runtime, ended.who) || !covey_is_present(runtime, ended.who))
        return COVEY_OK;
    if (!covey_reserve(allocator, &all->exits, &all->exit_capacity, all->exit_count + 1,
                       sizeof *all->exits) ||
        !covey_group_add(&all->ending, allocator, ended.who))
        return covey_runtime_out_of_memory(runtime);
    all->exits[all->exit_count++] = ended;
    return COVEY_OK;
}

/* A stop must not hide a failure, and a crash must not bring back an actor that has stopped. */
static int weight_of(covey_cause cause)
{
    return cause == COVEY_CAUSE_FAILURE ? 2 : cause == COVEY_CAUSE_STOP;
}

covey_status covey_exits_add_ordered(covey_runtime *runtime, covey_actor_exit ended)
{
    covey_supervision *all = &runtime->supervision;
    covey_page_table *table = covey_page_table_of(runtime, ended.who);
    if (table)
        covey_lanes_add(&covey_page_table_page(table, ended.who)->alive, covey_id_lane(ended.who));
    covey_actor_exit *last = all->exit_count ? &all->exits[all->exit_count - 1] : NULL;
    if (last && last->who == ended.who && weight_of(ended.cause) > weight_of(last->cause))
        *last = ended;
    return covey_exits_add(runtime, ended);
}

/* ---- Deciding ---- */

static covey_restart_policy *policy_of(covey_runtime *runtime, covey_id supervisor)
{
    return &runtime->supervision.policies[covey_id_kind(supervisor)];
}

static covey_status shut_down_ward(covey_runtime *runtime, const covey_child_entry *entry,
                                   size_t because)
{
    covey_actor_exit ended = {entry->child.id, entry->supervisor, COVEY_CAUSE_SHUTDOWN, "",
                              .because = because};
    if (!(ended.who & COVEY_ID_GROUP))
        return covey_child_entry_of(runtime, ended.who) == entry ? covey_exits_add(runtime, ended)
                                                                 : COVEY_OK;
    covey_status status = COVEY_OK;
    for (covey_span span = {0}; covey_runtime_view(runtime, entry->child.id, &span);)
        for (ended.who = span.first; status == COVEY_OK && ended.who < span.first + span.count;
             ended.who++)
            if (covey_child_entry_of(runtime, ended.who) == entry)
                status = covey_exits_add(runtime, ended);
    return status;
}

static bool is_swept(covey_runtime *runtime, covey_id supervisor, const covey_child_entry *entry)
{
    const covey_restart_policy *policy = policy_of(runtime, supervisor);
    return policy->swept_in == runtime->supervision.settlements && policy->swept_from <= entry;
}

/* Takes down a supervisor's children, from `first` on. */
static covey_status sweep(covey_runtime *runtime, covey_id supervisor,
                          const covey_child_entry *first, size_t because)
{
    covey_supervision *all = &runtime->supervision;
    covey_status status = COVEY_OK;
    for (const covey_child_entry *entry = first;
         status == COVEY_OK && entry < all->children + all->child_count &&
         !is_swept(runtime, supervisor, entry);
         entry++)
        if (entry->supervisor == supervisor)
            status = shut_down_ward(runtime, entry, because);
    policy_of(runtime, supervisor)->swept_in = all->settlements;
    policy_of(runtime, supervisor)->swept_from = first;
    return status;
}

/* Counts a restart against the supervisor's limit, and makes the supervisor fail if it is passed.
 */
static covey_status charge(covey_runtime *runtime, covey_id supervisor, size_t index)
{
    const covey_restart_policy *policy = policy_of(runtime, supervisor);
    covey_relation_set *relations = &runtime->supervision.relations;
    if (policy->max_restarts == COVEY_UNLIMITED)
        return COVEY_OK;
    covey_actor_relation earliest = {supervisor, .type = COVEY_RESTARTED_AT};
    const covey_actor_relation *past;
    while ((past = covey_relation_set_seek(relations, earliest)) &&
           past->other + policy->period <= runtime->tick)
        covey_relation_set_remove(relations, *past);
    uint64_t restarts = 0;
    for (; past; past = covey_relation_set_after(relations, *past))
        restarts += past->count;
    if (restarts >= policy->max_restarts)
        return covey_exits_add(runtime,
                               (covey_actor_exit){supervisor, runtime->supervision.exits[index].who,
                                                  COVEY_CAUSE_LIMIT, "", .because = index});
    if (!covey_relation_set_add(
            relations, &runtime->options.allocator,
            (covey_actor_relation){supervisor, COVEY_RESTARTED_AT, runtime->tick, 1}))
        return covey_runtime_out_of_memory(runtime);
    return COVEY_OK;
}

static covey_status arrange_restart(covey_runtime *runtime, const covey_child_entry *entry,
                                    size_t index)
{
    covey_supervision *all = &runtime->supervision;
    covey_id who = all->exits[index].who;
    covey_strategy strategy = policy_of(runtime, entry->supervisor)->strategy;
    covey_status status = COVEY_OK;
    all->exits[index].restarts = true;
    if (!is_swept(runtime, entry->supervisor, entry)) {
        status = charge(runtime, entry->supervisor, index);
        if (status == COVEY_OK && strategy != COVEY_ONE_FOR_ONE)
            status = sweep(runtime, entry->supervisor,
                           strategy == COVEY_ONE_FOR_ALL ? all->children : entry, index);
    }
    if (status == COVEY_OK && policy_of(runtime, who)->period)
        status = sweep(runtime, who, all->children, index);
    return status;
}

static covey_status fail_links(covey_runtime *runtime, covey_id who, size_t index)
{
    const covey_relation_set *relations = &runtime->supervision.relations;
    covey_status status = COVEY_OK;
    for (const covey_actor_relation *link = covey_relation_set_seek(
             relations, (covey_actor_relation){who, .type = COVEY_LINKED_TO});
         link && status == COVEY_OK; link = covey_relation_set_after(relations, *link))
        if (!covey_traps_exits(runtime, link->other))
            status = covey_exits_add(runtime, (covey_actor_exit){link->other, who, COVEY_CAUSE_LINK,
                                                                 "", .because = index});
    return status;
}

/* Of one that has no supervisor. */
static bool may_die(const covey_runtime *runtime, const covey_actor_exit *ended)
{
    const covey_relation_set *relations = &runtime->supervision.relations;
    return !(ended->who & COVEY_ID_SERVICE) &&
           (ended->cause == COVEY_CAUSE_STOP || ended->cause == COVEY_CAUSE_LINK ||
            covey_relation_set_seek(relations,
                                    (covey_actor_relation){ended->who, .type = COVEY_WATCHED_BY}) ||
            covey_relation_set_seek(relations,
                                    (covey_actor_relation){ended->who, .type = COVEY_LINKED_TO}));
}

/* COVEY_ERROR_ACTOR if nothing contains it. */
static covey_status decide(covey_runtime *runtime, size_t index)
{
    const covey_actor_exit ended = runtime->supervision.exits[index];
    const covey_child_entry *entry = ward_for(runtime, ended.who, ended.cause);
    bool stops = ended.cause == COVEY_CAUSE_STOP;
    if (!entry && !may_die(runtime, &ended))
        return COVEY_ERROR_ACTOR;
    covey_status status = COVEY_OK;
    if (entry &&
        (stops ? entry->child.restart == COVEY_PERMANENT : entry->child.restart != COVEY_TEMPORARY))
        status = arrange_restart(runtime, entry, index);
    return status == COVEY_OK && !stops ? fail_links(runtime, ended.who, index) : status;
}

/* ---- Carrying out ---- */

static covey_status carry_out(covey_runtime *runtime, const covey_actor_exit *ended)
{
    covey_log_fate(runtime, ended);
    covey_monitors_notify(runtime, ended);
    if (ended->restarts)
        return covey_restart_now(runtime, ended);
    covey_remove_actor(runtime, ended->who);
    return COVEY_OK;
}

void covey_exits_apply(covey_context *context)
{
    covey_runtime *runtime = context->runtime;
    covey_supervision *all = &runtime->supervision;
    covey_status status = COVEY_OK;
    all->settlements++;
    for (size_t i = 0; status == COVEY_OK && i < all->exit_count; i++) {
        context->self = all->exits[i].who;
        status = decide(runtime, i);
        if (status == COVEY_ERROR_ACTOR)
            covey_report_fate(context, &all->exits[i]);
    }
    for (size_t i = 0; status == COVEY_OK && i < all->exit_count; i++)
        status = carry_out(runtime, &all->exits[i]);
    if (status == COVEY_ERROR_MEMORY)
        covey_fail_for_memory(context);
    all->exit_count = all->ending.page_count = 0;
}

/* Of a longer chain, only the first fate and these last ones are told. */
#define LAST_TOLD 5

typedef struct story {
    const covey_runtime *runtime;
    char text[sizeof(((covey_error *)0)->message)];
    size_t length;
} story;

COVEY_PRINTF(2, 3) static void say(story *told, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(told->text + told->length, sizeof told->text - told->length, format, arguments);
    va_end(arguments);
    told->length += strlen(told->text + told->length);
}

static void tell_fate(story *told, const covey_actor_exit *ended)
{
    const covey_runtime *runtime = told->runtime;
    const covey_restart_policy *policy = &runtime->supervision.policies[covey_id_kind(ended->who)];
    char who[COVEY_NAME_ROOM], by[COVEY_NAME_ROOM];
    covey_runtime_name(runtime, ended->by, by, sizeof by);
    say(told, "%s%s ", runtime->kinds[covey_id_kind(ended->who)].pool ? "a worker of " : "",
        covey_runtime_name(runtime, ended->who, who, sizeof who));
    if (ended->cause == COVEY_CAUSE_STOP)
        say(told, "stopped");
    else if (ended->cause == COVEY_CAUSE_FAILURE)
        say(told, "failed: %s", ended->reason);
    else if (ended->cause == COVEY_CAUSE_CRASH)
        say(told, "was crashed by %s%s", ended->by == COVEY_HOST ? "the " : "", by);
    else if (ended->cause == COVEY_CAUSE_LINK)
        say(told, "failed through its link to %s%s", by,
            ended->because == COVEY_NO_EXIT ? ", which was not alive" : "");
    else if (ended->cause == COVEY_CAUSE_SHUTDOWN)
        say(told, "was shut down by %s", by);
    else
        say(told, "gave up, at its limit of %u restart%s in %u tick%s", policy->max_restarts,
            policy->max_restarts == 1 ? "" : "s", policy->period, policy->period == 1 ? "" : "s");
}

static const covey_actor_exit *cause_of(const covey_runtime *runtime, const covey_actor_exit *ended)
{
    return ended->because == COVEY_NO_EXIT ? NULL : &runtime->supervision.exits[ended->because];
}

static void tell_chain(story *told, const covey_actor_exit *ended, int room)
{
    const covey_actor_exit *cause = cause_of(told->runtime, ended);
    size_t skipped = 0;
    for (; room == 1 && cause && cause_of(told->runtime, cause); skipped++)
        cause = cause_of(told->runtime, cause);
    if (cause) {
        tell_chain(told, cause, room - 1);
        if (skipped)
            say(told, "; so did %zu more", skipped);
        say(told, "; so ");
    }
    tell_fate(told, ended);
}

void covey_log_fate(const covey_runtime *runtime, const covey_actor_exit *ended)
{
    if (!runtime->options.log.write || (ended->cause == COVEY_CAUSE_STOP && !ended->restarts))
        return;
    story told = {.runtime = runtime};
    char name[COVEY_NAME_ROOM];
    tell_fate(&told, ended);
    if (ended->restarts)
        say(&told, "; %s restarted it",
            covey_runtime_name(runtime, covey_runtime_supervisor_of(runtime, ended->who), name,
                               sizeof name));
    else
        say(&told, "; it is not restarted");
    covey_log_line(runtime, COVEY_LOG_WARNING, "at tick %" PRIu64 ", %s", runtime->tick, told.text);
}

void covey_report_fate(covey_context *context, const covey_actor_exit *ended)
{
    story told = {.runtime = context->runtime};
    say(&told, "at tick %" PRIu64 ", ", context->runtime->tick);
    tell_chain(&told, ended, LAST_TOLD);
    if (ended->cause != COVEY_CAUSE_FAILURE)
        say(&told, ", and it has no supervisor");
    context->failure.actor = ended->who;
    context->failure.client = COVEY_NOBODY;
    covey_error_set(&context->failure.error, COVEY_ERROR_ACTOR, "%s", told.text);
}
