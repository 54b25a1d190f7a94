/* Reading and editing the map's cells. */
#include "actors/path/host_request.h"
#include "sim/host/api.h"
#include "sim/map/raw.h"
#include "sim/world/world.h"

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

typedef struct editing {
    covey_rectangle area;
    covey_edit_action action;
    uint32_t cost;
    const uint8_t *cells;
} editing;

/* 0 if there is no memory. */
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

static covey_status edit(covey_world *world, void *task)
{
    const editing *asked = task;
    covey_rectangle area = asked->area;
    covey_status status = covey_check_area(world, area);
    if (status != COVEY_OK)
        return status;
    if (asked->action == COVEY_EDIT_COST && (asked->cost < 1 || asked->cost > COVEY_MAX_COST))
        return COVEY_BAD_CALL(world, "a cost must be from 1 to %d, not %u", COVEY_MAX_COST,
                              asked->cost);
    if (!area.width || !area.height)
        return COVEY_OK;
    covey_edit message = {area.x, area.y, area.width, area.height, asked->action, asked->cost, 0};
    if (asked->action == COVEY_EDIT_PASTE) {
        if (!asked->cells)
            return COVEY_BAD_CALL(world, "there are no cells to write");
        message.cells = blob_of_cells(world, asked->cells, (size_t)area.width * area.height);
        if (!message.cells)
            return covey_world_out_of_memory(world);
    }
    return covey_world_runtime_status(
        world,
        covey_runtime_send(world->runtime, covey_world_keeper(world), &covey_edit_type, &message));
}

covey_status covey_world_write_cells(covey_world *world, covey_rectangle area, const uint8_t *cells)
{
    return covey_host_change(world, edit, &(editing){area, COVEY_EDIT_PASTE, .cells = cells});
}

covey_status covey_world_block_cells(covey_world *world, covey_rectangle area)
{
    return covey_host_change(world, edit, &(editing){area, .action = COVEY_EDIT_BLOCK});
}

covey_status covey_world_open_cells(covey_world *world, covey_rectangle area)
{
    return covey_host_change(world, edit, &(editing){area, .action = COVEY_EDIT_OPEN});
}

covey_status covey_world_set_cost(covey_world *world, covey_rectangle area, uint32_t cost)
{
    return covey_host_change(world, edit, &(editing){area, COVEY_EDIT_COST, .cost = cost});
}

/* Asking a cell the way, and asking the path workers for a path. */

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

typedef struct enquiry {
    uint32_t group, x, y;
    covey_way *way;
} enquiry;

static covey_status ask_way(covey_world *world, void *task)
{
    const enquiry *asked = task;
    covey_status status = check_cell(world, asked->x, asked->y);
    if (status == COVEY_OK)
        status = covey_check_group(world, asked->group);
    if (status != COVEY_OK)
        return status;
    if (!asked->way)
        return COVEY_BAD_CALL(world, "there is no place for the way");
    if (covey_flocking_options_now(world->flocking)->groups[asked->group].navigate !=
        COVEY_BY_FIELD)
        return COVEY_BAD_CALL(world,
                              "group %s has no field, since it has 'navigate: path'; change that, "
                              "or use covey_world_request_path",
                              covey_quote(world->scenario.groups[asked->group].name).text);
    *asked->way = covey_flood_way(world->runtime, covey_world_flood(world),
                                  (covey_where){asked->group, covey_cell_word(asked->x, asked->y)});
    return COVEY_OK;
}

covey_status covey_world_way(covey_world *world, uint32_t group, uint32_t x, uint32_t y,
                             covey_way *way)
{
    return covey_host_query(world, ask_way, &(enquiry){group, x, y, way});
}

typedef struct commission {
    const covey_path_options *options;
    covey_id id;
} commission;

static covey_status request_path(covey_world *world, void *task)
{
    commission *asked = task;
    covey_path_options path;
    covey_status status = covey_copy_sized_checked(&path, sizeof path, asked->options,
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
        world, covey_host_request_spawn(&world->flocking->setup, request, &asked->id));
}

covey_status covey_world_request_path(covey_world *world, const covey_path_options *path,
                                      covey_id *request)
{
    commission asked = {.options = path};
    covey_status status = covey_host_change(world, request_path, &asked);
    if (request)
        *request = status == COVEY_OK ? asked.id : COVEY_NOBODY;
    return status;
}

static covey_status cancel_path(covey_world *world, void *task)
{
    covey_id id = *(const covey_id *)task, couriers = world->flocking->setup.couriers;
    if (!couriers || id != covey_actor_id(couriers, covey_number_of(id)) ||
        !covey_will_live(world, id))
        return covey_refuse_id(world, id, couriers, "path request");
    return covey_world_runtime_status(
        world, covey_runtime_send(world->runtime, id, &covey_stop_type, NULL));
}

covey_status covey_world_cancel_path(covey_world *world, covey_id request)
{
    return covey_host_change(world, cancel_path, &request);
}
