/* Implements covey_atlas, which answers path and distance queries on a map with no world around it.
 *
 * An atlas is a runtime that holds the map's keeper, the flood, the pool of path workers and one
 * client actor. Each call sends messages to these, and steps the runtime until the answers have
 * come. */
#include <covey/atlas.h>
#include <covey/path.h>

#include "actors/flood/flood.h"
#include "actors/map/edit.h"
#include "actors/map/keeper.h"
#include "actors/path/worker.h"
#include "runtime/base/base.h"

/* ---- The client ---- */

/* The most requests that the client may be given in one tick. */
#define BATCH_SIZE 32

/* The client asks for paths on the host's behalf. It adds the current map to each request and
 * passes it on, and it keeps the answers of the latest tick that had any. */
typedef struct client_state {
    uint64_t answered_at; /* the tick */
    uint32_t count;
    uint32_t found[BATCH_SIZE];
    uint64_t tag[BATCH_SIZE], version[BATCH_SIZE];
    double length[BATCH_SIZE];
    covey_blob cells[BATCH_SIZE];
} client_state;

typedef struct client_settings {
    covey_id keeper, paths;
} client_settings;

static const covey_field fields[] = {
    COVEY_FIELD(client_state, answered_at, COVEY_U64), COVEY_FIELD(client_state, count, COVEY_U32),
    COVEY_FIELD(client_state, found, COVEY_U32),       COVEY_FIELD(client_state, tag, COVEY_U64),
    COVEY_FIELD(client_state, version, COVEY_U64),     COVEY_FIELD(client_state, length, COVEY_F64),
    COVEY_FIELD(client_state, cells, COVEY_BLOB)};
static const covey_layout layout = COVEY_LAYOUT("client", client_state, fields);

static void on_request(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const client_settings *settings = covey_settings(context);
    covey_path_request request = *(const covey_path_request *)message->data;
    request.map = covey_bulletin(context, settings->keeper);
    covey_send(context, settings->paths, &covey_path_request_type, &request);
}

static void on_cancel(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    const client_settings *settings = covey_settings(context);
    covey_send(context, settings->paths, message->type, NULL);
}

static void on_answer(covey_context *context, void *state, const covey_message *message)
{
    client_state *self = state;
    const covey_path_answer *answer = message->data;
    if (self->answered_at != covey_tick(context))
        *self = (client_state){.answered_at = covey_tick(context)};
    if (self->count == BATCH_SIZE) {
        covey_fail(context, "it was sent more than %d answers in a tick", BATCH_SIZE);
        return;
    }
    uint32_t i = self->count++;
    self->found[i] = answer->found;
    self->tag[i] = answer->tag;
    self->version[i] = answer->version;
    self->length[i] = answer->length;
    self->cells[i] = answer->cells;
}

static const covey_handler handlers[] = {{.type = &covey_path_request_type, .one = on_request},
                                         {.type = &covey_cancel_type, .one = on_cancel},
                                         {.type = &covey_path_answer_type, .one = on_answer}};

static const covey_behaviour behaviour = {.struct_size = sizeof(covey_behaviour),
                                          .name = "client",
                                          .state = &layout,
                                          .handlers = handlers,
                                          .handler_count = COVEY_COUNT(handlers)};

/* ---- The atlas ---- */

/* An answer is due this many ticks after its request. The workers then have several ticks' requests
 * queued, so that none is idle while another finishes a long search. */
#define PATH_DELAY 8

struct covey_atlas {
    covey_runtime *runtime;
    covey_id flood, client;
    covey_flood_settings flood_settings;
    client_settings client_settings;
};

#define FIELD 0 /* the number of the atlas's only distance field */

/* Returns `status`, and copies the runtime's error unless that is COVEY_OK. */
static covey_status pass_on_error(const covey_atlas *atlas, covey_status status, covey_error *error)
{
    if (status == COVEY_OK)
        return status;
    return covey_error_set(error, status, "%s", covey_runtime_error(atlas->runtime)->message);
}

static covey_status check_clearance(uint32_t clearance, covey_error *error)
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

/* Takes ownership of the map. */
static covey_status add_actors(covey_atlas *atlas, covey_map *map)
{
    covey_runtime *runtime = atlas->runtime;
    client_settings *ids = &atlas->client_settings;
    covey_status status = covey_keeper_register(runtime, map, &atlas->flood, &ids->keeper);
    atlas->flood_settings =
        (covey_flood_settings){.keeper = ids->keeper, .cells_per_tick = UINT64_MAX};
    if (status == COVEY_OK)
        status = covey_flood_register(runtime, &atlas->flood_settings, &atlas->flood);
    if (status == COVEY_OK)
        status = covey_paths_register(runtime, PATH_DELAY, &ids->paths);
    covey_id kind = COVEY_NOBODY;
    if (status == COVEY_OK)
        status = covey_runtime_register(runtime, &behaviour, ids, &kind);
    return status == COVEY_OK ? covey_runtime_spawn(runtime, kind, NULL, 1, &atlas->client)
                              : status;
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
    status = pass_on_error(made, add_actors(made, map), error);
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
    if (covey_copy_sized_checked(&own, sizeof own, order, "covey_flood_order", error) != COVEY_OK)
        return COVEY_ERROR_ARGUMENT;
    order = &own;
    if (!atlas || !order->goals || !order->goal_count ||
        (order->neighbours != 4 && order->neighbours != 8))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a field needs an atlas, a goal, and 4 or 8 neighbours");
    if (check_clearance(order->clearance, error) != COVEY_OK)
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
    return pass_on_error(atlas, status, error);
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

/* ---- Paths ---- */

#define ALL_FLAGS                                                                                  \
    (COVEY_PATH_FOUR_NEIGHBOURS | COVEY_PATH_PARTIAL | COVEY_PATH_SMOOTH | COVEY_PATH_LENGTH_ONLY)

/* A search in progress. Each tick carries a batch of trips, and the changes to the map that follow
 * them. The trips do not see those changes, because the client gives them the map in the first
 * round and the keeper publishes only in the second. */
typedef struct search {
    covey_atlas *atlas;
    const covey_search_order *order;
    covey_error *error;
    size_t asked, answered, changed;
} search;

static size_t pasted_count(const covey_change *change)
{
    bool is_paste = change->edit.action == COVEY_EDIT_PASTE && change->cells;
    return is_paste ? (size_t)change->edit.width * change->edit.height : 0;
}

static covey_status check_order(const covey_search_order *order, covey_error *error)
{
    if (order->flags & ~(uint32_t)ALL_FLAGS ||
        (order->trip_count && (!order->trips || !order->take)) ||
        (order->change_count && !order->changes))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a search needs known flags, the trips and changes that it counts, "
                               "and a function to take the answers");
    for (size_t i = 0; i < order->change_count; i++) {
        const covey_change *change = &order->changes[i];
        const char *fault = covey_edit_fault(&change->edit, change->cells, pasted_count(change));
        if (change->before > order->trip_count || (i && change->before < change[-1].before))
            fault = "it is out of order, or past the trips";
        if (fault)
            return covey_error_set(error, COVEY_ERROR_ARGUMENT, "change %zu cannot be made: %s", i,
                                   fault);
    }
    return check_clearance(order->clearance, error);
}

static covey_status send(search *self, covey_id to, const covey_layout *type, const void *data)
{
    covey_status status = covey_runtime_send(self->atlas->runtime, to, type, data);
    return pass_on_error(self->atlas, status, self->error);
}

static covey_status step(search *self)
{
    covey_status status = covey_runtime_step(self->atlas->runtime, 1);
    return pass_on_error(self->atlas, status, self->error);
}

static bool change_is_next(const search *self)
{
    return self->changed < self->order->change_count &&
           self->order->changes[self->changed].before == self->asked;
}

static covey_status send_trip(search *self)
{
    const covey_search_order *order = self->order;
    covey_path_request request = {.from = order->trips[self->asked].from,
                                  .to = order->trips[self->asked].to,
                                  .flags = order->flags,
                                  .clearance = order->clearance,
                                  .tag = self->asked};
    self->asked++;
    return send(self, self->atlas->client, &covey_path_request_type, &request);
}

static covey_status send_change(search *self)
{
    const covey_change *change = &self->order->changes[self->changed++];
    size_t count = pasted_count(change);
    covey_edit edit = change->edit;
    edit.cells =
        count ? covey_blob_of_words(covey_runtime_blobs(self->atlas->runtime), change->cells, count)
              : 0;
    if (count && !edit.cells)
        return covey_error_set(self->error, COVEY_ERROR_MEMORY, "out of memory for a patch");
    return send(self, self->atlas->client_settings.keeper, &covey_edit_type, &edit);
}

static covey_status send_batch(search *self)
{
    covey_status status = COVEY_OK;
    for (size_t last = self->asked + BATCH_SIZE; status == COVEY_OK && self->asked < last &&
                                                 self->asked < self->order->trip_count &&
                                                 !change_is_next(self);)
        status = send_trip(self);
    while (status == COVEY_OK && change_is_next(self))
        status = send_change(self);
    return status;
}

/* Gives the host the latest tick's answers. Returns false once the host wants no more. */
static bool deliver_answers(search *self)
{
    covey_runtime *runtime = self->atlas->runtime;
    const client_state *client = covey_runtime_state(runtime, self->atlas->client);
    if (client->answered_at != covey_runtime_tick(runtime))
        return true;
    for (uint32_t i = 0; i < client->count; i++, self->answered++) {
        covey_route route = {.trip = (size_t)client->tag[i],
                             .found = client->found[i],
                             .length = client->length[i],
                             .version = client->version[i]};
        route.cells =
            covey_blob_words(covey_runtime_blobs(runtime), client->cells[i], &route.cell_count);
        if (!self->order->take(self->order->user, &route))
            return false;
    }
    return true;
}

static covey_status cancel(search *self)
{
    covey_status status = send(self, self->atlas->client, &covey_cancel_type, NULL);
    return status == COVEY_OK ? step(self) : status;
}

covey_status covey_atlas_search(covey_atlas *atlas, const covey_search_order *order,
                                covey_error *error)
{
    if (!atlas)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT, "a search needs an atlas");
    covey_search_order own;
    if (covey_copy_sized_checked(&own, sizeof own, order, "covey_search_order", error) != COVEY_OK)
        return COVEY_ERROR_ARGUMENT;
    order = &own;
    search self = {.atlas = atlas, .order = order, .error = error};
    covey_status status = check_order(order, error);
    bool is_wanted = true;
    while (status == COVEY_OK && is_wanted &&
           (self.answered < order->trip_count || self.changed < order->change_count)) {
        status = send_batch(&self);
        if (status == COVEY_OK)
            status = step(&self);
        is_wanted = status == COVEY_OK && deliver_answers(&self);
    }
    if (status == COVEY_OK && !is_wanted)
        status = cancel(&self);
    /* After a failure, requests still in flight would be mistaken for those of the next search. */
    if (status != COVEY_OK && self.asked > self.answered)
        (void)cancel(&(search){.atlas = atlas});
    /* Let the distance field catch up with the changes. */
    while (status == COVEY_OK && covey_atlas_progress(atlas).due)
        status = step(&self);
    return status;
}
