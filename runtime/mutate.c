#include "runtime/mutate.h"

#include "runtime/mail/busiest_sender.h"
#include "runtime/observe/tap.h"
#include "runtime/snapshot/journal.h"

/* The last number is never given, so that the id after any actor's is of the same kind. */
#define MAX_SPAWNED UINT32_MAX
#define LEAST_WORTH_DROPPING 65536

/* One that has not been spawned yet may be by the time that its timer rings. */
static bool has_stopped(const covey_runtime *runtime, covey_id id)
{
    return covey_page_table_of(runtime, id) && !covey_runtime_state(runtime, id) &&
           covey_number_of(id) < runtime->kinds[covey_id_kind(id)].spawned;
}

/* Whether it is a message, or a timer that has been neither cancelled nor replaced. */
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
    uint64_t entries = runtime->timer_entries, timers = runtime->timers.entries.count;
    return entries > timers ? (entries - timers) * sizeof(covey_calendar_entry) : 0;
}

void covey_drop_stale_timers(covey_runtime *runtime)
{
    if (stale_bytes(runtime) > runtime->calendar.bytes / 2 + LEAST_WORTH_DROPPING) {
        covey_calendar_filter(&runtime->calendar, &runtime->options.allocator, is_current, runtime);
        runtime->timer_entries = runtime->timers.entries.count;
    }
}

static covey_status file(covey_runtime *runtime, covey_moment moment, const covey_message *message,
                         covey_calendar_entry **entry)
{
    /* A snapshot could not name a type that nothing handles. */
    if (covey_type_index(runtime, message->type) == runtime->type_count)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "nothing handles the type '%s'; register its receiver first",
                               message->type ? message->type->name : "NULL");
    if (runtime->calendar.bytes > runtime->options.max_mail_bytes &&
        runtime->calendar.bytes - runtime->options.max_mail_bytes > stale_bytes(runtime))
        return covey_report_backlog(runtime, covey_busiest_in_store(runtime, COVEY_STORE_CALENDAR),
                                    "mail are waiting");
    *entry = covey_calendar_add(&runtime->calendar, &runtime->options.allocator, moment, message);
    return *entry ? COVEY_OK : covey_runtime_out_of_memory(runtime);
}

covey_status covey_schedule_message(covey_runtime *runtime, covey_moment moment,
                                    const covey_message *message)
{
    covey_calendar_entry *entry;
    covey_status status = file(runtime, moment, message, &entry);
    if (status == COVEY_OK)
        COVEY_TAP(runtime, covey_tap_schedule(runtime, moment, message));
    return status;
}

covey_status covey_schedule_timer(covey_runtime *runtime, covey_moment moment, covey_id target,
                                  const covey_layout *type, uint32_t every)
{
    const covey_message timer = {COVEY_CLOCK, target, type, NULL};
    covey_calendar_entry *entry = NULL;
    covey_status status = file(runtime, moment, &timer, &entry);
    if (!entry)
        return status;
    uint64_t serial =
        covey_timers_set(&runtime->timers, &runtime->options.allocator, target, type, every);
    runtime->timer_entries++;
    if (!every)
        COVEY_TAP(runtime, covey_tap_schedule(runtime, moment, &timer));
    entry->serial = serial ? serial : UINT64_MAX; /* which no timer has, so it is dropped */
    return serial ? COVEY_OK : covey_runtime_out_of_memory(runtime);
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
    if (covey_timers_find(&runtime->timers, target, type))
        covey_journal_timer(runtime, COVEY_ACT_CANCEL_TIMER, (covey_timer){target, .type = type});
    covey_timers_remove(&runtime->timers, target, type);
}

covey_status covey_runtime_send(covey_runtime *runtime, covey_id to, const covey_layout *type,
                                const void *data)
{
    covey_status status = covey_schedule_message(runtime, covey_moment_of(runtime->tick + 1, 0),
                                                 &(covey_message){COVEY_HOST, to, type, data});
    if (status == COVEY_OK)
        covey_journal_send(runtime, to, type, data);
    return status;
}

covey_status covey_runtime_publish(covey_runtime *runtime, covey_id owner, covey_blob blob)
{
    covey_kind *kind = &runtime->kinds[covey_id_kind(owner)];
    if (!kind->name || (blob && !covey_blob_entry_of(&runtime->blobs, blob)))
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "publishing needs a behaviour or a service, and a blob or 0");
    covey_journal_publish(runtime, owner, blob);
    kind->bulletin = blob;
    return COVEY_OK;
}

covey_status covey_add_actors(covey_runtime *runtime, covey_id kind_id, const void *states,
                              size_t count, covey_id *first)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    covey_kind *kind = covey_behaviour_by_id(runtime, kind_id);
    if (!kind)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "spawning needs the kind that registering a behaviour gave");
    if (count > MAX_SPAWNED - kind->spawned)
        return covey_error_set(&runtime->error, COVEY_ERROR_LIMIT,
                               "no more than %u actors of '%s' can be spawned in one run",
                               MAX_SPAWNED, kind->name);
    *first = kind->first + kind->spawned;
    for (size_t done = 0; done < count;) {
        covey_id id = *first + done;
        size_t room = COVEY_PAGE_SIZE - covey_id_lane(id);
        uint32_t some = (uint32_t)(count - done < room ? count - done : room);
        const void *next = states ? (const char *)states + done * kind->record->size : NULL;
        if (!covey_page_table_put(covey_page_table_of(runtime, id), allocator, id, some, next)) {
            while (id-- > *first)
                covey_page_table_remove(covey_page_table_of(runtime, id), allocator, id);
            return covey_runtime_out_of_memory(runtime);
        }
        done += some;
    }
    kind->spawned += count;
    kind->population += count;
    return COVEY_OK;
}

covey_status covey_runtime_spawn(covey_runtime *runtime, covey_id kind, const void *states,
                                 size_t count, covey_id *first)
{
    covey_id id = COVEY_NOBODY;
    covey_status status = covey_add_actors(runtime, kind, states, count, &id);
    if (status != COVEY_OK)
        return status;
    covey_journal_spawn(runtime, kind, states, count);
    if (first)
        *first = id;
    if (covey_handler_of(&runtime->kinds[covey_id_kind(kind)], &covey_started_type))
        for (size_t i = 0; i < count && status == COVEY_OK; i++)
            status = covey_runtime_send(runtime, id + i, &covey_started_type, NULL);
    return status;
}

void covey_remove_actor(covey_runtime *runtime, covey_id actor)
{
    runtime->kinds[covey_id_kind(actor)].population--;
    covey_page_table_remove(covey_page_table_of(runtime, actor), &runtime->options.allocator,
                            actor);
    for (size_t i = 0; i < runtime->group_count; i++)
        covey_group_remove(&runtime->groups[i], actor);
}

static covey_status check_membership(covey_runtime *runtime, covey_id group, covey_id actor)
{
    if (covey_group_by_id(runtime, group) && covey_runtime_state(runtime, actor))
        return COVEY_OK;
    return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                           "joining or leaving needs a group from covey_runtime_group and a living "
                           "actor");
}

covey_status covey_runtime_join(covey_runtime *runtime, covey_id group, covey_id actor)
{
    covey_status status = check_membership(runtime, group, actor);
    if (status != COVEY_OK)
        return status;
    if (!covey_group_add(covey_group_by_id(runtime, group), &runtime->options.allocator, actor))
        return covey_runtime_out_of_memory(runtime);
    covey_journal_membership(runtime, COVEY_ACT_JOIN, group, actor);
    return COVEY_OK;
}

covey_status covey_runtime_leave(covey_runtime *runtime, covey_id group, covey_id actor)
{
    covey_status status = check_membership(runtime, group, actor);
    if (status != COVEY_OK)
        return status;
    covey_group_remove(covey_group_by_id(runtime, group), actor);
    covey_journal_membership(runtime, COVEY_ACT_LEAVE, group, actor);
    return COVEY_OK;
}
