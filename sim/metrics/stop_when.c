/* Running a world as far as its scenario asks. */
#include "sim/world/world.h"

bool covey_world_may_stop_early(const covey_world *world)
{
    return world->scenario.stop.name != NULL;
}

static covey_status find_if_over(covey_world *world, bool *is_over)
{
    const covey_stop_rule *stop = &world->scenario.stop;
    uint64_t tick = covey_world_tick(world);
    *is_over = tick >= covey_world_final_tick(world);
    if (*is_over || !stop->name || tick < stop->from)
        return COVEY_OK;
    double value = 0;
    covey_status status =
        covey_world_measure_many(world, &world->metrics.stop_metric, 1, &value, &world->error);
    *is_over =
        status == COVEY_OK && (stop->is_at_least ? value >= stop->bound : value <= stop->bound);
    return status;
}

/* How many of `ticks` can run before there is anything to test. */
static uint32_t stretch_of(const covey_world *world, uint32_t ticks)
{
    const covey_stop_rule *stop = &world->scenario.stop;
    uint64_t tick = covey_world_tick(world), end = covey_world_final_tick(world);
    uint64_t tested = stop->from > tick ? stop->from : tick + 1;
    if (stop->name && tested < end)
        end = tested;
    return end <= tick ? 0 : end - tick < ticks ? (uint32_t)(end - tick) : ticks;
}

covey_status covey_world_advance(covey_world *world, uint32_t ticks, bool *is_over)
{
    if (!world)
        return COVEY_ERROR_ARGUMENT;
    if (!is_over)
        return covey_error_set(&world->error, COVEY_ERROR_ARGUMENT,
                               "advancing needs a place to say whether the run is over");
    *is_over = false;
    covey_status status = COVEY_OK;
    if (world->player) { /* it ends where it was told to */
        status = covey_world_step(world, ticks);
        *is_over = covey_world_replay_has_ended(world);
        return status;
    }
    bool has_stepped = false;
    do {
        uint32_t stretch = stretch_of(world, ticks);
        if (ticks > 0) /* even a step of no ticks drops the events of the one before */
            status = (has_stepped ? covey_world_continue_step : covey_world_step)(world, stretch);
        ticks -= stretch;
        has_stepped = true;
        if (status == COVEY_OK)
            status = find_if_over(world, is_over);
    } while (status == COVEY_OK && ticks > 0 && !*is_over);
    return status;
}
