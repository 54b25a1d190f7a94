/* Sets, cancels and fires timers, and schedules messages for later. */
#include "runtime/timers.h"

#include "runtime/mail/busiest_sender.h"
#include "runtime/observe/tap.h"
#include "runtime/runtime.h"
#include "runtime/snapshot/journal.h"

#define LEAST_WORTH_DROPPING 65536 /* bytes of stale entries */

static const covey_hash_shape shape = {2, sizeof(covey_timer_entry)};

const covey_timer_entry *covey_timers_find(const covey_timers *timers, covey_id target,
                                           const covey_layout *type)
{
    return covey_hash_map_find(&timers->entries, shape, (uint64_t[]){(uintptr_t)type, target});
}

void covey_timers_clear(covey_timers *timers, const covey_allocator *allocator)
{
    covey_hash_map_clear(&timers->entries, allocator);
    *timers = (covey_timers){0};
}

/* An actor that has not been spawned yet does not count as stopped, since it may exist by the time
 * that its timer fires. */
static bool has_stopped(const covey_runtime *runtime, covey_id id)
{
    return covey_page_table_of(runtime, id) && !covey_runtime_state(runtime, id) &&
           covey_number_of(id) < runtime->kinds[covey_id_kind(id)].spawned;
}

/* Tests whether an entry is a message, or a timer that has been neither cancelled nor replaced. */
static bool is_current(const void *runtime, const covey_calendar_entry *entry)
{
    if (!entry->serial)
        return true;
    const covey_timer_entry *timer =
        covey_timers_find(&((const covey_runtime *)runtime)->timers, entry->to, entry->type);
    return timer && timer->serial == entry->serial;
}

bool covey_calendar_entry_is_live(const covey_runtime *runtime, const covey_calendar_entry *entry)
{
    return is_current(runtime, entry) && !(entry->serial && has_stopped(runtime, entry->to));
}

static uint64_t stale_bytes(const covey_runtime *runtime)
{
    uint64_t entries = runtime->timers.in_calendar, timers = runtime->timers.entries.count;
    return entries > timers ? (entries - timers) * sizeof(covey_calendar_entry) : 0;
}

void covey_drop_stale_timers(covey_runtime *runtime)
{
    if (stale_bytes(runtime) > runtime->calendar.bytes / 2 + LEAST_WORTH_DROPPING) {
        covey_calendar_filter(&runtime->calendar, &runtime->options.allocator, is_current, runtime);
        runtime->timers.in_calendar = runtime->timers.entries.count;
    }
}

static covey_status add_to_calendar(covey_runtime *runtime, covey_moment moment,
                                    const covey_message *message, covey_calendar_entry **entry)
{
    /* A snapshot could not name a type that nothing handles. */
    if (covey_type_index(runtime, message->type) == runtime->type_count)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "nothing handles the type '%s'; register its receiver first",
                               message->type ? message->type->name : "NULL");
    if (runtime->calendar.bytes > runtime->options.max_mail_bytes &&
        runtime->calendar.bytes - runtime->options.max_mail_bytes > stale_bytes(runtime))
        return covey_report_backlog(runtime, COVEY_STORE_CALENDAR, "mail are waiting");
    *entry = covey_calendar_add(&runtime->calendar, &runtime->options.allocator, moment, message);
    return *entry ? COVEY_OK : covey_runtime_out_of_memory(runtime);
}

covey_status covey_schedule_message(covey_runtime *runtime, covey_moment moment,
                                    const covey_message *message)
{
    covey_calendar_entry *entry;
    covey_status status = add_to_calendar(runtime, moment, message, &entry);
    if (status == COVEY_OK)
        COVEY_TAP(runtime, covey_tap_schedule(runtime, moment, message));
    return status;
}

covey_status covey_schedule_timer(covey_runtime *runtime, covey_moment moment, covey_id target,
                                  const covey_layout *type, uint32_t every)
{
    const covey_message message = {COVEY_CLOCK, target, type, NULL};
    covey_calendar_entry *entry = NULL;
    covey_status status = add_to_calendar(runtime, moment, &message, &entry);
    if (!entry)
        return status;
    runtime->timers.in_calendar++;
    if (!every)
        COVEY_TAP(runtime, covey_tap_schedule(runtime, moment, &message));
    covey_timer_entry *timer =
        covey_hash_map_insert(&runtime->timers.entries, shape, &runtime->options.allocator,
                              (uint64_t[]){(uintptr_t)type, target});
    if (!timer) {
        entry->serial = UINT64_MAX; /* No timer has this, so it is stale. */
        return covey_runtime_out_of_memory(runtime);
    }
    timer->every = every;
    entry->serial = timer->serial = ++runtime->timers.last_serial;
    return COVEY_OK;
}

covey_status covey_runtime_set_timer(covey_runtime *runtime, covey_timer timer)
{
    if (timer.phase >= COVEY_PHASES || !timer.type || timer.type->size)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "a timer needs a phase below %d and a type made with COVEY_SIGNAL",
                               COVEY_PHASES);
    covey_moment moment = covey_moment_of(runtime->tick + timer.after, timer.phase);
    if (moment <= runtime->now)
        moment += COVEY_PHASES;
    covey_status status =
        covey_schedule_timer(runtime, moment, timer.target, timer.type, timer.every);
    if (status == COVEY_OK)
        covey_journal_timer(runtime, COVEY_ACT_SET_TIMER, timer);
    return status;
}

void covey_runtime_cancel_timer(covey_runtime *runtime, covey_id target, const covey_layout *type)
{
    const covey_timer_entry *timer = covey_timers_find(&runtime->timers, target, type);
    if (!timer)
        return;
    covey_journal_timer(runtime, COVEY_ACT_CANCEL_TIMER, (covey_timer){target, .type = type});
    covey_hash_map_remove(&runtime->timers.entries, shape, timer);
}

bool covey_fire_timer(covey_runtime *runtime, const covey_calendar_entry *entry,
                      covey_status *status)
{
    const covey_timer_entry *timer = covey_timers_find(&runtime->timers, entry->to, entry->type);
    runtime->timers.in_calendar--;
    if (!timer || timer->serial != entry->serial)
        return false;
    bool is_live = !has_stopped(runtime, entry->to);
    if (is_live && timer->every)
        *status = covey_schedule_timer(runtime, runtime->now + covey_moment_of(timer->every, 0),
                                       entry->to, entry->type, timer->every);
    else
        covey_hash_map_remove(&runtime->timers.entries, shape, timer);
    return is_live;
}
