#include "sim/map/atlas.h"

#include "actors/map/keeper.h"
#include "actors/path/worker.h"
#include "sim/world/world_options.h"

#define FIELD 0

covey_status covey_atlas_report(const covey_atlas *atlas, covey_status status, covey_error *error)
{
    if (status == COVEY_OK)
        return status;
    return covey_error_set(error, status, "%s", covey_runtime_error(atlas->runtime)->message);
}

covey_status covey_atlas_check_clearance(uint32_t clearance, covey_error *error)
{
    if (clearance <= COVEY_MAX_CLEARANCE)
        return COVEY_OK;
    return covey_error_set(error, COVEY_ERROR_ARGUMENT, "the clearance must be at most %d, not %u",
                           COVEY_MAX_CLEARANCE, clearance);
}

/* ---- Opening ---- */

static covey_status check_map(uint32_t width, uint32_t height, const uint8_t *cells,
                              covey_error *error)
{
    if (!width || !height || width > COVEY_MAX_MAP_SIDE || height > COVEY_MAX_MAP_SIDE)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a map's sides must be from 1 to %d cells, not %u by %u",
                               COVEY_MAX_MAP_SIDE, width, height);
    if (cells && !covey_are_cells(cells, (size_t)width * height))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "each cell must be a cost from 1 to %d, plus COVEY_WALL for a wall",
                               COVEY_MAX_COST);
    return COVEY_OK;
}

/* Takes over the map. */
static covey_status add_actors(covey_atlas *atlas, covey_map *map)
{
    covey_runtime *runtime = atlas->runtime;
    covey_client_settings *ids = &atlas->client_settings;
    covey_status status = covey_keeper_register(runtime, map, &atlas->flood, &ids->keeper);
    atlas->flood_settings =
        (covey_flood_settings){.keeper = ids->keeper, .cells_per_tick = UINT64_MAX};
    if (status == COVEY_OK)
        status = covey_flood_register(runtime, &atlas->flood_settings, &atlas->flood);
    if (status == COVEY_OK)
        status = covey_paths_register(runtime, COVEY_ATLAS_PATH_DELAY, &ids->paths);
    return status == COVEY_OK ? covey_client_register(runtime, ids, &atlas->client) : status;
}

covey_status covey_atlas_open(covey_atlas **atlas, uint32_t width, uint32_t height,
                              const uint8_t *cells, const covey_runtime_options *options,
                              covey_error *error)
{
    if (!atlas)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT, "an atlas needs a place to go");
    *atlas = NULL;
    covey_runtime_options own;
    if (covey_copy_sized(&own, sizeof own, options) && own.realtime)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "an atlas waits for its answers, so leave `realtime` false");
    covey_runtime *runtime = NULL;
    covey_status status = check_map(width, height, cells, error);
    if (status == COVEY_OK)
        status = covey_runtime_new(&runtime, options, error);
    if (status != COVEY_OK)
        return status;

    const covey_allocator *allocator = covey_runtime_allocator(runtime);
    covey_atlas *made = covey_allocate_zeroed(allocator, 1, sizeof *made);
    covey_map *map = made ? covey_map_new(allocator, width, height, cells) : NULL;
    if (!map) {
        covey_release(allocator, made);
        covey_runtime_destroy(runtime);
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the map");
    }
    made->runtime = runtime;
    status = covey_atlas_report(made, add_actors(made, map), error);
    if (status == COVEY_OK)
        *atlas = made;
    else
        covey_atlas_close(made);
    return status;
}

void covey_atlas_close(covey_atlas *atlas)
{
    if (!atlas)
        return;
    covey_allocator allocator = *covey_runtime_allocator(atlas->runtime);
    covey_runtime_destroy(atlas->runtime);
    covey_release(&allocator, atlas);
}

const covey_runtime *covey_atlas_runtime(const covey_atlas *atlas)
{
    return atlas->runtime;
}

/* ---- The field ---- */

covey_status covey_atlas_flood(covey_atlas *atlas, const covey_flood_order *order,
                               covey_error *error)
{
    covey_flood_order own;
    if (covey_adopt(&own, sizeof own, order, "covey_flood_order", error) != COVEY_OK)
        return COVEY_ERROR_ARGUMENT;
    order = &own;
    if (!atlas || !order->goals || !order->goal_count ||
        (order->neighbours != 4 && order->neighbours != 8))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a field needs an atlas, a goal, and 4 or 8 neighbours");
    if (covey_atlas_check_clearance(order->clearance, error) != COVEY_OK)
        return COVEY_ERROR_ARGUMENT;
    covey_runtime *runtime = atlas->runtime;
    covey_flood_request request = {
        FIELD, order->neighbours, order->clearance,
        covey_blob_of_words(covey_runtime_blobs(runtime), order->goals, order->goal_count)};
    if (!request.goals)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the goals");
    atlas->flood_settings.observe = order->observe;
    atlas->flood_settings.user = order->user;
    covey_status status =
        covey_runtime_send(runtime, atlas->flood, &covey_flood_request_type, &request);
    for (bool is_due = true; status == COVEY_OK && is_due;) {
        status = covey_runtime_step(runtime, 1);
        is_due = status == COVEY_OK && covey_atlas_progress(atlas).due;
    }
    atlas->flood_settings.observe = NULL;
    return covey_atlas_report(atlas, status, error);
}

covey_flood_progress covey_atlas_progress(covey_atlas *atlas)
{
    return covey_flood_progress_of(atlas->runtime, atlas->flood, FIELD);
}

covey_flood_totals covey_atlas_totals(covey_atlas *atlas)
{
    return covey_flood_totals_of(atlas->runtime, atlas->flood, FIELD);
}

covey_way covey_atlas_way(covey_atlas *atlas, uint32_t cell)
{
    return covey_flood_way(atlas->runtime, atlas->flood, (covey_where){FIELD, cell});
}
