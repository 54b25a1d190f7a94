/* An empty world is opened from the scenario that its plan stands for, so a trace can hold it. */
#include <inttypes.h>
#include <string.h>

#include "actors/path/navigator.h"
#include "runtime/base/os_locale.h"
#include "sim/host/api.h"
#include "sim/io/emitter.h"
#include "sim/io/number.h"
#include "sim/world/validate.h"
#include "sim/world/world.h"

typedef struct drafting {
    covey_world_plan plan;
    const covey_allocator *allocator;
    char *text;
} drafting;

static void write_world(covey_emitter *writer, const covey_world_plan *plan)
{
    covey_emit(writer, "world:\n  cell_size: %s\n",
               covey_number_text(plan->cell_size != 0 ? plan->cell_size : 1).text);
    if (plan->size[0] != 0 || plan->size[1] != 0 || plan->size[2] != 0) {
        covey_emit(writer, "  size: [%s, %s", covey_number_text(plan->size[0]).text,
                   covey_number_text(plan->size[1]).text);
        if (plan->size[2] != 0)
            covey_emit(writer, ", %s", covey_number_text(plan->size[2]).text);
        covey_emit(writer, "]\n");
    }
    if (plan->edges) {
        covey_emit(writer, "  edges: ");
        covey_emit_string(writer, plan->edges);
        covey_emit(writer, "\n");
    }
}

static covey_status write_plan(void *task, covey_error *error)
{
    drafting *draft = task;
    const covey_world_plan *plan = &draft->plan;
    for (size_t i = 0; i < plan->group_count; i++)
        if (!plan->groups || !plan->groups[i])
            return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                                   "the name of group %zu of %zu is NULL", i, plan->group_count);
    covey_emitter writer = {.text.allocator = draft->allocator};
    if (plan->seed)
        covey_emit(&writer, "seed: %" PRIu64 "\n", plan->seed);
    write_world(&writer, plan);
    covey_emit(&writer, "groups:");
    for (size_t i = 0; i < plan->group_count || i == 0; i++) {
        covey_emit(&writer, "\n  ");
        covey_emit_string(&writer, plan->group_count ? plan->groups[i] : "boids");
        covey_emit(&writer, ": {count: 0}");
    }
    return covey_emitter_finish(&writer, &draft->text, error);
}

covey_status covey_world_open_empty(covey_world **world, const covey_world_plan *plan,
                                    const covey_options *options, covey_error *error)
{
    if (world)
        *world = NULL;
    covey_options adopted;
    drafting draft = {.allocator = &adopted.allocator};
    covey_status status = covey_options_adopt(&adopted, options, error);
    if (status == COVEY_OK && plan)
        status = covey_copy_sized_checked(&draft.plan, sizeof draft.plan, plan, "covey_world_plan",
                                          error);
    if (status == COVEY_OK)
        status = covey_with_c_locale(write_plan, &draft, error);
    if (status == COVEY_OK)
        status =
            covey_world_open_text(world, draft.text, strlen(draft.text), "<plan>", options, error);
    covey_release(&adopted.allocator, draft.text);
    return status;
}

/* What a host needs to draw a world, beyond its boids and its map. */

covey_status covey_world_describe_group(covey_world *world, uint32_t group, covey_group_info *info)
{
    covey_status status = world ? covey_check_group(world, group) : COVEY_ERROR_ARGUMENT;
    if (status != COVEY_OK)
        return status;
    const covey_group_options *options =
        &covey_flocking_options_now(world->flocking)->groups[group];
    covey_group_info own = {.radius = covey_sight_radius(options),
                            .field_of_view = options->field_of_view,
                            .goal_radius = options->goal_radius,
                            .goals = options->goals,
                            .goal_count = options->goal_count};
    return covey_copy_to_host(world, info, &own, sizeof own, "covey_group_info");
}

covey_status covey_world_boid_path(covey_world *world, covey_id boid, const uint32_t **cells,
                                   size_t *count)
{
    covey_pending_boid found;
    covey_status status = covey_host_cache_update(world);
    if (status == COVEY_OK)
        status = covey_find_pending_boid(world, boid, &found);
    if (status != COVEY_OK)
        return status;
    if (!cells || !count)
        return COVEY_BAD_CALL(world, "there is no place for the cells and their count");
    const covey_boid_annex *annex = covey_runtime_annex(world->runtime, boid);
    /* A boid takes its navigator's id on trust from mail, and a navigator its path. */
    bool has_navigator =
        annex && covey_kind_of(annex->navigator) == world->flocking->setup.navigators;
    *cells = covey_navigator_corners(world->runtime,
                                     has_navigator ? annex->navigator : COVEY_NOBODY, count);
    if (!covey_cells_are_on_map(world, *cells, *count)) {
        *cells = NULL;
        *count = 0;
    }
    return COVEY_OK;
}
