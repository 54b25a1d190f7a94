#include "sim/timeline.h"

#include "actors/map/draft.h"
#include "sim/conventions.h"
#include "sim/roles/dispatch.h"
#include "sim/roles/tweaks.h"
#include "sim/scenario/changes.h"
#include "sim/world.h"

bool covey_timeline_init(covey_timeline *timeline, covey_scenario *scenario)
{
    size_t count = scenario->group_count;
    timeline->groups = covey_store_take(&scenario->store, count * sizeof *timeline->groups);
    timeline->options = covey_store_take(&scenario->store, count * sizeof *timeline->options);
    if (!timeline->groups || !timeline->options)
        return false;
    for (size_t i = 0; i < count; i++) {
        timeline->groups[i] = scenario->groups[i];
        timeline->options[i] = scenario->groups[i].options;
    }
    return true;
}

/* Passes on the status of a call that leaves its error in the runtime. */
static covey_status noted(covey_world *world, covey_status status)
{
    if (status != COVEY_OK)
        world->error = *covey_runtime_error(world->runtime);
    return status;
}

/* ---- One event ---- */

/* False for an event that is no edit. */
static bool edit_in(const covey_event *event, covey_edit *edit)
{
    *edit = (covey_edit){.x = event->cells.x,
                         .y = event->cells.y,
                         .width = event->cells.width,
                         .height = event->cells.height,
                         .action = COVEY_EDIT_COST,
                         .cost = event->cost};
    if (event->action == COVEY_BLOCK_EVENT)
        edit->action = COVEY_EDIT_BLOCK;
    else if (event->action == COVEY_OPEN_EVENT)
        edit->action = COVEY_EDIT_OPEN;
    return edit->action != COVEY_EDIT_COST || event->action == COVEY_COST_EVENT;
}

/* The tick's earlier edits are still on their way to the keeper, so they are made on a draft too.
 */
static covey_status spawn(covey_world *world, const covey_event *event)
{
    covey_draft draft = {.base = covey_flocking_map(world->flocking),
                         .allocator = &world->allocator};
    covey_agenda agenda = covey_agenda_of(&world->scenario.schedule, covey_world_tick(world) + 1);
    const covey_map *published = draft.base;
    covey_map *edited = NULL;
    covey_edit edit;
    for (const covey_event *earlier; (earlier = covey_agenda_take(&agenda)) != event;)
        if (published && edit_in(earlier, &edit))
            covey_draft_edit(&draft, &edit, NULL);
    if (published && !covey_draft_finish(&draft, &edited))
        return covey_runtime_out_of_memory(world->runtime);
    covey_status status =
        covey_flocking_scatter_on(world->flocking, edited ? edited : published, event->group,
                                  event->area, (size_t)event->count);
    covey_map_release(edited, &world->allocator);
    return status;
}

static covey_status change_settings(covey_world *world, const covey_event *event)
{
    covey_timeline *timeline = &world->timeline;
    covey_flocking_options options = *covey_flocking_options_now(world->flocking);
    covey_scenario settings = world->scenario;
    settings.dt = options.dt;
    settings.poll_every = options.poll_every;
    settings.groups = timeline->groups;
    for (uint32_t i = 0; i < settings.group_count; i++)
        settings.groups[i].options = options.groups[i];

    covey_reader reader = {.error = &world->error};
    if (!covey_make_changes(&reader, &settings, event, covey_world_tick(world) + 1))
        return world->error.status;

    options.dt = settings.dt;
    options.poll_every = settings.poll_every;
    options.groups = timeline->options;
    for (uint32_t i = 0; i < settings.group_count; i++)
        timeline->options[i] = settings.groups[i].options;
    return noted(world, covey_flocking_change(world->flocking, &options));
}

static covey_status carry_out(covey_world *world, const covey_event *event)
{
    covey_edit edit;
    if (edit_in(event, &edit))
        return noted(world,
                     covey_runtime_send(world->runtime, covey_flocking_keeper(world->flocking),
                                        &covey_edit_type, &edit));
    if (event->action == COVEY_SPAWN_EVENT)
        return noted(world, spawn(world, event));
    if (event->action == COVEY_SEND_EVENT || event->action == COVEY_CRASH_EVENT)
        return noted(world, covey_dispatch_send(event->dispatch, world));
    covey_status status = change_settings(world, event);
    return status == COVEY_OK ? noted(world, covey_tweaks_make(event->tweaks, world)) : status;
}

/* ---- Ticks ---- */

static uint64_t population(const covey_world *world)
{
    return covey_runtime_population(world->runtime, covey_world_boids(world));
}

static covey_status carry_out_next_ticks(void *task, covey_error *error)
{
    (void)error;
    covey_world *world = task;
    covey_agenda agenda = covey_agenda_of(&world->scenario.schedule, covey_world_tick(world) + 1);
    uint64_t boids = population(world);
    bool has_begun = false;
    for (const covey_event *event; (event = covey_agenda_take(&agenda)); has_begun = true) {
        covey_status status = carry_out(world, event);
        if (status != COVEY_OK) {
            world->timeline.is_broken = has_begun || population(world) != boids;
            world->timeline.broken_hash = covey_world_hash(world);
            return status;
        }
    }
    return COVEY_OK;
}

/* Trying again would repeat the events that did take place. Only the hash shows that a snapshot has
 * been restored since. */
static covey_status check_whole(covey_world *world)
{
    covey_timeline *timeline = &world->timeline;
    timeline->is_broken = timeline->is_broken && covey_world_hash(world) == timeline->broken_hash;
    return timeline->is_broken ? world->error.status
                               : noted(world, covey_runtime_step(world->runtime, 0));
}

covey_status covey_timeline_step(covey_world *world, uint32_t ticks)
{
    const covey_schedule *schedule = &world->scenario.schedule;
    if (world->scenario.event_count == 0)
        return noted(world, covey_runtime_step(world->runtime, ticks));
    covey_status status = check_whole(world);
    while (status == COVEY_OK && ticks > 0) {
        uint64_t tick = covey_world_tick(world), next = covey_schedule_next(schedule, tick);
        if (next == tick + 1) {
            status = covey_with_standard_conventions(carry_out_next_ticks, world, &world->error);
            next = covey_schedule_next(schedule, next);
        }
        uint32_t stretch = next - tick - 1 < ticks ? (uint32_t)(next - tick - 1) : ticks;
        if (status == COVEY_OK)
            status = noted(world, covey_runtime_step_on(world->runtime, stretch));
        ticks -= stretch;
    }
    return status;
}
