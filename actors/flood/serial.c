#include "actors/flood/serial.h"

#include "actors/flood/repair.h"
#include "actors/flood/wavefront.h"
#include "actors/flood/worker.h"

typedef struct solo {
    covey_flood_builder draft;
    covey_flood_worker *worker;
    uint32_t *frontier; /* every chunk with offers in its tray, once, and some without */
    uint32_t frontier_count;
} solo;

static void list(solo *flood, uint32_t chunk)
{
    covey_flood_pending *tray = &flood->draft.trays[chunk];
    if (tray->count && !tray->listed) {
        tray->listed = true;
        flood->frontier[flood->frontier_count++] = chunk;
    }
}

/* Drops the chunks whose trays are empty, and returns the least distance on offer. */
static uint64_t trim_frontier(solo *flood)
{
    uint64_t least = COVEY_UNREACHED;
    uint32_t count = flood->frontier_count;
    flood->frontier_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t chunk = flood->frontier[i];
        covey_flood_pending *tray = &flood->draft.trays[chunk];
        tray->listed = false;
        list(flood, chunk);
        if (tray->count && tray->least < least)
            least = tray->least;
    }
    return least;
}

static bool spread(solo *flood, uint32_t chunk, uint64_t limit, covey_band_stats *tally)
{
    const covey_flood_result *yield =
        covey_flood_worker_spread(flood->worker, &flood->draft, chunk, limit);
    if (!yield)
        return false;
    tally->visits += yield->visits;
    tally->chunks += yield->visits > 0;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++) {
        const covey_flood_border *parcel = &yield->parcels[side];
        if (!parcel->count)
            continue;
        uint32_t beside = covey_chunk_beside(flood->draft.field->plan.map, chunk, side);
        if (!covey_flood_builder_add(&flood->draft, beside, parcel->offers, parcel->count))
            return false;
        list(flood, beside);
    }
    return true;
}

static bool run(solo *flood)
{
    const covey_map *map = flood->draft.field->plan.map;
    for (uint32_t chunk = 0; chunk < covey_chunk_count(map); chunk++)
        list(flood, chunk);
    uint32_t band = covey_flood_first_band(map, UINT64_MAX);
    for (uint64_t least; (least = trim_frontier(flood)) != COVEY_UNREACHED;) {
        uint64_t limit = covey_flood_limit(least, band);
        covey_band_stats tally = {0};
        for (uint32_t i = 0; i < flood->frontier_count; i++)
            if (!spread(flood, flood->frontier[i], limit, &tally))
                return false;
        flood->draft.field->visits += tally.visits;
        band = covey_flood_next_band(map, UINT64_MAX, band, &tally);
    }
    return true;
}

covey_flood_field *covey_flood_serial(const covey_allocator *allocator, covey_flood_plan plan,
                                      covey_flood_field *other)
{
    solo flood = {.worker = covey_flood_worker_new(allocator)};
    flood.frontier = covey_allocate(allocator, covey_chunk_count(plan.map), sizeof(uint32_t));
    covey_flood_field *field = NULL;
    covey_flood_repair repair = {0};
    uint64_t budget = UINT64_MAX;
    if (flood.worker && flood.frontier &&
        covey_flood_builder_init(&flood.draft, allocator, plan,
                                 covey_flood_can_repair(other, plan) ? other : NULL) &&
        covey_flood_repair_advance(&repair, &flood.draft, &budget) && run(&flood))
        field = covey_flood_field_retain(flood.draft.field);
    covey_flood_repair_clear(&repair, allocator);
    covey_flood_builder_clear(&flood.draft);
    covey_flood_worker_destroy(flood.worker, allocator);
    covey_release(allocator, flood.frontier);
    return field;
}
