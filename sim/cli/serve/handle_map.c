/* Handles the requests about the map, and about routes across it. */
#include "sim/cli/serve/server.h"

#define MAX_CELLS_IN_JSON ((size_t)1 << 22)

/* ---- Reading and editing cells ---- */

static void write_rows(covey_json *json, const char *key, const uint8_t *cells,
                       covey_rectangle area)
{
    covey_json_begin_array(json, key);
    for (uint32_t y = 0; y < area.height; y++) {
        covey_json_begin_array(json, NULL);
        for (uint32_t x = 0; x < area.width; x++)
            covey_json_whole(json, NULL, *cells++);
        covey_json_end(json);
    }
    covey_json_end(json);
}

void answer_cells(server *server, call *call)
{
    argument given = argument_of(call, "area");
    bool as_binary = flag_in(argument_of(call, "binary"));
    covey_world_info info = {.struct_size = sizeof info};
    call_check_world(call, covey_world_describe(server->world, &info));
    covey_rectangle area = given.value ? rectangle_in(given)
                                       : (covey_rectangle){0, 0, info.map_width, info.map_height};
    size_t count = (size_t)area.width * area.height;
    if (!as_binary && count > MAX_CELLS_IN_JSON)
        call_fail(call, "argument", "%zu cells are too many for JSON; add \"binary\": true", count);
    uint8_t *cells = call_allocate(call, count, 1);
    if (!call->error_kind &&
        call_check_world(call, covey_world_read_cells(server->world, area, cells))) {
        json_write_vector(&call->reply.json, "area",
                          (double[]){area.x, area.y, area.width, area.height}, 4);
        if (as_binary)
            reply_attach(&call->reply, cells, count);
        else
            write_rows(&call->reply.json, "cells", cells, area);
    }
    free(cells);
}

static void paste_rows(call *call, covey_rectangle area, argument rows)
{
    bool fits = length_of(rows) == area.height;
    for (size_t y = 0; fits && y < area.height; y++)
        fits = length_of(item_of(rows, y)) == area.width;
    if (!fits) {
        argument_refuse(rows, "%u rows of %u cells", area.height, area.width);
        return;
    }
    uint8_t *cells = call_allocate(call, (size_t)area.width * area.height, 1), *cell = cells;
    for (size_t y = 0; y < area.height; y++)
        for (size_t x = 0; x < area.width && !call->error_kind; x++)
            *cell++ = (uint8_t)whole_in(item_of(item_of(rows, y), x), 0, UINT8_MAX, 0);
    if (!call->error_kind)
        call_check_world(call, covey_world_write_cells(call->world, area, cells));
    free(cells);
}

static void paste(call *call, covey_rectangle area)
{
    size_t count = (size_t)area.width * area.height;
    if (!call->payload)
        paste_rows(call, area, argument_of(call, "cells"));
    else if (zframe_size(call->payload) == count)
        call_check_world(call,
                         covey_world_write_cells(call->world, area, zframe_data(call->payload)));
    else
        call_fail(call, "argument", "the area has %zu cells, but the binary part has %zu bytes",
                  count, zframe_size(call->payload));
}

void answer_edit(server *server, call *call)
{
    covey_world *world = server->world;
    const char *action = string_in(argument_of(call, "action"));
    covey_rectangle area = rectangle_in(argument_of(call, "area"));
    uint32_t cost = (uint32_t)whole_in(argument_of(call, "cost"), 1, COVEY_MAX_COST, 0);
    if (call->error_kind)
        return;
    if (strcmp(action, "block") == 0)
        call_check_world(call, covey_world_block_cells(world, area));
    else if (strcmp(action, "open") == 0)
        call_check_world(call, covey_world_open_cells(world, area));
    else if (strcmp(action, "cost") == 0 && cost)
        call_check_world(call, covey_world_set_cost(world, area, cost));
    else if (strcmp(action, "cost") == 0)
        call_fail(call, "request", "the action \"cost\" needs 'cost'");
    else if (strcmp(action, "paste") == 0)
        paste(call, area);
    else
        argument_refuse(argument_of(call, "action"), "\"block\", \"open\", \"cost\" or \"paste\"");
}

/* ---- Routes ---- */

static covey_entrance entrance_in(argument entry)
{
    argument group = {entry.call, "group", json_object_get(entry.value, "group")};
    argument position = {entry.call, "position", json_object_get(entry.value, "position")};
    if (!group.value || !position.value || json_object_size(entry.value) != 2)
        argument_refuse(entry, "entries like {\"group\": \"creeps\", \"position\": [1, 5]}");
    double point[3] = {0};
    vector_in(position, point);
    return (covey_entrance){point[0], point[1], group_in(group)};
}

static void write_cut_off(reply *reply, const covey_cut_off *cut_off)
{
    covey_json_bool(&reply->json, "anyone", cut_off->anyone);
    covey_json_whole(&reply->json, "boids", cut_off->boids);
    covey_json_whole(&reply->json, "entrances", cut_off->entrances);
    if (cut_off->boids)
        covey_json_whole(&reply->json, "first_boid", covey_number_of(cut_off->first_boid));
    if (cut_off->entrances)
        covey_json_whole(&reply->json, "first_entrance", cut_off->first_entrance);
}

void answer_would_cut_off(server *server, call *call)
{
    argument wall_list = argument_of(call, "walls"), entrance_list = argument_of(call, "entrances");
    size_t wall_count = length_of(wall_list), entrance_count = length_of(entrance_list);
    covey_rectangle *walls = call_allocate(call, wall_count, sizeof *walls);
    covey_entrance *entrances = call_allocate(call, entrance_count, sizeof *entrances);
    for (size_t i = 0; i < wall_count && !call->error_kind; i++)
        walls[i] = rectangle_in(item_of(wall_list, i));
    for (size_t i = 0; i < entrance_count && !call->error_kind; i++)
        entrances[i] = entrance_in(item_of(entrance_list, i));
    covey_wall_proposal proposal = {sizeof proposal, walls, wall_count, entrances, entrance_count};
    covey_cut_off cut_off = {.struct_size = sizeof cut_off};
    if (!call->error_kind &&
        call_check_world(call, covey_world_would_cut_off(server->world, &proposal, &cut_off)))
        write_cut_off(&call->reply, &cut_off);
    free(walls);
    free(entrances);
}

void answer_way(server *server, call *call)
{
    uint32_t group = group_in(argument_of(call, "group")), x, y;
    cell_in(argument_of(call, "cell"), &x, &y);
    covey_way way;
    if (call->error_kind ||
        !call_check_world(call, covey_world_way(server->world, group, x, y, &way)))
        return;
    covey_json_bool(&call->reply.json, "reached", way.reached);
    covey_json_whole(&call->reply.json, "map_version", way.version);
    if (way.reached) {
        json_write_lossless(&call->reply.json, "distance", way.distance);
        json_write_cell(&call->reply.json, "next", way.next);
    }
}

void answer_path(server *server, call *call)
{
    covey_path_options path = {.struct_size = sizeof path};
    cell_in(argument_of(call, "from"), &path.from_x, &path.from_y);
    cell_in(argument_of(call, "to"), &path.to_x, &path.to_y);
    path.tag = whole_in(argument_of(call, "tag"), 0, UINT64_MAX, 0);
    path.clearance = (uint32_t)whole_in(argument_of(call, "clearance"), 0, COVEY_MAX_CLEARANCE, 0);
    argument given = argument_of(call, "neighbours");
    double neighbours = number_in(given, 8);
    if (neighbours != 4 && neighbours != 8)
        argument_refuse(given, "4 or 8");
    path.flags = neighbours == 4 ? COVEY_PATH_FOUR_NEIGHBOURS : 0;
    path.flags |= flag_in(argument_of(call, "partial")) ? COVEY_PATH_PARTIAL : 0;
    path.flags |= flag_in(argument_of(call, "smooth")) ? COVEY_PATH_SMOOTH : 0;
    covey_id id;
    if (!call->error_kind &&
        call_check_world(call, covey_world_request_path(server->world, &path, &id)))
        json_write_id(&call->reply.json, "path", covey_world_runtime(server->world), id);
}

void answer_cancel_path(server *server, call *call)
{
    argument path = argument_of(call, "path");
    if (!json_is_string(path.value))
        argument_refuse(path, "the name that a path request's reply gave, such as \"courier/0\"");
    covey_id id = actor_in(path);
    if (!call->error_kind)
        call_check_world(call, covey_world_cancel_path(server->world, id));
}
