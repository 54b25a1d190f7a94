/* Dijkstra's algorithm with a bucket queue, on one chunk, which is small enough for the first-level
 * cache.
 *
 * Where costs are uniform, moves are pruned as in jump point search: a cell skips any neighbour
 * that its parent can reach as cheaply without it. In the open, that leaves one move after a
 * straight step and three after a diagonal one, in place of eight. On open ground, a cell that is
 * reached for the first time makes those moves at once, without waiting in the queue, so the ground
 * is filled a line at a time. */
#include "actors/flood/worker.h"

#include "actors/inline.h"

#include <string.h>

/* In one job a cell is taken from the queue at most once, and may have made three moves before
 * that. */
enum {
    MAX_MOVES = (COVEY_DIRECTIONS + 3) * COVEY_CHUNK_CELLS
};

/* Entries are numbered from 1, and 0 ends a bucket's list. */
typedef struct entry {
    uint32_t relative_distance; /* the distance minus the job's `floor`, its lowest candidate */
    uint32_t next;
    uint16_t index, direction;
} entry;

/* The moves worth making from a cell, indexed by the direction of arrival and by the cell's
 * possible moves. */
typedef uint8_t move_table[COVEY_DIRECTIONS + 1][256];

struct covey_flood_worker {
    move_table pruned, unpruned;
    uint32_t buckets[COVEY_MAX_BUCKETS]; /* all empty between jobs */
    entry *entries;
    size_t entry_capacity;
    covey_flood_result result;
    covey_candidate later[MAX_MOVES];
};

/* The state of one job. It is meant to stay in registers while the buckets are emptied. */
typedef struct search {
    covey_flood_worker *worker;
    entry *entries;
    void *distances;
    uint64_t floor;
    uint32_t span; /* the limit minus the floor */
    uint32_t entry_count, later_count;
    uint32_t passed; /* cells that were expanded without being queued */
} search;

/* ---- Which moves are worth making ---- */

static uint32_t worthwhile_moves(uint32_t arrival, uint32_t moves)
{
    uint32_t ahead = arrival % 4, right = (ahead + 1) % 4, left = (ahead + 3) % 4;
    uint32_t behind = (ahead + 2) % 4, wanted = 1U << arrival;
    if (arrival >= COVEY_SOUTH_EAST)
        return moves & (wanted | 1U << ahead | 1U << right);
    /* A neighbour to one side is needed if the parent could not step diagonally to it. */
    if (!(moves >> (COVEY_SOUTH_EAST + right) & 1))
        wanted |= 1U << right | 1U << (COVEY_SOUTH_EAST + ahead);
    if (!(moves >> (COVEY_SOUTH_EAST + behind) & 1))
        wanted |= 1U << left | 1U << (COVEY_SOUTH_EAST + left);
    return moves & wanted;
}

covey_flood_worker *covey_flood_worker_new(const covey_allocator *allocator)
{
    covey_flood_worker *worker = covey_allocate(allocator, 1, sizeof *worker);
    if (!worker)
        return NULL;
    memset(worker, 0, offsetof(covey_flood_worker, result));
    for (uint32_t moves = 0; moves < 256; moves++) {
        for (uint32_t arrival = 0; arrival < COVEY_DIRECTIONS; arrival++) {
            worker->pruned[arrival][moves] = (uint8_t)worthwhile_moves(arrival, moves);
            worker->unpruned[arrival][moves] = (uint8_t)(moves & ~(1U << (arrival ^ 2)));
        }
        worker->pruned[COVEY_NO_DIRECTION][moves] = (uint8_t)moves;
        worker->unpruned[COVEY_NO_DIRECTION][moves] = (uint8_t)moves;
    }
    return worker;
}

void covey_flood_worker_destroy(covey_flood_worker *worker, const covey_allocator *allocator)
{
    if (worker)
        covey_release(allocator, worker->entries);
    covey_release(allocator, worker);
}

/* ---- The queue ---- */

/* 32-bit distances are used only while every distance that a job can meet is below UINT32_MAX, so
 * an unreached cell needs no special case. */
INLINE uint64_t distance_at(const search *job, uint32_t index, bool wide)
{
    return wide ? ((const uint64_t *)job->distances)[index]
                : ((const uint32_t *)job->distances)[index];
}

INLINE void set_distance(search *job, uint32_t index, uint64_t distance, bool wide)
{
    if (wide)
        ((uint64_t *)job->distances)[index] = distance;
    else
        ((uint32_t *)job->distances)[index] = (uint32_t)distance;
}

INLINE void improve(search *job, uint32_t index, uint32_t relative_distance, uint32_t direction,
                    bool wide)
{
    uint64_t distance = job->floor + relative_distance;
    if (distance >= distance_at(job, index, wide))
        return;
    if (relative_distance >= job->span) {
        job->worker->later[job->later_count++] = covey_candidate_of(distance, index, direction);
        return;
    }
    set_distance(job, index, distance, wide);
    uint32_t *bucket = &job->worker->buckets[relative_distance / COVEY_FLOOD_BUCKET_WIDTH];
    job->entries[++job->entry_count] =
        (entry){relative_distance, *bucket, (uint16_t)index, (uint16_t)direction};
    *bucket = job->entry_count;
}

/* ---- Lines over uniform ground ---- */

typedef struct chunk_terrain {
    const uint8_t *moves, *costs; /* by index in the chunk */
    uint32_t straight, diagonal;  /* the cost of a step, if costs are uniform */
} chunk_terrain;

/* Whether a cell may be expanded without being queued. A better route to it may still be found, so
 * this is risked only the first time that the cell is reached. */
INLINE bool is_fresh(const search *job, uint32_t index, uint32_t relative_distance, bool wide)
{
    return relative_distance < job->span &&
           distance_at(job, index, wide) == (wide ? UINT64_MAX : UINT32_MAX);
}

/* Makes a straight move, which must not be an exit, and continues through the cells that have no
 * other move to make. */
INLINE void run_straight(search *job, chunk_terrain terrain, uint32_t index,
                         uint32_t relative_distance, uint32_t direction, bool wide)
{
    const uint8_t *wanted = job->worker->pruned[direction];
    uint32_t across = direction % 2 ? index / COVEY_CHUNK_SIDE : index % COVEY_CHUNK_SIDE;
    uint32_t room = direction < COVEY_WEST ? COVEY_CHUNK_SIDE - 1 - across : across;
    uint32_t offset = covey_index_beside(0, direction), left = room;
    for (;;) {
        index += offset;
        relative_distance += terrain.straight;
        if (!--left || !is_fresh(job, index, relative_distance, wide) ||
            wanted[terrain.moves[index]] != 1U << direction)
            break;
        set_distance(job, index, job->floor + relative_distance, wide);
    }
    job->passed += room - left - 1;
    improve(job, index, relative_distance, direction, wide);
}

/* Makes a diagonal move and continues along it, with the two straight runs that leave each cell on
 * the way. */
INLINE void run_diagonal(search *job, chunk_terrain terrain, uint32_t index,
                         uint32_t relative_distance, uint32_t direction, bool wide)
{
    for (uint32_t moves = 1U << direction; moves >> direction & 1;) {
        index = covey_index_beside(index, direction);
        relative_distance += terrain.diagonal;
        if (covey_exits_of(index) || !is_fresh(job, index, relative_distance, wide)) {
            improve(job, index, relative_distance, direction, wide);
            return;
        }
        set_distance(job, index, job->floor + relative_distance, wide);
        job->passed++;
        moves = job->worker->pruned[direction][terrain.moves[index]];
        for (uint32_t sides = moves & ~(1U << direction); sides;)
            run_straight(job, terrain, index, relative_distance, covey_directions_pop(&sides),
                         wide);
    }
}

/* ---- Flooding ---- */

/* Returns the direction from the chunk of one cell to the chunk of the next. */
static uint32_t side_of(uint32_t from, uint32_t to)
{
    static const uint8_t sides[3][3] = {{COVEY_NORTH_WEST, COVEY_NORTH, COVEY_NORTH_EAST},
                                        {COVEY_WEST, COVEY_NO_DIRECTION, COVEY_EAST},
                                        {COVEY_SOUTH_WEST, COVEY_SOUTH, COVEY_SOUTH_EAST}};
    return sides[1 + covey_cell_y(to) / COVEY_CHUNK_SIDE - covey_cell_y(from) / COVEY_CHUNK_SIDE]
                [1 + covey_cell_x(to) / COVEY_CHUNK_SIDE - covey_cell_x(from) / COVEY_CHUNK_SIDE];
}

static __attribute__((noinline)) void cross_border(covey_flood_result *result, const covey_map *map,
                                                   uint32_t cell, uint64_t distance, uint32_t exits,
                                                   uint32_t even_cost)
{
    while (exits) {
        uint32_t direction = covey_directions_pop(&exits);
        uint32_t there = covey_cell_beside(cell, direction);
        uint32_t costs =
            even_cost ? 2 * even_cost : covey_cost_of(map, cell) + covey_cost_of(map, there);
        uint64_t reached_at = distance + covey_step_cost(direction, costs);
        covey_flood_border *border = &result->borders[side_of(cell, there)];
        border->candidates[border->count++] =
            covey_candidate_of(reached_at, covey_index_in_chunk(there), direction);
        result->least = reached_at < result->least ? reached_at : result->least;
    }
}

/* Where costs vary, a branch on each move would often be mispredicted, so this finds the moves that
 * improve a neighbour without branching. */
INLINE uint32_t improving_moves(const search *job, const uint8_t *costs, entry here, bool wide)
{
    if (covey_exits_of(here.index))
        return UINT32_MAX;
    uint32_t moves = 0;
#pragma GCC unroll 8
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        uint32_t there = covey_index_beside(here.index, direction);
        uint32_t relative_distance =
            here.relative_distance + covey_step_cost(direction, costs[here.index] + costs[there]);
        moves |= (uint32_t)(job->floor + relative_distance < distance_at(job, there, wide))
                 << direction;
    }
    return moves;
}

/* The kinds of chunk. Each has its own copy of the main loop. */
typedef enum chunk_kind {
    UNEVEN,
    CLUTTERED,
    OPEN
} chunk_kind;

INLINE void make_move(search *job, chunk_terrain terrain, entry here, uint32_t direction, bool wide,
                      chunk_kind kind)
{
    uint32_t there = covey_index_beside(here.index, direction);
    bool is_straight = direction < COVEY_SOUTH_EAST;
    if (kind == UNEVEN)
        improve(job, there,
                here.relative_distance +
                    covey_step_cost(direction, terrain.costs[here.index] + terrain.costs[there]),
                direction, wide);
    else if (kind == CLUTTERED)
        improve(job, there,
                here.relative_distance + (is_straight ? terrain.straight : terrain.diagonal),
                direction, wide);
    else if (is_straight)
        run_straight(job, terrain, here.index, here.relative_distance, direction, wide);
    else
        run_diagonal(job, terrain, here.index, here.relative_distance, direction, wide);
}

INLINE void empty_buckets(search *job, const covey_flood_field *field, uint32_t chunk, bool wide,
                          chunk_kind kind)
{
    covey_flood_worker *worker = job->worker;
    const covey_map *map = field->plan.map;
    const covey_chunk_moves *chunk_moves = &field->chunks[chunk]->chunk_moves;
    move_table *wanted = kind == UNEVEN ? &worker->unpruned : &worker->pruned;
    uint32_t corner = covey_chunk_corner(map, chunk), visits = 0, stale = 0;
    chunk_terrain terrain = {chunk_moves->moves, covey_chunk_costs(map, chunk),
                             covey_step_cost(COVEY_EAST, 2U * chunk_moves->cost),
                             covey_step_cost(COVEY_SOUTH_EAST, 2U * chunk_moves->cost)};

    for (uint32_t *bucket = worker->buckets; visits + stale < job->entry_count; *bucket++ = 0) {
        for (uint32_t at = *bucket; at;) {
            entry here = job->entries[at];
            at = here.next;
            if (distance_at(job, here.index, wide) != job->floor + here.relative_distance) {
                stale++;
                continue;
            }
            visits++;
            uint32_t moves = (*wanted)[here.direction][terrain.moves[here.index]];
            uint32_t exits = moves & covey_exits_of(here.index);
            if (__builtin_expect(exits != 0, 0))
                cross_border(&worker->result, map, covey_cell_at(corner, here.index),
                             job->floor + here.relative_distance, exits, chunk_moves->cost);
            moves &=
                kind == UNEVEN ? ~exits & improving_moves(job, terrain.costs, here, wide) : ~exits;
            while (moves)
                make_move(job, terrain, here, covey_directions_pop(&moves), wide, kind);
        }
    }
    worker->result.visits = visits + job->passed;
}

/* Moves the candidates that are below the limit into the buckets, and compacts the rest. */
INLINE void queue_candidates(search *job, covey_flood_pending *pending, bool wide)
{
    size_t kept = 0;
    uint64_t least = COVEY_UNREACHED;
    for (size_t i = 0; i < pending->count; i++) {
        covey_candidate candidate = pending->candidates[i];
        uint64_t distance = covey_candidate_distance(candidate);
        if (distance - job->floor < job->span) {
            improve(job, covey_candidate_index(candidate), (uint32_t)(distance - job->floor),
                    covey_candidate_direction(candidate), wide);
        } else {
            pending->candidates[kept++] = candidate;
            least = distance < least ? distance : least;
        }
    }
    pending->count = kept;
    pending->least = least;
}

/* Returns how many candidates it has left in `later`. */
INLINE uint32_t flood_chunk(search job, covey_flood_builder *builder, uint32_t chunk, bool wide)
{
    queue_candidates(&job, &builder->pending[chunk], wide);
    const covey_chunk_moves *chunk_moves = &builder->field->chunks[chunk]->chunk_moves;
    if (!chunk_moves->cost)
        empty_buckets(&job, builder->field, chunk, wide, UNEVEN);
    else if (!chunk_moves->is_open)
        empty_buckets(&job, builder->field, chunk, wide, CLUTTERED);
    else
        empty_buckets(&job, builder->field, chunk, wide, OPEN);
    return job.later_count;
}

/* Drops the candidates that improve nothing, so that they do not cause a shared chunk to be
 * copied. */
static void drop_useless(covey_flood_pending *pending, const covey_field_chunk *field_chunk)
{
    size_t kept = 0;
    uint64_t least = COVEY_UNREACHED;
    for (size_t i = 0; i < pending->count; i++) {
        covey_candidate candidate = pending->candidates[i];
        uint64_t distance = covey_candidate_distance(candidate);
        if (distance < covey_field_chunk_get(field_chunk, covey_candidate_index(candidate))) {
            pending->candidates[kept++] = candidate;
            least = distance < least ? distance : least;
        }
    }
    pending->count = kept;
    pending->least = least;
}

/* The hot loops are inlined here. Without the alignment, their speed varies by a sixth with the
 * address that the linker happens to choose. */
__attribute__((aligned(32))) const covey_flood_result *
covey_flood_worker_spread(covey_flood_worker *worker, covey_flood_builder *builder, uint32_t chunk,
                          uint64_t limit)
{
    covey_flood_pending *pending = &builder->pending[chunk];
    worker->result.visits = 0;
    worker->result.least = COVEY_UNREACHED;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++)
        worker->result.borders[side].count = 0;
    drop_useless(pending, builder->field->chunks[chunk]);
    if (pending->least >= limit)
        return &worker->result;

    covey_field_chunk *field_chunk = covey_flood_builder_writable_chunk(
        builder, chunk, limit + COVEY_MAX_STEP_COST >= UINT32_MAX);
    if (!field_chunk ||
        !covey_reserve(builder->allocator, &worker->entries, &worker->entry_capacity,
                       1 + pending->count + MAX_MOVES, sizeof *worker->entries))
        return NULL;
    search job = {worker, worker->entries, field_chunk->distances, pending->least,
                  .span = (uint32_t)(limit - pending->least)};
    uint32_t later = field_chunk->wide ? flood_chunk(job, builder, chunk, true)
                                       : flood_chunk(job, builder, chunk, false);
    return covey_flood_builder_add(builder, chunk, worker->later, later) ? &worker->result : NULL;
}
