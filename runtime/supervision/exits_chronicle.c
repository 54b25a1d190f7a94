#include "runtime/supervision/exits_chronicle.h"

#include <covey/reflect.h>

#include "runtime/context.h"
#include "runtime/base/base_log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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
