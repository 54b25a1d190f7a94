/* Dijkstra's method with a bucket queue, on a chunk small enough to stay in the nearest cache.
 *
 * Where costs are even, a cell makes only the moves that its parent has no as good way round, as in
 * jump point search. In the open that is one move after a straight step and three after a diagonal
 * one, in place of eight. On open ground a cell that is reached for the first time makes those at
 * once, without waiting in the queue, so it is filled by the line. */
#include "actors/flood/worker.h"

#include "actors/inline.h"

#include <string.h>

/* In a job a cell is taken from the queue once at most, and before that may make three moves. */
enum {
    MOST_MOVES = (COVEY_DIRECTIONS + 3) * COVEY_CHUNK_CELLS
};

/* Entries are numbered from 1, and 0 ends a bucket's list. */
typedef struct entry {
    uint32_t rise; /* the distance, less the job's floor */
    uint32_t next;
    uint16_t spot, direction;
} entry;

/* The moves worth making from a cell, by the direction of arrival and the moves that it has. */
typedef uint8_t sieve[COVEY_DIRECTIONS + 1][256];

struct covey_flood_worker {
    sieve pruned, plain;
    uint32_t buckets[COVEY_MAX_BUCKETS]; /* all empty between jobs */
    entry *entries;
    size_t entry_capacity;
    covey_flood_result yield;
    covey_candidate later[MOST_MOVES];
};

/* One job. It lives in registers while the buckets are emptied. */
typedef struct search {
    covey_flood_worker *worker;
    entry *entries;
    void *distances;
    uint64_t floor;
    uint32_t span; /* from the floor to the limit */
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
    /* A side is wanted if the parent could not step diagonally to it. */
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
    memset(worker, 0, offsetof(covey_flood_worker, yield));
    for (uint32_t moves = 0; moves < 256; moves++) {
        for (uint32_t arrival = 0; arrival < COVEY_DIRECTIONS; arrival++) {
            worker->pruned[arrival][moves] = (uint8_t)worthwhile_moves(arrival, moves);
            worker->plain[arrival][moves] = (uint8_t)(moves & ~(1U << (arrival ^ 2)));
        }
        worker->pruned[COVEY_NO_DIRECTION][moves] = (uint8_t)moves;
        worker->plain[COVEY_NO_DIRECTION][moves] = (uint8_t)moves;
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

/* A narrow sheet is used only while every distance that a job can meet is below its blank. */
INLINE uint64_t distance_at(const search *job, uint32_t spot, bool wide)
{
    return wide ? ((const uint64_t *)job->distances)[spot]
                : ((const uint32_t *)job->distances)[spot];
}

INLINE void set_distance(search *job, uint32_t spot, uint64_t distance, bool wide)
{
    if (wide)
        ((uint64_t *)job->distances)[spot] = distance;
    else
        ((uint32_t *)job->distances)[spot] = (uint32_t)distance;
}

INLINE void improve(search *job, uint32_t spot, uint32_t rise, uint32_t direction, bool wide)
{
    uint64_t distance = job->floor + rise;
    if (distance >= distance_at(job, spot, wide))
        return;
    if (rise >= job->span) {
        job->worker->later[job->later_count++] = covey_candidate_of(distance, spot, direction);
        return;
    }
    set_distance(job, spot, distance, wide);
    uint32_t *bucket = &job->worker->buckets[rise / COVEY_FLOOD_BUCKET_WIDTH];
    job->entries[++job->entry_count] = (entry){rise, *bucket, (uint16_t)spot, (uint16_t)direction};
    *bucket = job->entry_count;
}

/* ---- Lines over even ground ---- */

typedef struct ground {
    const uint8_t *moves, *costs; /* by spot */
    uint32_t straight, diagonal;  /* what a step costs, if costs are even */
} ground;

/* Whether a cell may be expanded out of turn. A better way to it may yet be found, so that is
 * risked only once. */
INLINE bool is_fresh(const search *job, uint32_t spot, uint32_t rise, bool wide)
{
    return rise < job->span && distance_at(job, spot, wide) == (wide ? UINT64_MAX : UINT32_MAX);
}

/* Makes a straight move that is no exit, and goes on through cells that have no other to make. */
INLINE void run_straight(search *job, ground land, uint32_t spot, uint32_t rise, uint32_t direction,
                         bool wide)
{
    const uint8_t *wanted = job->worker->pruned[direction];
    uint32_t across = direction % 2 ? spot / COVEY_CHUNK_SIDE : spot % COVEY_CHUNK_SIDE;
    uint32_t room = direction < COVEY_WEST ? COVEY_CHUNK_SIDE - 1 - across : across;
    uint32_t offset = covey_index_beside(0, direction), left = room;
    for (;;) {
        spot += offset;
        rise += land.straight;
        if (!--left || !is_fresh(job, spot, rise, wide) ||
            wanted[land.moves[spot]] != 1U << direction)
            break;
        set_distance(job, spot, job->floor + rise, wide);
    }
    job->passed += room - left - 1;
    improve(job, spot, rise, direction, wide);
}

/* Likewise for a diagonal move, with the two straight runs that leave each cell on the way. */
INLINE void run_diagonal(search *job, ground land, uint32_t spot, uint32_t rise, uint32_t direction,
                         bool wide)
{
    for (uint32_t moves = 1U << direction; moves >> direction & 1;) {
        spot = covey_index_beside(spot, direction);
        rise += land.diagonal;
        if (covey_exits_of(spot) || !is_fresh(job, spot, rise, wide)) {
            improve(job, spot, rise, direction, wide);
            return;
        }
        set_distance(job, spot, job->floor + rise, wide);
        job->passed++;
        moves = job->worker->pruned[direction][land.moves[spot]];
        for (uint32_t sides = moves & ~(1U << direction); sides;)
            run_straight(job, land, spot, rise, covey_directions_pop(&sides), wide);
    }
}

/* ---- Flooding ---- */

/* The direction of the chunk that an exit leads to, from the chunk that it leaves. */
static uint32_t side_of(uint32_t from, uint32_t to)
{
    static const uint8_t sides[3][3] = {{COVEY_NORTH_WEST, COVEY_NORTH, COVEY_NORTH_EAST},
                                        {COVEY_WEST, COVEY_NO_DIRECTION, COVEY_EAST},
                                        {COVEY_SOUTH_WEST, COVEY_SOUTH, COVEY_SOUTH_EAST}};
    return sides[1 + covey_cell_y(to) / COVEY_CHUNK_SIDE - covey_cell_y(from) / COVEY_CHUNK_SIDE]
                [1 + covey_cell_x(to) / COVEY_CHUNK_SIDE - covey_cell_x(from) / COVEY_CHUNK_SIDE];
}

static __attribute__((noinline)) void cross_border(covey_flood_result *yield, const covey_map *map,
                                                   uint32_t cell, uint64_t distance, uint32_t exits,
                                                   uint32_t even_cost)
{
    while (exits) {
        uint32_t direction = covey_directions_pop(&exits);
        uint32_t there = covey_cell_beside(cell, direction);
        uint32_t costs =
            even_cost ? 2 * even_cost : covey_cost_of(map, cell) + covey_cost_of(map, there);
        uint64_t offered = distance + covey_step_cost(direction, costs);
        covey_flood_border *parcel = &yield->parcels[side_of(cell, there)];
        parcel->offers[parcel->count++] =
            covey_candidate_of(offered, covey_index_in_chunk(there), direction);
        yield->least = offered < yield->least ? offered : yield->least;
    }
}

/* Where costs vary, which moves will improve a cell is too hard to foretell for a branch on each.
 */
INLINE uint32_t improving_moves(const search *job, const uint8_t *costs, entry here, bool wide)
{
    if (covey_exits_of(here.spot))
        return UINT32_MAX;
    uint32_t moves = 0;
#pragma GCC unroll 8
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++) {
        uint32_t there = covey_index_beside(here.spot, direction);
        uint32_t rise = here.rise + covey_step_cost(direction, costs[here.spot] + costs[there]);
        moves |= (uint32_t)(job->floor + rise < distance_at(job, there, wide)) << direction;
    }
    return moves;
}

/* What a chunk is like. Each kind has its own copy of the loop. */
typedef enum going {
    UNEVEN,
    CLUTTERED,
    OPEN
} going;

INLINE void make_move(search *job, ground land, entry here, uint32_t direction, bool wide,
                      going kind)
{
    uint32_t there = covey_index_beside(here.spot, direction);
    bool is_straight = direction < COVEY_SOUTH_EAST;
    if (kind == UNEVEN)
        improve(job, there,
                here.rise + covey_step_cost(direction, land.costs[here.spot] + land.costs[there]),
                direction, wide);
    else if (kind == CLUTTERED)
        improve(job, there, here.rise + (is_straight ? land.straight : land.diagonal), direction,
                wide);
    else if (is_straight)
        run_straight(job, land, here.spot, here.rise, direction, wide);
    else
        run_diagonal(job, land, here.spot, here.rise, direction, wide);
}

INLINE void empty_buckets(search *job, const covey_flood_field *field, uint32_t chunk, bool wide,
                          going kind)
{
    covey_flood_worker *worker = job->worker;
    const covey_map *map = field->plan.map;
    const covey_chunk_moves *terrain = &field->sheets[chunk]->terrain;
    sieve *wanted = kind == UNEVEN ? &worker->plain : &worker->pruned;
    uint32_t corner = covey_chunk_corner(map, chunk), visits = 0, stale = 0;
    ground land = {terrain->moves, covey_chunk_costs(map, chunk),
                   covey_step_cost(COVEY_EAST, 2U * terrain->cost),
                   covey_step_cost(COVEY_SOUTH_EAST, 2U * terrain->cost)};

    for (uint32_t *bucket = worker->buckets; visits + stale < job->entry_count; *bucket++ = 0) {
        for (uint32_t at = *bucket; at;) {
            entry here = job->entries[at];
            at = here.next;
            if (distance_at(job, here.spot, wide) != job->floor + here.rise) {
                stale++;
                continue;
            }
            visits++;
            uint32_t moves = (*wanted)[here.direction][land.moves[here.spot]];
            uint32_t exits = moves & covey_exits_of(here.spot);
            if (__builtin_expect(exits != 0, 0))
                cross_border(&worker->yield, map, covey_cell_at(corner, here.spot),
                             job->floor + here.rise, exits, terrain->cost);
            moves &=
                kind == UNEVEN ? ~exits & improving_moves(job, land.costs, here, wide) : ~exits;
            while (moves)
                make_move(job, land, here, covey_directions_pop(&moves), wide, kind);
        }
    }
    worker->yield.visits = visits + job->passed;
}

/* Moves the offers that are below the limit into the buckets, and closes up the rest. */
INLINE void take_offers(search *job, covey_flood_pending *tray, bool wide)
{
    size_t kept = 0;
    uint64_t least = COVEY_UNREACHED;
    for (size_t i = 0; i < tray->count; i++) {
        covey_candidate offer = tray->offers[i];
        uint64_t distance = covey_candidate_distance(offer);
        if (distance - job->floor < job->span) {
            improve(job, covey_candidate_index(offer), (uint32_t)(distance - job->floor),
                    covey_candidate_direction(offer), wide);
        } else {
            tray->offers[kept++] = offer;
            least = distance < least ? distance : least;
        }
    }
    tray->count = kept;
    tray->least = least;
}

/* Returns how many offers it has put off until later. */
INLINE uint32_t flood_chunk(search job, covey_flood_builder *draft, uint32_t chunk, bool wide)
{
    take_offers(&job, &draft->trays[chunk], wide);
    const covey_chunk_moves *terrain = &draft->field->sheets[chunk]->terrain;
    if (!terrain->cost)
        empty_buckets(&job, draft->field, chunk, wide, UNEVEN);
    else if (!terrain->is_open)
        empty_buckets(&job, draft->field, chunk, wide, CLUTTERED);
    else
        empty_buckets(&job, draft->field, chunk, wide, OPEN);
    return job.later_count;
}

/* Drops the offers that improve nothing, so that they cost a shared sheet no copy. */
static void weed(covey_flood_pending *tray, const covey_field_chunk *sheet)
{
    size_t kept = 0;
    uint64_t least = COVEY_UNREACHED;
    for (size_t i = 0; i < tray->count; i++) {
        covey_candidate offer = tray->offers[i];
        uint64_t distance = covey_candidate_distance(offer);
        if (distance < covey_field_chunk_get(sheet, covey_candidate_index(offer))) {
            tray->offers[kept++] = offer;
            least = distance < least ? distance : least;
        }
    }
    tray->count = kept;
    tray->least = least;
}

const covey_flood_result *covey_flood_worker_spread(covey_flood_worker *worker,
                                                    covey_flood_builder *draft, uint32_t chunk,
                                                    uint64_t limit)
{
    covey_flood_pending *tray = &draft->trays[chunk];
    worker->yield.visits = 0;
    worker->yield.least = COVEY_UNREACHED;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++)
        worker->yield.parcels[side].count = 0;
    weed(tray, draft->field->sheets[chunk]);
    if (tray->least >= limit)
        return &worker->yield;

    covey_field_chunk *sheet =
        covey_flood_builder_writable_chunk(draft, chunk, limit + COVEY_MAX_STEP_COST >= UINT32_MAX);
    if (!sheet || !covey_reserve(draft->allocator, &worker->entries, &worker->entry_capacity,
                                 1 + tray->count + MOST_MOVES, sizeof *worker->entries))
        return NULL;
    search job = {worker, worker->entries, sheet->distances, tray->least,
                  .span = (uint32_t)(limit - tray->least)};
    uint32_t later =
        sheet->wide ? flood_chunk(job, draft, chunk, true) : flood_chunk(job, draft, chunk, false);
    return covey_flood_builder_add(draft, chunk, worker->later, later) ? &worker->yield : NULL;
}
