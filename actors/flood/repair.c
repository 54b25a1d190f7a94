#include "actors/flood/repair.h"

#include "actors/flood/outlook.h"

#include <string.h>

enum {
    COMPARING,
    REOPENING,
    OFFERING,
    DONE
};

/* What things cost, in visits. */
enum {
    CELL_WORK = 4,
    SURVEY_WORK = 512
};

/* A cell takes several times as long to reopen as to flood, so a repair that reaches more than this
 * part of the field gives way to a new flood. */
#define GREATEST_SHARE 8

typedef struct mending {
    covey_flood_repair *repair;
    covey_flood_draft *draft;
    uint64_t work;
} mending;

static bool make_room(const mending *job, covey_flood_cells *list, size_t more)
{
    return list->count + more <= list->capacity ||
           covey_reserve(job->draft->allocator, &list->cells, &list->capacity, list->count + more,
                         sizeof *list->cells);
}

static bool add(const mending *job, covey_flood_cells *list, uint32_t cell)
{
    if (!make_room(job, list, 1))
        return false;
    list->cells[list->count++] = cell;
    return true;
}

static void enter(covey_flood_repair *repair, uint32_t stage)
{
    repair->stage = stage;
    repair->cursor = 0;
}

/* ---- Comparing the maps ---- */

/* Maps that were restored from a snapshot share no chunks, however alike they are. */
static bool chunk_differs(const covey_flood_draft *draft, uint32_t chunk)
{
    const uint8_t *old = covey_chunk_costs(draft->base->plan.map, chunk);
    const uint8_t *new = covey_chunk_costs(draft->field->plan.map, chunk);
    return old != new &&memcmp(old, new, COVEY_CHUNK_CELLS) != 0;
}

static bool is_near_change(const covey_flood_draft *draft, uint32_t chunk)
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

static bool cost_differs(const covey_flood_draft *draft, uint32_t cell)
{
    return covey_cost_of(draft->base->plan.map, cell) !=
           covey_cost_of(draft->field->plan.map, cell);
}

/* Both ends of every step that has changed are touched, if they had been reached. */
static bool touch(const mending *job, uint32_t cell, uint32_t moves)
{
    if (covey_flood_field_get(job->draft->base, cell) == COVEY_UNREACHED)
        return true;
    if (!add(job, &job->repair->touched, cell))
        return false;
    for (moves = cost_differs(job->draft, cell) ? moves : 0; moves;) {
        uint32_t there = covey_compass_step(cell, covey_compass_take(&moves));
        if (!cost_differs(job->draft, there) && !add(job, &job->repair->touched, there))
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
    covey_flood_draft *draft = job->draft;
    const covey_flood_sheet *old = draft->base->sheets[chunk];
    job->work++;
    if (!old)
        return true;
    job->repair->area += COVEY_CHUNK_CELLS;
    if (!is_near_change(draft, chunk))
        return true;
    job->work += SURVEY_WORK;
    covey_flood_terrain terrain;
    covey_flood_terrain_survey(&terrain, draft->field->plan, chunk);
    if (memcmp(&terrain, &old->terrain, sizeof terrain) != 0) {
        covey_flood_sheet *sheet = covey_flood_draft_own(draft, chunk, false);
        if (!sheet)
            return false;
        sheet->terrain = terrain;
    }
    return touch_changes(job, chunk, terrain.moves);
}

/* A goal with no moves can lose its clearance with no change to them. */
static bool touch_lost_goals(const mending *job)
{
    const covey_flood_draft *draft = job->draft;
    const covey_flood_aim *aim = draft->field->plan.aim;
    for (size_t i = 0; i < aim->goal_count; i++)
        if (!covey_flood_plan_admits(draft->field->plan, aim->goals[i]) &&
            covey_flood_plan_admits(draft->base->plan, aim->goals[i]) &&
            !add(job, &job->repair->touched, aim->goals[i]))
            return false;
    return true;
}

static bool compare_next(mending *job)
{
    covey_flood_repair *repair = job->repair;
    if (repair->cursor < covey_chunk_count(job->draft->field->plan.map))
        return compare_chunk(job, (uint32_t)repair->cursor++);
    enter(repair, REOPENING);
    return touch_lost_goals(job);
}

/* ---- Reopening ---- */

/* The room that one call of examine_chunk may need. */
enum {
    MOST_REOPENED = 1024,
    MOST_SUSPECTS = COVEY_DIRECTIONS * MOST_REOPENED
};

/* Reopens the suspects that have no parent, and suspects their children, for as long as the latest
 * suspect is in the same chunk. */
static bool examine_chunk(mending *job)
{
    covey_flood_repair *repair = job->repair;
    if (!make_room(job, &repair->suspects, MOST_SUSPECTS) ||
        !make_room(job, &repair->reopened, MOST_REOPENED))
        return false;
    covey_flood_field *field = job->draft->field;
    uint32_t *top = repair->suspects.cells + repair->suspects.count;
    uint32_t *reopened = repair->reopened.cells + repair->reopened.count, count = 0;
    uint32_t chunk = covey_chunk_of(field->plan.map, top[-1]), corner = covey_corner_of(top[-1]);
    const uint8_t *costs = covey_chunk_costs(field->plan.map, chunk);
    covey_flood_sheet *sheet = field->sheets[chunk];
    while (top > repair->suspects.cells && covey_corner_of(top[-1]) == corner &&
           count < MOST_REOPENED) {
        uint32_t cell = *--top, spot = covey_spot_of(cell);
        uint64_t distance = covey_flood_sheet_get(sheet, spot);
        if (distance == COVEY_UNREACHED)
            continue;
        covey_flood_kin kin = covey_flood_is_inland(sheet, spot)
                                  ? covey_flood_inland_kin(sheet, costs, spot)
                                  : covey_flood_field_kin(field, cell);
        if (kin.parents || (!distance && covey_flood_plan_admits(field->plan, cell)))
            continue;
        if (!count && !(sheet = covey_flood_draft_own(job->draft, chunk, false)))
            return false;
        covey_flood_sheet_forget(sheet, spot);
        reopened[count++] = cell;
        while (kin.children)
            *top++ = covey_compass_step(cell, covey_compass_take(&kin.children));
    }
    repair->suspects.count = (size_t)(top - repair->suspects.cells);
    repair->reopened.count += count;
    field->visits += count;
    job->work += CELL_WORK * (count + 1ULL);
    return true;
}

static bool reopen_next(mending *job)
{
    covey_flood_repair *repair = job->repair;
    if (repair->touched.count + repair->reopened.count > repair->area / GREATEST_SHARE)
        covey_flood_draft_drop_base(job->draft);
    else if (repair->suspects.count)
        return examine_chunk(job);
    else if (repair->cursor < repair->touched.count)
        return add(job, &repair->suspects, repair->touched.cells[repair->cursor++]);
    else
        enter(repair, OFFERING);
    return true;
}

/* ---- Offering ---- */

/* A cell that has kept its distance offers it onwards, by steps that may be new or cheaper. */
static bool offer_from(const mending *job, uint32_t cell)
{
    covey_flood_outlook outlook;
    covey_flood_field_look(job->draft->field, cell, &outlook);
    for (uint32_t moves = outlook.distance == COVEY_UNREACHED ? 0 : outlook.moves; moves;) {
        uint32_t direction = covey_compass_take(&moves);
        uint64_t distance = outlook.distance + outlook.costs[direction];
        if (distance < outlook.distances[direction] &&
            !covey_flood_draft_offer(job->draft, covey_compass_step(cell, direction), distance))
            return false;
    }
    return true;
}

/* A quick test, true of most reopened cells, that a cell has no neighbour with a distance. */
static bool is_adrift(const covey_flood_field *field, uint32_t cell)
{
    const covey_flood_sheet *sheet = field->sheets[covey_chunk_of(field->plan.map, cell)];
    uint32_t spot = covey_spot_of(cell), common = UINT32_MAX;
    if (!covey_flood_is_inland(sheet, spot))
        return false;
#pragma GCC unroll 8
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++)
        common &= ((const uint32_t *)sheet->distances)[covey_spot_beside(spot, direction)];
    return common == UINT32_MAX;
}

/* A reopened cell is offered the best that its neighbours have. */
static bool offer_to(const mending *job, uint32_t cell)
{
    covey_flood_outlook outlook;
    covey_flood_field_look(job->draft->field, cell, &outlook);
    uint64_t best = COVEY_UNREACHED;
    for (uint32_t moves = outlook.moves; moves;) {
        uint64_t distance = covey_flood_outlook_through(&outlook, covey_compass_take(&moves));
        best = distance < best ? distance : best;
    }
    return best == COVEY_UNREACHED || covey_flood_draft_offer(job->draft, cell, best);
}

static bool finish(const mending *job)
{
    covey_flood_repair_release(job->repair, job->draft->allocator);
    enter(job->repair, DONE);
    return covey_flood_draft_offer_goals(job->draft);
}

static bool offer_next(mending *job)
{
    covey_flood_repair *repair = job->repair;
    job->work += CELL_WORK;
    if (repair->touched.count)
        return offer_from(job, repair->touched.cells[--repair->touched.count]);
    while (repair->reopened.count) {
        uint32_t cell = repair->reopened.cells[--repair->reopened.count];
        if (!is_adrift(job->draft->field, cell))
            return offer_to(job, cell);
        job->work++;
    }
    return finish(job);
}

bool covey_flood_repair_advance(covey_flood_repair *repair, covey_flood_draft *draft,
                                uint64_t *budget)
{
    static bool (*const stages[])(mending *) = {compare_next, reopen_next, offer_next};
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

void covey_flood_repair_release(covey_flood_repair *repair, const covey_allocator *allocator)
{
    covey_release(allocator, repair->touched.cells);
    covey_release(allocator, repair->suspects.cells);
    covey_release(allocator, repair->reopened.cells);
    *repair = (covey_flood_repair){0};
}
