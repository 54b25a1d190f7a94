#include "actors/flood/repair.h"

#include "actors/flood/field.h"

#include <string.h>

enum {
    COMPARING,
    RECEDING,
    REOPENING,
    OFFERING,
    DONE
};

/* What things cost, in visits. */
enum {
    CELL_WORK = 4,
    CHUNK_WORK = 512
};

/* A touched cell takes several times as long as a visit, so an edit that touches more than this
 * part of the field has it flooded anew. */
#define GREATEST_SHARE 8

typedef struct mending {
    covey_flood_repair *repair;
    covey_flood_builder *draft;
    uint64_t work;
} mending;

static bool note_touched(const mending *job, uint32_t cell)
{
    covey_flood_repair *repair = job->repair;
    if (!covey_reserve(job->draft->allocator, &repair->touched, &repair->touched_capacity,
                       repair->touched_count + 1, sizeof cell))
        return false;
    repair->touched[repair->touched_count++] = cell;
    return covey_invalidation_mark(&repair->ebb, job->draft,
                                   covey_chunk_of(job->draft->field->plan.map, cell));
}

/* ---- Comparing the maps ---- */

/* A map that was restored from a snapshot need not share the chunks that are alike. */
static bool chunk_differs(const covey_flood_builder *draft, uint32_t chunk)
{
    const uint8_t *old = covey_chunk_costs(draft->base->plan.map, chunk);
    const uint8_t *new = covey_chunk_costs(draft->field->plan.map, chunk);
    return old != new &&memcmp(old, new, COVEY_CHUNK_CELLS) != 0;
}

static bool is_near_change(const covey_flood_builder *draft, uint32_t chunk)
{
    const covey_map *map = draft->field->plan.map;
    uint32_t x = chunk % map->chunks_across, y = chunk / map->chunks_across;
    for (uint32_t row = y - (y > 0); row <= y + 1 && row < map->chunks_down; row++)
        for (uint32_t column = x - (x > 0); column <= x + 1 && column < map->chunks_across;
             column++)
            if (chunk_differs(draft, row * map->chunks_across + column))
                return true;
    return false;
}

static bool cost_differs(const covey_flood_builder *draft, uint32_t cell)
{
    return covey_cost_of(draft->base->plan.map, cell) !=
           covey_cost_of(draft->field->plan.map, cell);
}

/* Both ends of every step that has changed are touched, if they had been reached. */
static bool touch(const mending *job, uint32_t cell, uint32_t moves)
{
    if (covey_flood_field_get(job->draft->base, cell) == COVEY_UNREACHED)
        return true;
    if (!note_touched(job, cell))
        return false;
    for (moves = cost_differs(job->draft, cell) ? moves : 0; moves;) {
        uint32_t there = covey_cell_beside(cell, covey_directions_pop(&moves));
        if (!cost_differs(job->draft, there) && !note_touched(job, there))
            return false;
    }
    return true;
}

static bool touch_changes(const mending *job, uint32_t chunk, const uint8_t *moves)
{
    const covey_flood_field *base = job->draft->base;
    const uint8_t *old_moves = base->sheets[chunk]->terrain.moves;
    const uint8_t *old_costs = covey_chunk_costs(base->plan.map, chunk);
    const uint8_t *costs = covey_chunk_costs(job->draft->field->plan.map, chunk);
    uint32_t corner = covey_chunk_corner(base->plan.map, chunk);
    for (uint32_t row = 0; row < COVEY_CHUNK_CELLS; row += COVEY_CHUNK_SIDE) {
        if (memcmp(old_moves + row, moves + row, COVEY_CHUNK_SIDE) == 0 &&
            memcmp(old_costs + row, costs + row, COVEY_CHUNK_SIDE) == 0)
            continue;
        for (uint32_t spot = row; spot < row + COVEY_CHUNK_SIDE; spot++)
            if ((old_moves[spot] != moves[spot] || old_costs[spot] != costs[spot]) &&
                !touch(job, covey_cell_at(corner, spot), moves[spot]))
                return false;
    }
    return true;
}

static bool compare_chunk(mending *job, uint32_t chunk)
{
    covey_flood_builder *draft = job->draft;
    const covey_field_chunk *old = draft->base->sheets[chunk];
    job->work++;
    if (!old)
        return true;
    job->repair->area += COVEY_CHUNK_CELLS;
    if (!is_near_change(draft, chunk))
        return true;
    job->work += CHUNK_WORK;
    covey_chunk_moves terrain;
    covey_chunk_moves_find(&terrain, draft->field->plan, chunk);
    if (memcmp(&terrain, &old->terrain, sizeof terrain) != 0) {
        covey_field_chunk *sheet = covey_flood_builder_writable_chunk(draft, chunk, false);
        if (!sheet)
            return false;
        sheet->terrain = terrain;
    }
    return touch_changes(job, chunk, terrain.moves);
}

/* A goal with no moves can lose its clearance with no change to them. */
static bool touch_lost_goals(const mending *job)
{
    const covey_flood_builder *draft = job->draft;
    const covey_flood_spec *aim = draft->field->plan.aim;
    for (size_t i = 0; i < aim->goal_count; i++)
        if (!covey_flood_plan_admits(draft->field->plan, aim->goals[i]) &&
            covey_flood_plan_admits(draft->base->plan, aim->goals[i]) &&
            !note_touched(job, aim->goals[i]))
            return false;
    return true;
}

static bool compare_next(mending *job)
{
    covey_flood_repair *repair = job->repair;
    if (repair->chunk < covey_chunk_count(job->draft->field->plan.map)) {
        size_t touched = repair->touched_count;
        bool compared = compare_chunk(job, repair->chunk++);
        job->work += CELL_WORK * (repair->touched_count - touched);
        return compared;
    }
    repair->stage = RECEDING;
    if (repair->touched_count <= repair->area / GREATEST_SHARE)
        return touch_lost_goals(job);
    covey_flood_builder_drop_base(job->draft);
    return true;
}

/* ---- Reopening ---- */

static bool recede_next(mending *job)
{
    covey_flood_repair *repair = job->repair;
    job->work += CHUNK_WORK;
    if (repair->ebb.doubtful)
        return covey_invalidation_step(&repair->ebb, job->draft);
    repair->stage = REOPENING;
    repair->flat = repair->ebb.flats;
    return true;
}

static bool reopen_next(mending *job)
{
    covey_flood_repair *repair = job->repair;
    job->work += CHUNK_WORK;
    if (repair->flat)
        return covey_invalidation_reopen(&repair->flat, job->draft);
    repair->stage = OFFERING;
    repair->flat = repair->ebb.flats;
    return true;
}

/* ---- Offering ---- */

/* A cell that has kept its distance offers it onwards, by steps that may be new or cheaper. */
static bool offer_from(const mending *job, uint32_t cell)
{
    covey_neighbourhood outlook;
    covey_flood_field_neighbourhood(job->draft->field, cell, &outlook);
    for (uint32_t moves = outlook.distance == COVEY_UNREACHED ? 0 : outlook.moves; moves;) {
        uint32_t direction = covey_directions_pop(&moves);
        uint64_t distance = outlook.distance + outlook.costs[direction];
        if (distance < outlook.distances[direction] &&
            !covey_flood_builder_seed(job->draft, covey_cell_beside(cell, direction), distance))
            return false;
    }
    return true;
}

static bool finish(const mending *job)
{
    covey_flood_repair_clear(job->repair, job->draft->allocator);
    job->repair->stage = DONE;
    return covey_flood_builder_seed_goals(job->draft);
}

static bool offer_next(mending *job)
{
    covey_flood_repair *repair = job->repair;
    job->work += repair->flat ? CHUNK_WORK : CELL_WORK;
    if (repair->flat)
        return covey_invalidation_reseed(&repair->flat, job->draft, &repair->ebb);
    if (repair->touched_count)
        return offer_from(job, repair->touched[--repair->touched_count]);
    return finish(job);
}

bool covey_flood_repair_advance(covey_flood_repair *repair, covey_flood_builder *draft,
                                uint64_t *budget)
{
    static bool (*const stages[])(mending *) = {compare_next, recede_next, reopen_next, offer_next};
    mending job = {repair, draft, 0};
    while (repair->stage != DONE && job.work < *budget)
        if (!(draft->base ? stages[repair->stage](&job) : finish(&job)))
            return false;
    *budget -= job.work < *budget ? job.work : *budget;
    return true;
}

bool covey_flood_repair_is_done(const covey_flood_repair *repair)
{
    return repair->stage == DONE;
}

void covey_flood_repair_clear(covey_flood_repair *repair, const covey_allocator *allocator)
{
    covey_release(allocator, repair->touched);
    covey_invalidation_clear(&repair->ebb, allocator);
    *repair = (covey_flood_repair){0};
}
