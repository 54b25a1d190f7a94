#include "runtime/supervision/exits.h"

#include <covey/reflect.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/base.h"
#include "runtime/context.h"
#include "runtime/deferred.h"
#include "runtime/mutate.h"
#include "runtime/runtime.h"
#include "runtime/supervision/monitors.h"
#include "runtime/supervision/supervisor.h"

/* A fate in words, with the chain of fates that led to it. */

/* Tells the host's log of a restart or a death. */
void covey_log_fate(const covey_runtime *runtime, const covey_fate *fate);

/* Ends the step with one that nothing contains. */
void covey_report_fate(covey_context *clerk, const covey_fate *fate);

/* The declaration that decides what becomes of it after such an end, or NULL. */
static const covey_ward *ward_for(const covey_runtime *runtime, covey_id who, covey_cause cause)
{
    const covey_ward *ward = covey_ward_of(runtime, who);
    bool is_imposed = cause == COVEY_CAUSE_CRASH || cause == COVEY_CAUSE_SHUTDOWN;
    return ward && (is_imposed || ward->child.restart != COVEY_FALLBACK) ? ward : NULL;
}

/* ---- Noting ---- */

/* An actor may yet be monitored or linked to in this round, but a service cannot be left dead. */
bool covey_fates_take_failure(covey_context *context, const char *reason)
{
    const covey_ward *ward = ward_for(context->runtime, context->self, COVEY_CAUSE_FAILURE);
    covey_table *table = covey_table_of(context->runtime, context->self);
    if (ward ? ward->child.restart == COVEY_STRICT : !table)
        return false;
    if (table)
        covey_lanes_remove(&covey_table_page(table, context->self)->alive,
                           covey_id_lane(context->self));
    covey_clerk_order_end(context, COVEY_CAUSE_FAILURE, COVEY_NOBODY, reason);
    return true;
}

covey_status covey_fates_add(covey_runtime *runtime, covey_fate fate)
{
    covey_supervision *all = &runtime->supervision;
    const covey_allocator *allocator = &runtime->options.allocator;
    if (covey_is_ending(runtime, fate.who) || !covey_is_present(runtime, fate.who))
        return COVEY_OK;
    if (!covey_reserve(allocator, &all->fates, &all->fate_capacity, all->fate_count + 1,
                       sizeof *all->fates) ||
        !covey_group_add(&all->ending, allocator, fate.who))
        return covey_runtime_out_of_memory(runtime);
    all->fates[all->fate_count++] = fate;
    return COVEY_OK;
}

/* A stop must not hide a failure, and a crash must not bring back an actor that has stopped. */
static int weight_of(covey_cause cause)
{
    return cause == COVEY_CAUSE_FAILURE ? 2 : cause == COVEY_CAUSE_STOP;
}

covey_status covey_fates_admit(covey_runtime *runtime, covey_fate fate)
{
    covey_supervision *all = &runtime->supervision;
    covey_table *table = covey_table_of(runtime, fate.who);
    if (table)
        covey_lanes_add(&covey_table_page(table, fate.who)->alive, covey_id_lane(fate.who));
    covey_fate *last = all->fate_count ? &all->fates[all->fate_count - 1] : NULL;
    if (last && last->who == fate.who && weight_of(fate.cause) > weight_of(last->cause))
        *last = fate;
    return covey_fates_add(runtime, fate);
}

/* ---- Deciding ---- */

static covey_policy *policy_of(covey_runtime *runtime, covey_id supervisor)
{
    return &runtime->supervision.policies[covey_id_kind(supervisor)];
}

static covey_status shut_down_ward(covey_runtime *runtime, const covey_ward *ward, size_t because)
{
    covey_fate fate = {ward->child.id, ward->supervisor, COVEY_CAUSE_SHUTDOWN, "",
                       .because = because};
    if (!(fate.who & COVEY_ID_GROUP))
        return covey_ward_of(runtime, fate.who) == ward ? covey_fates_add(runtime, fate) : COVEY_OK;
    covey_status status = COVEY_OK;
    for (covey_span span = {0}; covey_runtime_view(runtime, ward->child.id, &span);)
        for (fate.who = span.first; status == COVEY_OK && fate.who < span.first + span.count;
             fate.who++)
            if (covey_ward_of(runtime, fate.who) == ward)
                status = covey_fates_add(runtime, fate);
    return status;
}

static bool is_swept(covey_runtime *runtime, covey_id supervisor, const covey_ward *ward)
{
    const covey_policy *policy = policy_of(runtime, supervisor);
    return policy->swept_in == runtime->supervision.settlements && policy->swept_from <= ward;
}

/* Takes down a supervisor's children, from `first` on. */
static covey_status sweep(covey_runtime *runtime, covey_id supervisor, const covey_ward *first,
                          size_t because)
{
    covey_supervision *all = &runtime->supervision;
    covey_status status = COVEY_OK;
    for (const covey_ward *ward = first;
         status == COVEY_OK && ward < all->wards + all->ward_count &&
         !is_swept(runtime, supervisor, ward);
         ward++)
        if (ward->supervisor == supervisor)
            status = shut_down_ward(runtime, ward, because);
    policy_of(runtime, supervisor)->swept_in = all->settlements;
    policy_of(runtime, supervisor)->swept_from = first;
    return status;
}

/* Counts a restart against the supervisor's limit, and makes the supervisor fail if it is passed.
 */
static covey_status charge(covey_runtime *runtime, covey_id supervisor, size_t index)
{
    const covey_policy *policy = policy_of(runtime, supervisor);
    covey_ties *ties = &runtime->supervision.ties;
    if (policy->max_restarts == COVEY_UNLIMITED)
        return COVEY_OK;
    covey_tie earliest = {supervisor, .sort = COVEY_RESTARTED_AT};
    const covey_tie *past;
    while ((past = covey_ties_seek(ties, earliest)) &&
           past->other + policy->period <= runtime->tick)
        covey_ties_remove(ties, *past);
    uint64_t restarts = 0;
    for (; past; past = covey_ties_after(ties, *past))
        restarts += past->count;
    if (restarts >= policy->max_restarts)
        return covey_fates_add(runtime,
                               (covey_fate){supervisor, runtime->supervision.fates[index].who,
                                            COVEY_CAUSE_LIMIT, "", .because = index});
    if (!covey_ties_add(ties, &runtime->options.allocator,
                        (covey_tie){supervisor, COVEY_RESTARTED_AT, runtime->tick, 1}))
        return covey_runtime_out_of_memory(runtime);
    return COVEY_OK;
}

static covey_status arrange_restart(covey_runtime *runtime, const covey_ward *ward, size_t index)
{
    covey_supervision *all = &runtime->supervision;
    covey_id who = all->fates[index].who;
    covey_strategy strategy = policy_of(runtime, ward->supervisor)->strategy;
    covey_status status = COVEY_OK;
    all->fates[index].restarts = true;
    if (!is_swept(runtime, ward->supervisor, ward)) {
        status = charge(runtime, ward->supervisor, index);
        if (status == COVEY_OK && strategy != COVEY_ONE_FOR_ONE)
            status = sweep(runtime, ward->supervisor,
                           strategy == COVEY_ONE_FOR_ALL ? all->wards : ward, index);
    }
    if (status == COVEY_OK && policy_of(runtime, who)->period)
        status = sweep(runtime, who, all->wards, index);
    return status;
}

static covey_status fail_links(covey_runtime *runtime, covey_id who, size_t index)
{
    const covey_ties *ties = &runtime->supervision.ties;
    covey_status status = COVEY_OK;
    for (const covey_tie *link = covey_ties_seek(ties, (covey_tie){who, .sort = COVEY_LINKED_TO});
         link && status == COVEY_OK; link = covey_ties_after(ties, *link))
        if (!covey_traps_exits(runtime, link->other))
            status = covey_fates_add(
                runtime, (covey_fate){link->other, who, COVEY_CAUSE_LINK, "", .because = index});
    return status;
}

/* Of one that has no supervisor. */
static bool may_die(const covey_runtime *runtime, const covey_fate *fate)
{
    const covey_ties *ties = &runtime->supervision.ties;
    return !(fate->who & COVEY_ID_SERVICE) &&
           (fate->cause == COVEY_CAUSE_STOP || fate->cause == COVEY_CAUSE_LINK ||
            covey_ties_seek(ties, (covey_tie){fate->who, .sort = COVEY_WATCHED_BY}) ||
            covey_ties_seek(ties, (covey_tie){fate->who, .sort = COVEY_LINKED_TO}));
}

/* COVEY_ERROR_ACTOR if nothing contains it. */
static covey_status decide(covey_runtime *runtime, size_t index)
{
    const covey_fate fate = runtime->supervision.fates[index];
    const covey_ward *ward = ward_for(runtime, fate.who, fate.cause);
    bool stops = fate.cause == COVEY_CAUSE_STOP;
    if (!ward && !may_die(runtime, &fate))
        return COVEY_ERROR_ACTOR;
    covey_status status = COVEY_OK;
    if (ward &&
        (stops ? ward->child.restart == COVEY_PERMANENT : ward->child.restart != COVEY_TEMPORARY))
        status = arrange_restart(runtime, ward, index);
    return status == COVEY_OK && !stops ? fail_links(runtime, fate.who, index) : status;
}

/* ---- Carrying out ---- */

static covey_status carry_out(covey_runtime *runtime, const covey_fate *fate)
{
    covey_log_fate(runtime, fate);
    covey_spread_news(runtime, fate);
    if (fate->restarts)
        return covey_restart_now(runtime, fate);
    covey_bury_actor(runtime, fate->who);
    return COVEY_OK;
}

void covey_fates_settle(covey_context *clerk)
{
    covey_runtime *runtime = clerk->runtime;
    covey_supervision *all = &runtime->supervision;
    covey_status status = COVEY_OK;
    all->settlements++;
    for (size_t i = 0; status == COVEY_OK && i < all->fate_count; i++) {
        clerk->self = all->fates[i].who;
        status = decide(runtime, i);
        if (status == COVEY_ERROR_ACTOR)
            covey_report_fate(clerk, &all->fates[i]);
    }
    for (size_t i = 0; status == COVEY_OK && i < all->fate_count; i++)
        status = carry_out(runtime, &all->fates[i]);
    if (status == COVEY_ERROR_MEMORY)
        covey_fail_for_memory(clerk);
    all->fate_count = all->ending.page_count = 0;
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

static void tell_fate(story *told, const covey_fate *fate)
{
    const covey_runtime *runtime = told->runtime;
    const covey_policy *policy = &runtime->supervision.policies[covey_id_kind(fate->who)];
    char who[COVEY_NAME_ROOM], by[COVEY_NAME_ROOM];
    covey_runtime_name(runtime, fate->by, by, sizeof by);
    say(told, "%s%s ", runtime->kinds[covey_id_kind(fate->who)].pool ? "a worker of " : "",
        covey_runtime_name(runtime, fate->who, who, sizeof who));
    if (fate->cause == COVEY_CAUSE_STOP)
        say(told, "stopped");
    else if (fate->cause == COVEY_CAUSE_FAILURE)
        say(told, "failed: %s", fate->reason);
    else if (fate->cause == COVEY_CAUSE_CRASH)
        say(told, "was crashed by %s%s", fate->by == COVEY_HOST ? "the " : "", by);
    else if (fate->cause == COVEY_CAUSE_LINK)
        say(told, "failed through its link to %s%s", by,
            fate->because == COVEY_UNPROVOKED ? ", which was not alive" : "");
    else if (fate->cause == COVEY_CAUSE_SHUTDOWN)
        say(told, "was shut down by %s", by);
    else
        say(told, "gave up, at its limit of %u restart%s in %u tick%s", policy->max_restarts,
            policy->max_restarts == 1 ? "" : "s", policy->period, policy->period == 1 ? "" : "s");
}

static const covey_fate *cause_of(const covey_runtime *runtime, const covey_fate *fate)
{
    return fate->because == COVEY_UNPROVOKED ? NULL : &runtime->supervision.fates[fate->because];
}

static void tell_chain(story *told, const covey_fate *fate, int room)
{
    const covey_fate *cause = cause_of(told->runtime, fate);
    size_t skipped = 0;
    for (; room == 1 && cause && cause_of(told->runtime, cause); skipped++)
        cause = cause_of(told->runtime, cause);
    if (cause) {
        tell_chain(told, cause, room - 1);
        if (skipped)
            say(told, "; so did %zu more", skipped);
        say(told, "; so ");
    }
    tell_fate(told, fate);
}

void covey_log_fate(const covey_runtime *runtime, const covey_fate *fate)
{
    if (!runtime->options.log.write || (fate->cause == COVEY_CAUSE_STOP && !fate->restarts))
        return;
    story told = {.runtime = runtime};
    char name[COVEY_NAME_ROOM];
    tell_fate(&told, fate);
    if (fate->restarts)
        say(&told, "; %s restarted it",
            covey_runtime_name(runtime, covey_runtime_supervisor_of(runtime, fate->who), name,
                               sizeof name));
    else
        say(&told, "; it is not restarted");
    covey_log_line(runtime, COVEY_LOG_WARNING, "at tick %" PRIu64 ", %s", runtime->tick, told.text);
}

void covey_report_fate(covey_context *clerk, const covey_fate *fate)
{
    story told = {.runtime = clerk->runtime};
    say(&told, "at tick %" PRIu64 ", ", clerk->runtime->tick);
    tell_chain(&told, fate, LAST_TOLD);
    if (fate->cause != COVEY_CAUSE_FAILURE)
        say(&told, ", and it has no supervisor");
    clerk->failure.actor = fate->who;
    clerk->failure.client = COVEY_NOBODY;
    covey_error_set(&clerk->failure.error, COVEY_ERROR_ACTOR, "%s", told.text);
}
