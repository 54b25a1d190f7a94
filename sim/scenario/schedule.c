/* Keeps one-off events in a sorted array, and repeating events in a tournament tree. */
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

static bool make_tree(covey_reader *reader, covey_schedule *schedule)
{
    size_t leaves = 1;
    while (leaves < schedule->repeating_count)
        leaves *= 2;
    schedule->tree =
        covey_reader_alloc(reader, sizeof(covey_due_tree) + 2 * leaves * sizeof(uint64_t));
    if (schedule->tree)
        schedule->tree->leaves = leaves;
    return schedule->tree != NULL;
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
    return schedule->repeating_count == 0 || make_tree(reader, schedule);
}

/* Returns the index in `once` of the first event at `tick` or later. */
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

/* Recomputes the subtree's cached ticks that are before `from`, and returns the node's tick. */
static uint64_t refresh(const covey_schedule *schedule, size_t node)
{
    covey_due_tree *tree = schedule->tree;
    if (tree->due[node] >= tree->from)
        return tree->due[node];
    if (node >= tree->leaves + schedule->repeating_count)
        return tree->due[node] = COVEY_NEVER;
    if (node >= tree->leaves)
        return tree->due[node] = repeat_from(schedule->repeating[node - tree->leaves], tree->from);
    uint64_t left = refresh(schedule, 2 * node), right = refresh(schedule, 2 * node + 1);
    return tree->due[node] = left < right ? left : right;
}

/* Returns the first tick at or after `tick` (which must not be 0) when a repeating event is due. */
static uint64_t next_repeat_from(const covey_schedule *schedule, uint64_t tick)
{
    covey_due_tree *tree = schedule->tree;
    if (!tree)
        return COVEY_NEVER;
    if (tick < tree->from)
        memset(tree->due, 0, 2 * tree->leaves * sizeof *tree->due);
    tree->from = tick;
    return refresh(schedule, 1);
}

/* Returns the index of the first repeating event, from `first` on, that is due at the tick. Returns
 * the number of repeating events if there is none. */
static size_t first_due(const covey_schedule *schedule, size_t first, uint64_t tick)
{
    if (first >= schedule->repeating_count || next_repeat_from(schedule, tick) != tick)
        return schedule->repeating_count;
    const covey_due_tree *tree = schedule->tree;
    size_t node = tree->leaves + first;
    while (tree->due[node] != tick) {
        while (node % 2)
            node /= 2;
        if (node++ == 0)
            return schedule->repeating_count;
    }
    while (node < tree->leaves)
        node = 2 * node + (tree->due[2 * node] != tick);
    return node - tree->leaves;
}

uint64_t covey_schedule_next(const covey_schedule *schedule, uint64_t tick)
{
    size_t once = first_from(schedule, tick + 1);
    uint64_t next = once < schedule->once_count ? schedule->once[once]->at : COVEY_NEVER;
    uint64_t repeat = next_repeat_from(schedule, tick + 1);
    return repeat < next ? repeat : next;
}

covey_event_cursor covey_event_cursor_at(const covey_schedule *schedule, uint64_t tick)
{
    return (covey_event_cursor){
        .schedule = schedule, .tick = tick, .once = first_from(schedule, tick)};
}

const covey_event *covey_event_cursor_next(covey_event_cursor *cursor)
{
    const covey_schedule *schedule = cursor->schedule;
    cursor->repeating = first_due(schedule, cursor->repeating, cursor->tick);
    bool has_repeat = cursor->repeating < schedule->repeating_count;
    bool has_once =
        cursor->once < schedule->once_count && schedule->once[cursor->once]->at == cursor->tick;
    if (has_once &&
        (!has_repeat || schedule->once[cursor->once] < schedule->repeating[cursor->repeating]))
        return schedule->once[cursor->once++];
    return has_repeat ? schedule->repeating[cursor->repeating++] : NULL;
}
