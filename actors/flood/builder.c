/* Copy-on-write access to a field that is being flooded, and its lists of candidate distances. */
#include "actors/flood/builder.h"

#include <string.h>

#include "runtime/base/min_max.h"

/* This is enough for a straight wavefront, so most lists are allocated only once. */
#define FIRST_CAPACITY 128

bool covey_flood_builder_init(covey_flood_builder *builder, const covey_allocator *allocator,
                              covey_flood_plan plan, covey_flood_field *earlier)
{
    const bool can_repair = earlier && covey_flood_specs_equal(earlier->plan.spec, plan.spec) &&
                            earlier->plan.map->width == plan.map->width &&
                            earlier->plan.map->height == plan.map->height;
    covey_flood_field *base = can_repair ? earlier : NULL;
    uint32_t count = covey_chunk_count(plan.map);
    *builder = (covey_flood_builder){allocator, covey_flood_field_new(allocator, plan),
                                     covey_flood_field_retain(base), NULL};
    if (!builder->field)
        return false;
    for (uint32_t chunk = 0; base && chunk < count; chunk++)
        builder->field->chunks[chunk] = covey_field_chunk_retain(base->chunks[chunk]);
    builder->pending = covey_allocate_zeroed(allocator, count, sizeof *builder->pending);
    return builder->pending != NULL;
}

void covey_flood_builder_clear(covey_flood_builder *builder)
{
    for (uint32_t i = 0; builder->pending && i < covey_chunk_count(builder->field->plan.map); i++)
        if (builder->pending[i].candidates)
            covey_release(builder->allocator, builder->pending[i].candidates);
    covey_release(builder->allocator, builder->pending);
    covey_flood_field_release(builder->field, builder->allocator);
    covey_flood_field_release(builder->base, builder->allocator);
    *builder = (covey_flood_builder){0};
}

void covey_flood_builder_drop_base(covey_flood_builder *builder)
{
    for (uint32_t chunk = 0; chunk < covey_chunk_count(builder->field->plan.map); chunk++) {
        covey_field_chunk_release(builder->field->chunks[chunk], builder->allocator);
        builder->field->chunks[chunk] = NULL;
    }
    covey_flood_field_release(builder->base, builder->allocator);
    builder->base = NULL;
}

covey_field_chunk *covey_flood_builder_writable_chunk(covey_flood_builder *builder, uint32_t chunk,
                                                      bool wide)
{
    covey_field_chunk *old = builder->field->chunks[chunk];
    bool shared = builder->base && builder->base->chunks[chunk] == old;
    if (old && !shared && (old->wide || !wide))
        return old;
    covey_field_chunk *field_chunk =
        old ? covey_field_chunk_copy(builder->allocator, old, wide)
            : covey_field_chunk_new(builder->allocator, builder->field->plan, chunk, wide);
    if (field_chunk) {
        covey_field_chunk_release(old, builder->allocator);
        builder->field->chunks[chunk] = field_chunk;
    }
    return field_chunk;
}

bool covey_flood_builder_add(covey_flood_builder *builder, uint32_t chunk,
                             const covey_candidate *candidates, size_t count)
{
    covey_flood_pending *pending = &builder->pending[chunk];
    size_t total = pending->count + count;
    if (!count)
        return true;
    if (!covey_reserve(builder->allocator, &pending->candidates, &pending->capacity,
                       total < FIRST_CAPACITY ? FIRST_CAPACITY : total, sizeof *candidates))
        return false;
    uint64_t least = pending->count ? pending->least : COVEY_UNREACHED;
    for (size_t i = 0; i < count; i++)
        least = covey_min_u64(covey_candidate_distance(candidates[i]), least);
    memcpy(pending->candidates + pending->count, candidates, count * sizeof *candidates);
    pending->count = total;
    pending->least = least;
    return true;
}

bool covey_flood_builder_seed(covey_flood_builder *builder, uint32_t cell, uint64_t distance)
{
    covey_candidate candidate =
        covey_candidate_of(distance, covey_index_in_chunk(cell), COVEY_NO_DIRECTION);
    return covey_flood_builder_add(builder, covey_chunk_of(builder->field->plan.map, cell),
                                   &candidate, 1);
}

bool covey_flood_builder_seed_goals(covey_flood_builder *builder)
{
    covey_flood_plan plan = builder->field->plan;
    for (size_t i = 0; i < plan.spec->goal_count; i++) {
        uint32_t goal = plan.spec->goals[i];
        if (covey_flood_goal_is_usable(plan, goal) &&
            covey_flood_field_get(builder->field, goal) != 0 &&
            !covey_flood_builder_seed(builder, goal, 0))
            return false;
    }
    return true;
}
