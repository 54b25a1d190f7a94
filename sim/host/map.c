/* Reading and editing the map's cells. */
#include "sim/host/api.h"
#include "sim/map/raw.h"

covey_status covey_world_read_cells(covey_world *world, covey_rectangle area, uint8_t *cells)
{
    covey_status status = covey_desk_catch_up(world);
    if (status == COVEY_OK)
        status = covey_check_area(world, area);
    if (status != COVEY_OK)
        return status;
    if (!cells)
        return COVEY_BAD_CALL(world, "there is no place for the cells");
    const covey_map *map = covey_map_to_come(world);
    if (!map)
        return covey_call_out_of_memory(world);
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
            return covey_call_out_of_memory(world);
    }
    return covey_call_runtime(world, covey_runtime_send(world->runtime, covey_world_keeper(world),
                                                        &covey_edit_type, &message));
}

covey_status covey_world_write_cells(covey_world *world, covey_rectangle area, const uint8_t *cells)
{
    return covey_call_to_change(world, edit, &(editing){area, COVEY_EDIT_PASTE, .cells = cells});
}

covey_status covey_world_block_cells(covey_world *world, covey_rectangle area)
{
    return covey_call_to_change(world, edit, &(editing){area, .action = COVEY_EDIT_BLOCK});
}

covey_status covey_world_open_cells(covey_world *world, covey_rectangle area)
{
    return covey_call_to_change(world, edit, &(editing){area, .action = COVEY_EDIT_OPEN});
}

covey_status covey_world_set_cost(covey_world *world, covey_rectangle area, uint32_t cost)
{
    return covey_call_to_change(world, edit, &(editing){area, COVEY_EDIT_COST, .cost = cost});
}
