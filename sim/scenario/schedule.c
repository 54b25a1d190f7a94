#include "sim/scenario/schedule.h"

#include <stdlib.h>

#include "sim/scenario/scenario.h"

/* The events are one array, so their addresses give the file's order. */
static int compare_events(const void *first, const void *second)
{
    const covey_event *a = *(const covey_event *const *)first;
    const covey_event *b = *(const covey_event *const *)second;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : (a > b) - (a < b);
}

bool covey_schedule_make(covey_reader *reader, covey_schedule *schedule, const covey_event *events,
                         size_t count, uint32_t actions)
{
    size_t room = count * sizeof(const covey_event *);
    *schedule = (covey_schedule){.once = covey_reader_take(reader, room)};
    schedule->repeating = schedule->once ? covey_reader_take(reader, room) : NULL;
    if (!schedule->repeating)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!(actions >> events[i].action & 1))
            continue;
        if (events[i].every)
            schedule->repeating[schedule->repeating_count++] = &events[i];
        else
            schedule->once[schedule->once_count++] = &events[i];
    }
    qsort(schedule->once, schedule->once_count, sizeof(const covey_event *), compare_events);
    return true;
}

/* The place in `once` of the first event at `tick` or later. */
static size_t first_from(const covey_schedule *schedule, uint64_t tick)
{
    size_t low = 0, high = schedule->once_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (schedule->once[middle]->at < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t repeat_from(const covey_event *event, uint64_t tick)
{
    uint64_t due = event->at;
    if (tick > due)
        due += (tick - due + event->every - 1) / event->every * event->every;
    return event->until && due > event->until ? COVEY_NEVER : due;
}

uint64_t covey_schedule_next(const covey_schedule *schedule, uint64_t tick)
{
    size_t once = first_from(schedule, tick + 1);
    uint64_t next = once < schedule->once_count ? schedule->once[once]->at : COVEY_NEVER;
    for (size_t i = 0; i < schedule->repeating_count; i++) {
        uint64_t due = repeat_from(schedule->repeating[i], tick + 1);
        next = due < next ? due : next;
    }
    return next;
}

covey_agenda covey_agenda_of(const covey_schedule *schedule, uint64_t tick)
{
    return (covey_agenda){.schedule = schedule, .tick = tick, .once = first_from(schedule, tick)};
}

const covey_event *covey_agenda_take(covey_agenda *agenda)
{
    const covey_schedule *schedule = agenda->schedule;
    while (agenda->repeating < schedule->repeating_count &&
           repeat_from(schedule->repeating[agenda->repeating], agenda->tick) != agenda->tick)
        agenda->repeating++;
    bool has_repeat = agenda->repeating < schedule->repeating_count;
    bool has_once =
        agenda->once < schedule->once_count && schedule->once[agenda->once]->at == agenda->tick;
    if (has_once &&
        (!has_repeat || schedule->once[agenda->once] < schedule->repeating[agenda->repeating]))
        return schedule->once[agenda->once++];
    return has_repeat ? schedule->repeating[agenda->repeating++] : NULL;
}
