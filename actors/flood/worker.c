/* Dijkstra's method with a bucket queue, on a chunk small enough to stay in the nearest cache.
 *
 * Where costs are even, a cell makes only the moves that its parent has no as good way round, as in
 * jump point search. In the open that is one move after a straight step and three after a diagonal
 * one, in place of eight. */
#include "actors/flood/worker.h"

#include "actors/inline.h"

#include <string.h>

/* No cell is expanded twice in a job. */
enum {
    MOST_MOVES = COVEY_DIRECTIONS * COVEY_CHUNK_CELLS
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
    covey_flood_yield yield;
    covey_offer later[MOST_MOVES];
};

/* One job. It lives in registers while the buckets are emptied. */
typedef struct search {
    covey_flood_worker *worker;
    entry *entries;
    void *distances;
    uint64_t floor;
    uint32_t span; /* from the floor to the limit */
    uint32_t entry_count, later_count;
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

INLINE void improve(search *job, uint32_t spot, uint32_t rise, uint32_t direction, bool wide)
{
    uint64_t distance = job->floor + rise;
    if (distance >= distance_at(job, spot, wide))
        return;
    if (rise >= job->span) {
        job->worker->later[job->later_count++] = covey_offer_of(distance, spot, direction);
        return;
    }
    if (wide)
        ((uint64_t *)job->distances)[spot] = distance;
    else
        ((uint32_t *)job->distances)[spot] = (uint32_t)distance;
    uint32_t *bucket = &job->worker->buckets[rise / COVEY_BUCKET_WIDTH];
    job->entries[++job->entry_count] = (entry){rise, *bucket, (uint16_t)spot, (uint16_t)direction};
    *bucket = job->entry_count;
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

static __attribute__((noinline)) void cross_border(covey_flood_yield *yield, const covey_map *map,
                                                   uint32_t cell, uint64_t distance, uint32_t exits,
                                                   uint32_t even_cost)
{
    while (exits) {
        uint32_t direction = covey_compass_take(&exits);
        uint32_t there = covey_compass_step(cell, direction);
        uint32_t costs =
            even_cost ? 2 * even_cost : covey_cost_of(map, cell) + covey_cost_of(map, there);
        uint64_t offered = distance + covey_compass_cost(direction, costs);
        covey_flood_parcel *parcel = &yield->parcels[side_of(cell, there)];
        parcel->offers[parcel->count++] = covey_offer_of(offered, covey_spot_of(there), direction);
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
        uint32_t there = covey_spot_beside(here.spot, direction);
        uint32_t rise = here.rise + covey_compass_cost(direction, costs[here.spot] + costs[there]);
        moves |= (uint32_t)(job->floor + rise < distance_at(job, there, wide)) << direction;
    }
    return moves;
}

INLINE void empty_buckets(search *job, const covey_flood_field *field, uint32_t chunk, bool wide,
                          bool even)
{
    covey_flood_worker *worker = job->worker;
    const covey_map *map = field->plan.map;
    const covey_flood_terrain *terrain = &field->sheets[chunk]->terrain;
    const uint8_t *costs = covey_chunk_costs(map, chunk);
    sieve *wanted = even ? &worker->pruned : &worker->plain;
    uint32_t corner = covey_chunk_corner(map, chunk), visits = 0, stale = 0;
    uint32_t even_steps[COVEY_DIRECTIONS];
    for (uint32_t direction = 0; direction < COVEY_DIRECTIONS; direction++)
        even_steps[direction] = covey_compass_cost(direction, 2U * terrain->cost);

    for (uint32_t *bucket = worker->buckets; visits + stale < job->entry_count; *bucket++ = 0) {
        for (uint32_t at = *bucket; at;) {
            entry here = job->entries[at];
            at = here.next;
            if (distance_at(job, here.spot, wide) != job->floor + here.rise) {
                stale++;
                continue;
            }
            visits++;
            uint32_t moves = (*wanted)[here.direction][terrain->moves[here.spot]];
            uint32_t exits = moves & covey_exits_of(here.spot);
            if (__builtin_expect(exits != 0, 0))
                cross_border(&worker->yield, map, covey_cell_at(corner, here.spot),
                             job->floor + here.rise, exits, terrain->cost);
            moves &= even ? ~exits : ~exits & improving_moves(job, costs, here, wide);
            while (moves) {
                uint32_t direction = covey_compass_take(&moves);
                uint32_t there = covey_spot_beside(here.spot, direction);
                uint32_t step =
                    even ? even_steps[direction]
                         : covey_compass_cost(direction, costs[here.spot] + costs[there]);
                improve(job, there, here.rise + step, direction, wide);
            }
        }
    }
    worker->yield.visits = visits;
}

/* Moves the offers that are below the limit into the buckets, and closes up the rest. */
INLINE void take_offers(search *job, covey_flood_tray *tray, bool wide)
{
    size_t kept = 0;
    uint64_t least = COVEY_UNREACHED;
    for (size_t i = 0; i < tray->count; i++) {
        covey_offer offer = tray->offers[i];
        uint64_t distance = covey_offer_distance(offer);
        if (distance - job->floor < job->span) {
            improve(job, covey_offer_spot(offer), (uint32_t)(distance - job->floor),
                    covey_offer_direction(offer), wide);
        } else {
            tray->offers[kept++] = offer;
            least = distance < least ? distance : least;
        }
    }
    tray->count = kept;
    tray->least = least;
}

/* Returns how many offers it has put off until later. */
INLINE uint32_t flood_chunk(search job, covey_flood_draft *draft, uint32_t chunk, bool wide)
{
    take_offers(&job, &draft->trays[chunk], wide);
    if (draft->field->sheets[chunk]->terrain.cost)
        empty_buckets(&job, draft->field, chunk, wide, true);
    else
        empty_buckets(&job, draft->field, chunk, wide, false);
    return job.later_count;
}

/* Drops the offers that improve nothing, so that they cost a shared sheet no copy. */
static void weed(covey_flood_tray *tray, const covey_flood_sheet *sheet)
{
    size_t kept = 0;
    uint64_t least = COVEY_UNREACHED;
    for (size_t i = 0; i < tray->count; i++) {
        covey_offer offer = tray->offers[i];
        uint64_t distance = covey_offer_distance(offer);
        if (distance < covey_flood_sheet_get(sheet, covey_offer_spot(offer))) {
            tray->offers[kept++] = offer;
            least = distance < least ? distance : least;
        }
    }
    tray->count = kept;
    tray->least = least;
}

const covey_flood_yield *covey_flood_worker_spread(covey_flood_worker *worker,
                                                   covey_flood_draft *draft, uint32_t chunk,
                                                   uint64_t limit)
{
    covey_flood_tray *tray = &draft->trays[chunk];
    worker->yield.visits = 0;
    worker->yield.least = COVEY_UNREACHED;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++)
        worker->yield.parcels[side].count = 0;
    weed(tray, draft->field->sheets[chunk]);
    if (tray->least >= limit)
        return &worker->yield;

    covey_flood_sheet *sheet =
        covey_flood_draft_own(draft, chunk, limit + COVEY_DEAREST_STEP >= UINT32_MAX);
    if (!sheet || !covey_reserve(draft->allocator, &worker->entries, &worker->entry_capacity,
                                 1 + tray->count + MOST_MOVES, sizeof *worker->entries))
        return NULL;
    search job = {worker, worker->entries, sheet->distances, tray->least,
                  .span = (uint32_t)(limit - tray->least)};
    uint32_t later =
        sheet->wide ? flood_chunk(job, draft, chunk, true) : flood_chunk(job, draft, chunk, false);
    return covey_flood_draft_deliver(draft, chunk, worker->later, later) ? &worker->yield : NULL;
}
