#include "sim/scenario/schedule.h"

#include <stdlib.h>
#include <string.h>

#include "sim/scenario/scenario.h"

/* The events are one array, so their addresses give the file's order. */
static int compare_events(const void *first, const void *second)
{
    const covey_event *a = *(const covey_event *const *)first;
    const covey_event *b = *(const covey_event *const *)second;
    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : (a > b) - (a < b);
}

static bool make_outlook(covey_reader *reader, covey_schedule *schedule)
{
    size_t leaves = 1;
    while (leaves < schedule->repeating_count)
        leaves *= 2;
    schedule->outlook =
        covey_reader_alloc(reader, sizeof(covey_due_tree) + 2 * leaves * sizeof(uint64_t));
    if (schedule->outlook)
        schedule->outlook->leaves = leaves;
    return schedule->outlook != NULL;
}

bool covey_schedule_init(covey_reader *reader, covey_schedule *schedule, const covey_event *events,
                         size_t count, uint32_t actions)
{
    size_t room = count * sizeof(const covey_event *);
    *schedule = (covey_schedule){.once = covey_reader_alloc(reader, room)};
    schedule->repeating = schedule->once ? covey_reader_alloc(reader, room) : NULL;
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
    return schedule->repeating_count == 0 || make_outlook(reader, schedule);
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

/* Brings up to date whatever under the node fell due before the outlook's tick. */
static uint64_t refresh(const covey_schedule *schedule, size_t node)
{
    covey_due_tree *outlook = schedule->outlook;
    if (outlook->due[node] >= outlook->from)
        return outlook->due[node];
    if (node >= outlook->leaves + schedule->repeating_count)
        return outlook->due[node] = COVEY_NEVER;
    if (node >= outlook->leaves)
        return outlook->due[node] =
                   repeat_from(schedule->repeating[node - outlook->leaves], outlook->from);
    uint64_t left = refresh(schedule, 2 * node), right = refresh(schedule, 2 * node + 1);
    return outlook->due[node] = left < right ? left : right;
}

/* The first tick from this one on, which is not 0, at which any repeating event is due. */
static uint64_t look_from(const covey_schedule *schedule, uint64_t tick)
{
    covey_due_tree *outlook = schedule->outlook;
    if (!outlook)
        return COVEY_NEVER;
    if (tick < outlook->from)
        memset(outlook->due, 0, 2 * outlook->leaves * sizeof *outlook->due);
    outlook->from = tick;
    return refresh(schedule, 1);
}

/* The first repeating event from `first` on that is due at the tick, or their count. */
static size_t first_due(const covey_schedule *schedule, size_t first, uint64_t tick)
{
    if (first >= schedule->repeating_count || look_from(schedule, tick) != tick)
        return schedule->repeating_count;
    const covey_due_tree *outlook = schedule->outlook;
    size_t node = outlook->leaves + first;
    while (outlook->due[node] != tick) {
        while (node % 2)
            node /= 2;
        if (node++ == 0)
            return schedule->repeating_count;
    }
    while (node < outlook->leaves)
        node = 2 * node + (outlook->due[2 * node] != tick);
    return node - outlook->leaves;
}

uint64_t covey_schedule_next(const covey_schedule *schedule, uint64_t tick)
{
    size_t once = first_from(schedule, tick + 1);
    uint64_t next = once < schedule->once_count ? schedule->once[once]->at : COVEY_NEVER;
    uint64_t repeat = look_from(schedule, tick + 1);
    return repeat < next ? repeat : next;
}

covey_event_cursor covey_event_cursor_at(const covey_schedule *schedule, uint64_t tick)
{
    return (covey_event_cursor){
        .schedule = schedule, .tick = tick, .once = first_from(schedule, tick)};
}

const covey_event *covey_event_cursor_next(covey_event_cursor *agenda)
{
    const covey_schedule *schedule = agenda->schedule;
    agenda->repeating = first_due(schedule, agenda->repeating, agenda->tick);
    bool has_repeat = agenda->repeating < schedule->repeating_count;
    bool has_once =
        agenda->once < schedule->once_count && schedule->once[agenda->once]->at == agenda->tick;
    if (has_once &&
        (!has_repeat || schedule->once[agenda->once] < schedule->repeating[agenda->repeating]))
        return schedule->once[agenda->once++];
    return has_repeat ? schedule->repeating[agenda->repeating++] : NULL;
}
