/* The single-threaded counterpart of wavefront.c. It floods band by band, from a list of the chunks
 * that have candidates. */
#include "actors/flood/serial.h"

#include "actors/flood/repair.h"
#include "actors/flood/wavefront.h"
#include "actors/flood/worker.h"

typedef struct serial_flood {
    covey_flood_builder builder;
    covey_flood_worker *worker;
    /* Each chunk that has candidates is listed once. Some that have none may be too. */
    uint32_t *frontier;
    uint32_t frontier_count;
} serial_flood;

static void list(serial_flood *flood, uint32_t chunk)
{
    covey_flood_pending *pending = &flood->builder.pending[chunk];
    if (pending->count && !pending->listed) {
        pending->listed = true;
        flood->frontier[flood->frontier_count++] = chunk;
    }
}

/* Drops the chunks that have no candidates, and returns the lowest distance of any candidate. */
static uint64_t trim_frontier(serial_flood *flood)
{
    uint64_t least = COVEY_UNREACHED;
    uint32_t count = flood->frontier_count;
    flood->frontier_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t chunk = flood->frontier[i];
        covey_flood_pending *pending = &flood->builder.pending[chunk];
        pending->listed = false;
        list(flood, chunk);
        if (pending->count && pending->least < least)
            least = pending->least;
    }
    return least;
}

static bool spread(serial_flood *flood, uint32_t chunk, uint64_t limit, covey_band_stats *stats)
{
    const covey_flood_result *result =
        covey_flood_worker_spread(flood->worker, &flood->builder, chunk, limit);
    if (!result)
        return false;
    stats->visits += result->visits;
    stats->chunks += result->visits > 0;
    for (uint32_t side = 0; side < COVEY_DIRECTIONS; side++) {
        const covey_flood_border *border = &result->borders[side];
        if (!border->count)
            continue;
        uint32_t beside = covey_chunk_beside(flood->builder.field->plan.map, chunk, side);
        if (!covey_flood_builder_add(&flood->builder, beside, border->candidates, border->count))
            return false;
        list(flood, beside);
    }
    return true;
}

static bool run(serial_flood *flood)
{
    const covey_map *map = flood->builder.field->plan.map;
    for (uint32_t chunk = 0; chunk < covey_chunk_count(map); chunk++)
        list(flood, chunk);
    uint32_t band = covey_flood_first_band(map, UINT64_MAX);
    for (uint64_t least; (least = trim_frontier(flood)) != COVEY_UNREACHED;) {
        uint64_t limit = covey_flood_limit(least, band);
        covey_band_stats stats = {0};
        for (uint32_t i = 0; i < flood->frontier_count; i++)
            if (!spread(flood, flood->frontier[i], limit, &stats))
                return false;
        flood->builder.field->visits += stats.visits;
        band = covey_flood_next_band(map, UINT64_MAX, band, &stats);
    }
    return true;
}

covey_flood_field *covey_flood_serial(const covey_allocator *allocator, covey_flood_plan plan,
                                      covey_flood_field *other)
{
    serial_flood flood = {.worker = covey_flood_worker_new(allocator)};
    flood.frontier = covey_allocate(allocator, covey_chunk_count(plan.map), sizeof(uint32_t));
    covey_flood_field *field = NULL;
    covey_flood_repair repair = {0};
    uint64_t budget = UINT64_MAX;
    if (flood.worker && flood.frontier &&
        covey_flood_builder_init(&flood.builder, allocator, plan, other) &&
        covey_flood_repair_advance(&repair, &flood.builder, &budget) && run(&flood))
        field = covey_flood_field_retain(flood.builder.field);
    covey_flood_repair_clear(&repair, allocator);
    covey_flood_builder_clear(&flood.builder);
    covey_flood_worker_destroy(flood.worker, allocator);
    covey_release(allocator, flood.frontier);
    return field;
}
