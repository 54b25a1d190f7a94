/* An empty world is opened from the scenario that its plan stands for, so a trace can hold it. */
#include <inttypes.h>
#include <string.h>

#include "sim/io/c_locale.h"
#include "sim/world/world_options.h"
#include "sim/io/emitter.h"

typedef struct drafting {
    covey_world_plan plan;
    const covey_allocator *allocator;
    char *text;
} drafting;

static void write_world(covey_writer *writer, const covey_world_plan *plan)
{
    covey_write(writer, "world:\n  cell_size: %.17g\n", plan->cell_size != 0 ? plan->cell_size : 1);
    if (plan->size[0] != 0 || plan->size[1] != 0 || plan->size[2] != 0) {
        covey_write(writer, "  size: [%.17g, %.17g", plan->size[0], plan->size[1]);
        if (plan->size[2] != 0)
            covey_write(writer, ", %.17g", plan->size[2]);
        covey_write(writer, "]\n");
    }
    if (plan->edges) {
        covey_write(writer, "  edges: ");
        covey_write_string(writer, plan->edges);
        covey_write(writer, "\n");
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
    covey_writer writer = {.allocator = draft->allocator};
    if (plan->seed)
        covey_write(&writer, "seed: %" PRIu64 "\n", plan->seed);
    write_world(&writer, plan);
    covey_write(&writer, "groups:");
    for (size_t i = 0; i < plan->group_count || i == 0; i++) {
        covey_write(&writer, "\n  ");
        covey_write_string(&writer, plan->group_count ? plan->groups[i] : "boids");
        covey_write(&writer, ": {count: 0}");
    }
    return covey_writer_finish(&writer, &draft->text, error);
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
        status = covey_adopt(&draft.plan, sizeof draft.plan, plan, "covey_world_plan", error);
    if (status == COVEY_OK)
        status = covey_with_standard_conventions(write_plan, &draft, error);
    if (status == COVEY_OK)
        status =
            covey_world_open_text(world, draft.text, strlen(draft.text), "<plan>", options, error);
    covey_release(&adopted.allocator, draft.text);
    return status;
}
