#include "actors/flood/coordinator_labour.h"

/* A task holds its plan, so equal addresses cannot be a coincidence. */
void covey_flood_labour_prune(covey_flood_labour *labour, const covey_flood_roster *roster)
{
    for (size_t i = 0; i < labour->count; i++) {
        covey_flood_task *task = &labour->tasks[i];
        const covey_flood_field *field = task->draft.field;
        covey_flood_plan wanted = covey_flood_roster_slot(roster, i).coming;
        if (!task->draft.allocator ||
            (field && field->plan.aim == wanted.aim && field->plan.map == wanted.map))
            continue;
        covey_flood_repair_release(&task->repair, task->draft.allocator);
        covey_flood_draft_release(&task->draft);
        *task = (covey_flood_task){0};
    }
}

void covey_flood_labour_release(covey_flood_labour *labour, const covey_allocator *allocator)
{
    covey_flood_labour_prune(labour, NULL);
    covey_release(allocator, labour->tasks);
}

/* The task for a slot, opened if need be. NULL if there is no memory. */
static covey_flood_task *task_for(covey_flood_labour *labour, const covey_allocator *allocator,
                                  size_t number, const covey_flood_slot *slot)
{
    if (!covey_reserve(allocator, &labour->tasks, &labour->capacity, number + 1,
                       sizeof *labour->tasks))
        return NULL;
    while (labour->count <= number)
        labour->tasks[labour->count++] = (covey_flood_task){0};
    covey_flood_task *task = &labour->tasks[number];
    return task->draft.field ||
                   covey_flood_draft_open(
                       &task->draft, allocator, slot->coming,
                       covey_flood_can_repair(slot->field, slot->coming) ? slot->field : NULL)
               ? task
               : NULL;
}

/* More than `cells_per_tick` if that might not finish in time, with some cells visited twice. */
static uint64_t share_of(const covey_flood_task *task, uint64_t ticks_left, uint64_t cells_per_tick)
{
    const covey_map *map = task->draft.field->plan.map;
    uint64_t expected = (uint64_t)map->width * map->height * 5 / 4;
    uint64_t even = expected > task->spent ? (expected - task->spent) / ticks_left : 0;
    return even > cells_per_tick ? even : cells_per_tick;
}

bool covey_flood_labour_proceed(covey_flood_labour *labour, covey_context *context,
                                const covey_flood_roster *roster, uint64_t cells_per_tick)
{
    const covey_allocator *allocator = covey_blobs_allocator(covey_blobs_of(context));
    uint64_t tick = covey_tick(context);
    while (roster && labour->turn < roster->count) {
        size_t number = labour->turn++;
        const covey_flood_slot *slot = &roster->slots[number];
        if (!slot->due)
            continue;
        covey_flood_task *task = task_for(labour, allocator, number, slot);
        uint64_t share = task && slot->due > tick
                             ? share_of(task, slot->due - tick + 1, cells_per_tick)
                             : UINT64_MAX;
        uint64_t budget = share;
        if (!task || !covey_flood_repair_advance(&task->repair, &task->draft, &budget)) {
            covey_fail_for_memory(context);
            return true;
        }
        task->spent += share - budget;
        if (budget && covey_flood_repair_is_done(&task->repair) &&
            covey_flood_shift_start(context, &task->draft, budget, task->band))
            return true;
    }
    return false;
}

void covey_flood_labour_end_shift(covey_flood_labour *labour, const covey_flood_shift *shift)
{
    covey_flood_task *task = &labour->tasks[labour->turn - 1];
    task->draft.field->visits += shift->visits;
    task->spent += shift->visits;
    task->band = shift->band;
}
