#include "tests/actors/support/flood_fixture.h"

#include "actors/map/keeper.h"

#include <math.h>
#include <stdlib.h>

static const covey_field scout_fields[] = {
    COVEY_FIELD(scout, distance, COVEY_F64),      COVEY_FIELD(scout, version, COVEY_U64),
    COVEY_FIELD(scout, next, COVEY_U32),          COVEY_FIELD(scout, parents, COVEY_U32),
    COVEY_FIELD(scout, reached, COVEY_U32),       COVEY_FIELD(scout, ways, COVEY_U32),
    COVEY_FIELD(scout, flooded_at, COVEY_U64),    COVEY_FIELD(scout, flooded_version, COVEY_U64),
    COVEY_FIELD(scout, flooded_field, COVEY_U32), COVEY_FIELD(scout, floodeds, COVEY_U32)};
static const covey_layout scout_state = COVEY_LAYOUT("scout", scout, scout_fields);

static void pass_on(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const basin *world = covey_settings(context);
    covey_send(context, world->flood, message->type, message->data);
}

static void hear_way(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    scout *self = state;
    const covey_way *way = message->data;
    self->distance = way->distance;
    self->version = way->version;
    self->next = way->next;
    self->parents = way->parents;
    self->reached = way->reached;
    self->ways++;
}

static void hear_flooded(covey_context *context, void *state, const covey_message *message)
{
    scout *self = state;
    const covey_flooded *news = message->data;
    self->flooded_at = covey_tick(context);
    self->flooded_version = news->version;
    self->flooded_field = news->field;
    self->floodeds++;
}

static const covey_handler handlers[] = {{&covey_where_type, .one = pass_on},
                                         {&covey_flood_request_type, .one = pass_on},
                                         {&covey_way_type, .one = hear_way},
                                         {&covey_flooded_type, .one = hear_flooded}};
static const covey_behaviour behaviour = {sizeof behaviour, "scout", &scout_state, handlers,
                                          .handler_count = COVEY_COUNT(handlers)};

covey_status set_up_basin(basin *world, covey_runtime *runtime, const plain_map *land,
                          uint64_t cells_per_tick)
{
    *world = (basin){runtime, .settings.cells_per_tick = cells_per_tick};
    covey_map *map = covey_map_new(covey_runtime_allocator(runtime), (uint32_t)land->width,
                                   (uint32_t)land->height, land->cells);
    if (!map)
        return COVEY_ERROR_MEMORY;
    covey_status status =
        covey_keeper_register(runtime, map, &world->flood, &world->settings.keeper);
    if (status == COVEY_OK)
        status = covey_runtime_register(runtime, &behaviour, world, &world->scouts);
    if (status == COVEY_OK)
        status =
            covey_runtime_spawn(runtime, world->scouts, NULL, SCOUTS, &world->settings.watchers);
    if (status == COVEY_OK)
        status = covey_flood_register(runtime, &world->settings, &world->flood);
    return status;
}

void open_basin(basin *world, uint32_t threads, const plain_map *land, uint32_t delay)
{
    uint64_t cells = (uint64_t)land->width * (uint64_t)land->height;
    covey_runtime *runtime = new_runtime(threads);
    MUST(runtime, set_up_basin(world, runtime, land, (cells + delay - 1) / delay));
}

void close_basin(basin *world)
{
    covey_runtime_destroy(world->runtime);
}

covey_flood_request request_of(const basin *world, uint32_t field, const quest *aim)
{
    if (!aim)
        return (covey_flood_request){.field = field};
    return (covey_flood_request){
        field, aim->neighbours, aim->clearance,
        covey_blob_of_words(covey_runtime_blobs(world->runtime), aim->goals, aim->goal_count)};
}

void request_field(const basin *world, uint32_t field, const quest *aim)
{
    covey_flood_request request = request_of(world, field, aim);
    MUST(world->runtime,
         covey_runtime_send(world->runtime, world->flood, &covey_flood_request_type, &request));
}

void make_edit(const basin *world, plain_map *land, covey_edit edit)
{
    plain_edit(land, &edit);
    MUST(world->runtime,
         covey_runtime_send(world->runtime, world->settings.keeper, &covey_edit_type, &edit));
}

void step(const basin *world, uint32_t ticks)
{
    MUST(world->runtime, covey_runtime_step(world->runtime, ticks));
}

void settle(const basin *world, uint32_t field)
{
    do
        step(world, 1);
    while (progress_of(world, field).due);
}

covey_flood_progress progress_of(const basin *world, uint32_t field)
{
    return covey_flood_progress_of(world->runtime, world->flood, field);
}

covey_way way_at(const basin *world, uint32_t field, uint32_t x, uint32_t y)
{
    return covey_flood_way(world->runtime, world->flood,
                           (covey_where){field, covey_cell_word(x, y)});
}

const scout *scout_of(const basin *world, uint32_t number)
{
    return covey_runtime_state(world->runtime, covey_actor_id(world->scouts, number));
}

static bool agree(covey_way way, covey_way expected)
{
    return way.reached == expected.reached && way.parents == expected.parents &&
           way.next == expected.next && fabs(way.distance - expected.distance) < 1e-4;
}

void assert_field(const basin *world, uint32_t field, const plain_map *land, const quest *aim)
{
    covey_way *ways = expected_ways(land, aim);
    covey_flood_totals expected = {0};
    for (int cell = 0; cell < land->width * land->height; cell++) {
        uint32_t x = (uint32_t)(cell % land->width), y = (uint32_t)(cell / land->width);
        covey_way way = way_at(world, field, x, y);
        if (!agree(way, ways[cell]))
            ck_abort_msg("(%u, %u) has distance %f and parents %#x, not %f and %#x", x, y,
                         way.distance, way.parents, ways[cell].distance, ways[cell].parents);
        expected.reached += ways[cell].reached;
        expected.sum += ways[cell].distance;
        expected.max = fmax(expected.max, ways[cell].distance);
    }
    free(ways);
    covey_flood_totals totals = covey_flood_totals_of(world->runtime, world->flood, field);
    ck_assert(progress_of(world, field).in_effect);
    ck_assert_uint_eq(totals.reached, expected.reached);
    ck_assert_double_eq_tol(totals.max, expected.max, 1e-4);
    ck_assert_double_eq_tol(totals.sum, expected.sum, 1e-4 + 1e-9 * expected.sum);
}
