/* The calls of <covey/terrain.h> that read and edit the map's cells, and that ask for routes. */
#include "actors/path/host_request.h"
#include "sim/host/api.h"
#include "sim/map/raw.h"

/* ---- Cells ---- */

covey_status covey_world_read_cells(covey_world *world, covey_rectangle area, uint8_t *cells)
{
    covey_status status = covey_host_cache_update(world);
    if (status == COVEY_OK)
        status = covey_check_area(world, area);
    if (status != COVEY_OK)
        return status;
    if (!cells)
        return COVEY_BAD_CALL(world, "there is no place for the cells");
    const covey_map *map = covey_pending_map(world);
    if (!map)
        return covey_world_out_of_memory(world);
    for (uint32_t y = area.y; y < area.y + area.height; y++)
        for (uint32_t x = area.x; x < area.x + area.width; x++)
            *cells++ = covey_map_cell(map, (int32_t)x, (int32_t)y);
    return COVEY_OK;
}

typedef struct edit_args {
    covey_rectangle area;
    covey_edit_action action;
    uint32_t cost;
    const uint8_t *cells;
} edit_args;

/* Returns 0 if there is no memory. */
static covey_blob blob_of_cells(covey_world *world, const uint8_t *cells, size_t count)
{
    uint32_t *words = covey_allocate(&world->allocator, count, sizeof *words);
    if (!words)
        return 0;
    for (size_t i = 0; i < count; i++)
        words[i] = covey_cell_of_byte(cells[i]);
    covey_blob blob = covey_blob_of_words(covey_runtime_blobs(world->runtime), words, count);
    covey_release(&world->allocator, words);
    return blob;
}

static covey_status edit(covey_world *world, void *data)
{
    const edit_args *args = data;
    covey_rectangle area = args->area;
    covey_status status = covey_check_area(world, area);
    if (status != COVEY_OK)
        return status;
    if (args->action == COVEY_EDIT_COST && (args->cost < 1 || args->cost > COVEY_MAX_COST))
        return COVEY_BAD_CALL(world, "a cost must be from 1 to %d, not %u", COVEY_MAX_COST,
                              args->cost);
    if (!area.width || !area.height)
        return COVEY_OK;
    covey_edit message = {area.x, area.y, area.width, area.height, args->action, args->cost, 0};
    if (args->action == COVEY_EDIT_PASTE) {
        if (!args->cells)
            return COVEY_BAD_CALL(world, "there are no cells to write");
        message.cells = blob_of_cells(world, args->cells, (size_t)area.width * area.height);
        if (!message.cells)
            return covey_world_out_of_memory(world);
    }
    return covey_world_send(world, covey_world_keeper(world), &covey_edit_type, &message);
}

covey_status covey_world_write_cells(covey_world *world, covey_rectangle area, const uint8_t *cells)
{
    return covey_host_change(world, edit, &(edit_args){area, COVEY_EDIT_PASTE, .cells = cells});
}

covey_status covey_world_block_cells(covey_world *world, covey_rectangle area)
{
    return covey_host_change(world, edit, &(edit_args){area, .action = COVEY_EDIT_BLOCK});
}

covey_status covey_world_open_cells(covey_world *world, covey_rectangle area)
{
    return covey_host_change(world, edit, &(edit_args){area, .action = COVEY_EDIT_OPEN});
}

covey_status covey_world_set_cost(covey_world *world, covey_rectangle area, uint32_t cost)
{
    return covey_host_change(world, edit, &(edit_args){area, COVEY_EDIT_COST, .cost = cost});
}

/* ---- Routes ---- */

#define EVERY_FLAG                                                                                 \
    (COVEY_PATH_FOUR_NEIGHBOURS | COVEY_PATH_PARTIAL | COVEY_PATH_SMOOTH | COVEY_PATH_LENGTH_ONLY)

static covey_status check_cell(covey_world *world, uint32_t x, uint32_t y)
{
    const covey_map *map = world->scenario.map;
    if (map && (x >= map->width || y >= map->height))
        return COVEY_BAD_CALL(world, "cell (%u, %u) is off the map, which is %u by %u", x, y,
                              map->width, map->height);
    return covey_check_map(world);
}

typedef struct way_args {
    uint32_t group, x, y;
    covey_way *way;
} way_args;

static covey_status ask_way(covey_world *world, void *data)
{
    const way_args *args = data;
    covey_status status = check_cell(world, args->x, args->y);
    if (status == COVEY_OK)
        status = covey_check_group(world, args->group);
    if (status != COVEY_OK)
        return status;
    if (!args->way)
        return COVEY_BAD_CALL(world, "there is no place for the way");
    if (covey_flocking_options_now(world->flocking)->groups[args->group].navigate != COVEY_BY_FIELD)
        return COVEY_BAD_CALL(world,
                              "group %s has no field, since it has 'navigate: path'; change that, "
                              "or use covey_world_request_path",
                              covey_quote(world->scenario.groups[args->group].name).text);
    *args->way = covey_flood_way(world->runtime, covey_world_flood(world),
                                 (covey_where){args->group, covey_cell_word(args->x, args->y)});
    return COVEY_OK;
}

covey_status covey_world_way(covey_world *world, uint32_t group, uint32_t x, uint32_t y,
                             covey_way *way)
{
    return covey_host_query(world, ask_way, &(way_args){group, x, y, way});
}

typedef struct path_args {
    const covey_path_options *options;
    covey_id id;
} path_args;

static covey_status request_path(covey_world *world, void *data)
{
    path_args *args = data;
    covey_path_options path;
    covey_status status = covey_copy_sized_checked(&path, sizeof path, args->options,
                                                   "covey_path_options", &world->error);
    if (status == COVEY_OK)
        status = check_cell(world, path.from_x, path.from_y);
    if (status == COVEY_OK)
        status = check_cell(world, path.to_x, path.to_y);
    if (status != COVEY_OK)
        return status;
    if (path.flags & ~(uint32_t)EVERY_FLAG)
        return COVEY_BAD_CALL(world, "the path's flags, %#x, are not all from <covey/path.h>",
                              path.flags);
    if (path.clearance > COVEY_MAX_CLEARANCE)
        return COVEY_BAD_CALL(world, "a clearance must be from 0 to %d, not %u",
                              COVEY_MAX_CLEARANCE, path.clearance);
    covey_path_request request = {.from = covey_cell_word(path.from_x, path.from_y),
                                  .to = covey_cell_word(path.to_x, path.to_y),
                                  .flags = path.flags,
                                  .clearance = path.clearance,
                                  .tag = path.tag};
    return covey_world_runtime_status(
        world, covey_host_request_spawn(&world->flocking->setup, request, &args->id));
}

covey_status covey_world_request_path(covey_world *world, const covey_path_options *path,
                                      covey_id *request)
{
    path_args args = {.options = path};
    covey_status status = covey_host_change(world, request_path, &args);
    if (request)
        *request = status == COVEY_OK ? args.id : COVEY_NOBODY;
    return status;
}

static covey_status cancel_path(covey_world *world, void *data)
{
    covey_id id = *(const covey_id *)data, couriers = world->flocking->setup.couriers;
    if (!couriers || id != covey_actor_id(couriers, covey_number_of(id)) ||
        !covey_will_live(world, id))
        return covey_refuse_id(world, id, couriers, "path request");
    return covey_world_send(world, id, &covey_stop_type, NULL);
}

covey_status covey_world_cancel_path(covey_world *world, covey_id request)
{
    return covey_host_change(world, cancel_path, &request);
}
