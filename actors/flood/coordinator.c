#include "actors/flood/coordinator.h"

#include <covey/supervision.h>

#include <string.h>

#include "actors/flood/flood.h"
#include "actors/map/clearance.h"
#include "actors/map/keeper.h"

const covey_layout covey_flood_work_type = COVEY_SIGNAL("work");

/* ---- The floods under way ---- */

/* A task holds its plan, so equal addresses cannot be a coincidence. */
static void covey_flood_tasks_prune(covey_flood_tasks *labour, const covey_field_set *roster)
{
    for (size_t i = 0; i < labour->count; i++) {
        covey_flood_task *task = &labour->tasks[i];
        const covey_flood_field *field = task->draft.field;
        covey_flood_plan wanted = covey_field_set_slot(roster, i).coming;
        if (!task->draft.allocator ||
            (field && field->plan.aim == wanted.aim && field->plan.map == wanted.map))
            continue;
        covey_flood_repair_clear(&task->repair, task->draft.allocator);
        covey_flood_builder_clear(&task->draft);
        *task = (covey_flood_task){0};
    }
}

static void covey_flood_tasks_clear(covey_flood_tasks *labour, const covey_allocator *allocator)
{
    covey_flood_tasks_prune(labour, NULL);
    covey_release(allocator, labour->tasks);
}

/* The task for a slot, opened if need be. NULL if there is no memory. */
static covey_flood_task *task_for(covey_flood_tasks *labour, const covey_allocator *allocator,
                                  size_t number, const covey_field_slot *slot)
{
    if (!covey_reserve(allocator, &labour->tasks, &labour->capacity, number + 1,
                       sizeof *labour->tasks))
        return NULL;
    while (labour->count <= number)
        labour->tasks[labour->count++] = (covey_flood_task){0};
    covey_flood_task *task = &labour->tasks[number];
    return task->draft.field ||
                   covey_flood_builder_init(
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

static bool covey_flood_tasks_proceed(covey_flood_tasks *labour, covey_context *context,
                                      const covey_field_set *roster, uint64_t cells_per_tick)
{
    const covey_allocator *allocator = covey_blobs_allocator(covey_blobs_of(context));
    uint64_t tick = covey_tick(context);
    while (roster && labour->turn < roster->count) {
        size_t number = labour->turn++;
        const covey_field_slot *slot = &roster->slots[number];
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
            covey_flood_pass_start(context, &task->draft, budget, task->band))
            return true;
    }
    return false;
}

static void covey_flood_tasks_end_pass(covey_flood_tasks *labour, const covey_flood_pass *shift)
{
    covey_flood_task *task = &labour->tasks[labour->turn - 1];
    task->draft.field->visits += shift->visits;
    task->spent += shift->visits;
    task->band = shift->band;
}

/* ---- Revising the field set ---- */

/* The next roster, in the making. */
typedef struct revision {
    covey_context *context;
    const covey_flood_settings *settings;
    const covey_allocator *allocator;
    const covey_map *map; /* the keeper's */
    uint64_t due;         /* of a flood that starts now */
    covey_field_set *roster;
    bool changed;
    size_t size; /* of the memory that the change lets go of, roughly */
} revision;

static bool out_of_memory(const revision *next)
{
    covey_fail_for_memory(next->context);
    return false;
}

static void start_flood(revision *next, covey_field_slot *slot, covey_flood_spec *aim)
{
    covey_flood_plan plan = covey_flood_plan_retain((covey_flood_plan){aim, next->map});
    covey_flood_plan_release(&slot->coming, next->allocator);
    slot->coming = plan;
    slot->due = next->due;
    next->changed = true;
}

/* A flood that began in an earlier tick is left to finish, or a goal that keeps moving would never
 * get a field. */
static void start_or_queue(revision *next, covey_field_slot *slot, covey_flood_spec *aim)
{
    covey_flood_plan_release(&slot->queued, next->allocator);
    next->changed = true;
    if (!slot->due || slot->due == next->due ||
        (next->settings->format1 & COVEY_FORMAT1_NEW_GOAL_CANCELS_FLOOD))
        start_flood(next, slot, aim);
    else if (!covey_flood_specs_equal(aim, slot->coming.aim))
        slot->queued = covey_flood_plan_retain((covey_flood_plan){aim, slot->coming.map});
}

/* A flood that is due takes effect before this round's requests are looked at. */
static void take_effect(revision *next, const covey_flood_tasks *labour)
{
    for (uint32_t number = 0; number < next->roster->count; number++) {
        covey_field_slot *slot = &next->roster->slots[number];
        if (!slot->due || slot->due > covey_tick(next->context))
            continue;
        covey_flood_field *field = labour->tasks[number].draft.field;
        next->size += covey_flood_field_size(field, slot->field);
        next->changed = true;
        covey_field_slot old = *slot;
        *slot = (covey_field_slot){.field = covey_flood_field_retain(field)};
        if (old.queued.aim)
            start_flood(next, slot, old.queued.aim);
        covey_field_slot_clear(&old, next->allocator);
        if (next->settings->watchers != COVEY_NOBODY)
            covey_send(next->context, next->settings->watchers, &covey_flooded_type,
                       &(covey_flooded){field->plan.map->version, number});
    }
}

/* After a restart, only what was asked for is trusted. Each field is dropped and flooded anew. */
static void start_over(revision *next)
{
    for (size_t number = 0; number < next->roster->count; number++) {
        covey_field_slot *slot = &next->roster->slots[number], old = *slot;
        covey_flood_spec *aim = old.due || !old.field ? old.coming.aim : old.field->plan.aim;
        *slot = (covey_field_slot){0};
        if (aim)
            start_flood(next, slot, old.queued.aim ? old.queued.aim : aim);
        next->size += old.field ? covey_flood_field_size(old.field, NULL) : 0;
        covey_field_slot_clear(&old, next->allocator);
    }
}

static bool check_request(const revision *next, const covey_flood_request *request,
                          const uint32_t *goals, size_t count)
{
    if (request->field >= COVEY_MAX_FLOOD_FIELDS)
        covey_fail(next->context, "was asked for field %u; number them from 0 to %d",
                   request->field, COVEY_MAX_FLOOD_FIELDS - 1);
    else if (request->goals && !goals)
        covey_fail(next->context, "was given goals for field %u that are not a blob of words",
                   request->field);
    else if (count && !covey_flood_rules_are_valid(request->neighbours, request->clearance))
        covey_fail(next->context,
                   "was asked for field %u with %u neighbours and a clearance of %u; use 4 or 8 "
                   "neighbours and a clearance of at most %d",
                   request->field, request->neighbours, request->clearance, COVEY_MAX_CLEARANCE);
    else
        return true;
    return false;
}

static bool take_request(revision *next, const covey_flood_request *request)
{
    size_t count = 0;
    const uint32_t *goals = covey_blob_words(covey_blobs_of(next->context), request->goals, &count);
    if (!check_request(next, request, goals, count))
        return false;
    covey_field_slot *slot =
        covey_field_set_writable_slot(next->roster, next->allocator, request->field);
    if (!slot)
        return out_of_memory(next);
    if (!count) {
        next->size += slot->field ? covey_flood_field_size(slot->field, NULL) : 0;
        next->changed = true;
        covey_field_slot_clear(slot, next->allocator);
        return true;
    }
    covey_flood_plan plan = {
        covey_flood_spec_new(next->allocator, request->neighbours, request->clearance, count),
        NULL};
    if (!plan.aim)
        return out_of_memory(next);
    memcpy(plan.aim->goals, goals, count * sizeof *goals);
    start_or_queue(next, slot, plan.aim);
    covey_flood_plan_release(&plan, next->allocator);
    return true;
}

/* A flood that started in this very tick moves to the new map, since it would be due no sooner than
 * its successor. Any other is left to finish, and its successor starts when it does. */
static void follow_map(revision *next)
{
    for (size_t number = 0; number < next->roster->count; number++) {
        covey_field_slot *slot = &next->roster->slots[number];
        covey_flood_plan newest = slot->due || !slot->field ? slot->coming : slot->field->plan;
        if (newest.aim && newest.map->digest != next->map->digest &&
            (!slot->due || slot->due == next->due))
            start_flood(next, slot, newest.aim);
    }
}

static bool has_flood_under_way(const covey_field_set *roster)
{
    for (size_t number = 0; roster && number < roster->count; number++)
        if (roster->slots[number].due)
            return true;
    return false;
}

static void set_timer(covey_context *context, const covey_field_set *roster)
{
    bool was_set = has_flood_under_way(covey_field_set_of(context));
    if (!has_flood_under_way(roster))
        covey_cancel_timer(context, covey_self(context), &covey_flood_work_type);
    else if (!was_set)
        covey_set_timer(context, (covey_timer){covey_self(context), &covey_flood_work_type,
                                               .after = 1, .every = 1});
}

/* With no fields there is no bulletin, so that the hash is as if there had never been any. */
static void publish(revision *next)
{
    covey_field_set *roster = next->roster;
    while (roster->count && !roster->slots[roster->count - 1].field &&
           !roster->slots[roster->count - 1].due)
        roster->count--;
    set_timer(next->context, roster);
    covey_blob blob = 0;
    if (roster->count) {
        next->roster = NULL;
        blob = covey_blob_new(covey_blobs_of(next->context), &covey_field_set_blob, roster,
                              next->size + roster->capacity * sizeof *roster->slots);
        if (!blob)
            covey_fail_for_memory(next->context);
    }
    covey_publish(next->context, blob);
}

static bool revise(revision *next, covey_flood_coordinator *coordinator)
{
    if (!next->roster)
        return out_of_memory(next);
    if (!next->map) {
        covey_fail(next->context, "has no map to flood, since the keeper has published none");
        return false;
    }
    uint64_t cells = (uint64_t)next->map->width * next->map->height;
    next->due = covey_tick(next->context) + (cells - 1) / next->settings->cells_per_tick + 1;
    if (coordinator->restarted)
        start_over(next);
    else if (coordinator->working)
        take_effect(next, &coordinator->labour);
    for (size_t i = 0; i < coordinator->mail_count; i++)
        if (!take_request(next, coordinator->mail[i].data))
            return false;
    follow_map(next);
    covey_flood_tasks_prune(&coordinator->labour, next->roster);
    return true;
}

static void proceed(covey_flood_coordinator *coordinator, covey_context *context)
{
    const covey_flood_settings *settings = covey_settings(context);
    const covey_field_set *roster = covey_field_set_of(context);
    if (coordinator->working &&
        covey_flood_tasks_proceed(&coordinator->labour, context, roster, settings->cells_per_tick))
        return;
    revision next = {context, settings, covey_blobs_allocator(covey_blobs_of(context)),
                     .map = covey_current_map(context, settings->keeper)};
    next.roster = covey_field_set_copy(next.allocator, roster);
    if (revise(&next, coordinator) && next.changed)
        publish(&next);
    covey_field_set_destroy(next.roster, next.allocator);
}

/* Which member a request reached depends on the threads, so requests are put in order of sender. */
static void file_request(covey_flood_coordinator *coordinator, const covey_message *request)
{
    size_t place = coordinator->mail_count++;
    for (; place && coordinator->mail[place - 1].from > request->from; place--)
        coordinator->mail[place] = coordinator->mail[place - 1];
    coordinator->mail[place] = *request;
}

void covey_flood_coordinator_begin(covey_flood_coordinator *coordinator, covey_context *context,
                                   const covey_note *notes, size_t count)
{
    coordinator->mail_count = coordinator->labour.turn = 0;
    coordinator->working = coordinator->restarted = false;
    if (!covey_member_reserve(context, &coordinator->mail, &coordinator->mail_capacity, count,
                              sizeof *coordinator->mail))
        return;
    for (size_t i = 0; i < count; i++) {
        const covey_message *message = notes[i].data;
        coordinator->working |= message->type == &covey_flood_work_type;
        coordinator->restarted |= message->type == &covey_restarted_type;
        if (message->type == &covey_flood_request_type)
            file_request(coordinator, message);
    }
    covey_flood_tasks_prune(&coordinator->labour, covey_field_set_of(context));
    proceed(coordinator, context);
}

void covey_flood_coordinator_resume(covey_flood_coordinator *coordinator, covey_context *context,
                                    const covey_flood_pass *shift)
{
    covey_flood_tasks_end_pass(&coordinator->labour, shift);
    proceed(coordinator, context);
}

void covey_flood_coordinator_clear(covey_flood_coordinator *coordinator,
                                   const covey_allocator *allocator)
{
    covey_flood_tasks_clear(&coordinator->labour, allocator);
    covey_release(allocator, coordinator->mail);
}
