/* The stages of a repair: comparing the two maps, invalidating distances, reopening their cells,
 * and seeding the flood that fills them in again. */
#include "actors/flood/repair.h"

#include <string.h>

enum {
    COMPARING,
    INVALIDATING,
    REOPENING,
    SEEDING,
    DONE
};

/* The cost of each kind of work, measured in cell visits. */
enum {
    CELL_WORK = 4,
    CHUNK_WORK = 512
};

/* A touched cell takes several times as long as a visit. So if an edit touches more than one cell
 * in this many, the field is flooded from scratch. */
#define CELLS_PER_TOUCHED_CELL 8

typedef struct repair_job {
    covey_flood_repair *repair;
    covey_flood_builder *builder;
    uint64_t work;
} repair_job;

static bool note_touched(const repair_job *job, uint32_t cell)
{
    covey_flood_repair *repair = job->repair;
    if (!covey_reserve(job->builder->allocator, &repair->touched, &repair->touched_capacity,
                       repair->touched_count + 1, sizeof cell))
        return false;
    repair->touched[repair->touched_count++] = cell;
    return covey_invalidation_mark(&repair->invalidation, job->builder,
                                   covey_chunk_of(job->builder->field->plan.map, cell));
}

/* ---- Comparing the maps ---- */

/* A map that was restored from a snapshot need not share the chunks that are alike. */
static bool chunk_differs(const covey_flood_builder *builder, uint32_t chunk)
{
    const uint8_t *old = covey_chunk_costs(builder->base->plan.map, chunk);
    const uint8_t *edited = covey_chunk_costs(builder->field->plan.map, chunk);
    return old != edited && memcmp(old, edited, COVEY_CHUNK_CELLS) != 0;
}

static bool is_near_change(const covey_flood_builder *builder, uint32_t chunk)
{
    const covey_map *map = builder->field->plan.map;
    uint32_t x = chunk % map->chunks_across, y = chunk / map->chunks_across;
    for (uint32_t row = y - (y > 0); row <= y + 1 && row < map->chunks_down; row++)
        for (uint32_t column = x - (x > 0); column <= x + 1 && column < map->chunks_across;
             column++)
            if (chunk_differs(builder, row * map->chunks_across + column))
                return true;
    return false;
}

static bool cost_differs(const covey_flood_builder *builder, uint32_t cell)
{
    return covey_cost_of(builder->base->plan.map, cell) !=
           covey_cost_of(builder->field->plan.map, cell);
}

/* Adds to `touched` both ends of every step that has changed, if they had been reached. */
static bool touch(const repair_job *job, uint32_t cell, uint32_t moves)
{
    if (covey_flood_field_get(job->builder->base, cell) == COVEY_UNREACHED)
        return true;
    if (!note_touched(job, cell))
        return false;
    for (moves = cost_differs(job->builder, cell) ? moves : 0; moves;) {
        uint32_t there = covey_cell_beside(cell, covey_directions_pop(&moves));
        if (!cost_differs(job->builder, there) && !note_touched(job, there))
            return false;
    }
    return true;
}

static bool touch_changes(const repair_job *job, uint32_t chunk, const uint8_t *moves)
{
    const covey_flood_field *base = job->builder->base;
    const uint8_t *old_moves = base->chunks[chunk]->chunk_moves.moves;
    const uint8_t *old_costs = covey_chunk_costs(base->plan.map, chunk);
    const uint8_t *costs = covey_chunk_costs(job->builder->field->plan.map, chunk);
    uint32_t corner = covey_chunk_corner(base->plan.map, chunk);
    for (uint32_t row = 0; row < COVEY_CHUNK_CELLS; row += COVEY_CHUNK_SIDE) {
        if (memcmp(old_moves + row, moves + row, COVEY_CHUNK_SIDE) == 0 &&
            memcmp(old_costs + row, costs + row, COVEY_CHUNK_SIDE) == 0)
            continue;
        for (uint32_t index = row; index < row + COVEY_CHUNK_SIDE; index++)
            if ((old_moves[index] != moves[index] || old_costs[index] != costs[index]) &&
                !touch(job, covey_cell_at(corner, index), moves[index]))
                return false;
    }
    return true;
}

static bool compare_chunk(repair_job *job, uint32_t chunk)
{
    covey_flood_builder *builder = job->builder;
    const covey_field_chunk *old = builder->base->chunks[chunk];
    job->work++;
    if (!old)
        return true;
    job->repair->area += COVEY_CHUNK_CELLS;
    if (!is_near_change(builder, chunk))
        return true;
    job->work += CHUNK_WORK;
    covey_chunk_moves chunk_moves;
    covey_chunk_moves_find(&chunk_moves, builder->field->plan, chunk);
    if (memcmp(&chunk_moves, &old->chunk_moves, sizeof chunk_moves) != 0) {
        covey_field_chunk *field_chunk = covey_flood_builder_writable_chunk(builder, chunk, false);
        if (!field_chunk)
            return false;
        field_chunk->chunk_moves = chunk_moves;
    }
    return touch_changes(job, chunk, chunk_moves.moves);
}

/* A goal with no moves can lose its clearance while its moves stay the same, so the comparison
 * would miss it. */
static bool touch_lost_goals(const repair_job *job)
{
    const covey_flood_builder *builder = job->builder;
    const covey_flood_spec *spec = builder->field->plan.spec;
    for (size_t i = 0; i < spec->goal_count; i++)
        if (!covey_flood_goal_is_usable(builder->field->plan, spec->goals[i]) &&
            covey_flood_goal_is_usable(builder->base->plan, spec->goals[i]) &&
            !note_touched(job, spec->goals[i]))
            return false;
    return true;
}

static bool compare_next(repair_job *job)
{
    covey_flood_repair *repair = job->repair;
    if (repair->chunk < covey_chunk_count(job->builder->field->plan.map)) {
        size_t touched = repair->touched_count;
        bool compared = compare_chunk(job, repair->chunk++);
        job->work += CELL_WORK * (repair->touched_count - touched);
        return compared;
    }
    repair->stage = INVALIDATING;
    if (repair->touched_count <= repair->area / CELLS_PER_TOUCHED_CELL)
        return touch_lost_goals(job);
    covey_flood_builder_drop_base(job->builder);
    return true;
}

/* ---- Invalidating, reopening and seeding ---- */

static bool invalidate_next(repair_job *job)
{
    covey_flood_repair *repair = job->repair;
    job->work += CHUNK_WORK;
    if (repair->invalidation.queue)
        return covey_invalidation_step(&repair->invalidation, job->builder);
    repair->stage = REOPENING;
    repair->dirty = repair->invalidation.all;
    return true;
}

static bool reopen_next(repair_job *job)
{
    covey_flood_repair *repair = job->repair;
    job->work += CHUNK_WORK;
    if (repair->dirty)
        return covey_invalidation_reopen(&repair->dirty, job->builder);
    repair->stage = SEEDING;
    repair->dirty = repair->invalidation.all;
    return true;
}

/* A touched cell that has kept its distance gives candidates to its neighbours, since the steps to
 * them may be new or cheaper. */
static bool seed_from(const repair_job *job, uint32_t cell)
{
    covey_neighbourhood around;
    covey_flood_field_neighbourhood(job->builder->field, cell, &around);
    for (uint32_t moves = around.distance == COVEY_UNREACHED ? 0 : around.moves; moves;) {
        uint32_t direction = covey_directions_pop(&moves);
        uint64_t distance = around.distance + around.costs[direction];
        if (distance < around.distances[direction] &&
            !covey_flood_builder_seed(job->builder, covey_cell_beside(cell, direction), distance))
            return false;
    }
    return true;
}

static bool finish(const repair_job *job)
{
    covey_flood_repair_clear(job->repair, job->builder->allocator);
    job->repair->stage = DONE;
    return covey_flood_builder_seed_goals(job->builder);
}

static bool seed_next(repair_job *job)
{
    covey_flood_repair *repair = job->repair;
    job->work += repair->dirty ? CHUNK_WORK : CELL_WORK;
    if (repair->dirty)
        return covey_invalidation_reseed(&repair->dirty, job->builder, &repair->invalidation);
    if (repair->touched_count)
        return seed_from(job, repair->touched[--repair->touched_count]);
    return finish(job);
}

bool covey_flood_repair_advance(covey_flood_repair *repair, covey_flood_builder *builder,
                                uint64_t *budget)
{
    static bool (*const stages[])(repair_job *) = {compare_next, invalidate_next, reopen_next,
                                                   seed_next};
    repair_job job = {repair, builder, 0};
    while (repair->stage != DONE && job.work < *budget)
        if (!(builder->base ? stages[repair->stage](&job) : finish(&job)))
            return false;
    *budget -= job.work < *budget ? job.work : *budget;
    return true;
}

void covey_flood_repair_clear(covey_flood_repair *repair, const covey_allocator *allocator)
{
    covey_release(allocator, repair->touched);
    covey_invalidation_clear(&repair->invalidation, allocator);
    *repair = (covey_flood_repair){0};
}
