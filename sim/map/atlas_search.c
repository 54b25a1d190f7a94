/* Each tick carries a batch of trips, and the changes that follow them. The client gives the trips
 * the map in the first round, and the keeper publishes only in the second. */
#include "actors/map/edit.h"
#include "runtime/base/base_sized.h"
#include "sim/map/atlas.h"

#define ALL_FLAGS                                                                                  \
    (COVEY_PATH_FOUR_NEIGHBOURS | COVEY_PATH_PARTIAL | COVEY_PATH_SMOOTH | COVEY_PATH_LENGTH_ONLY)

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
    return covey_atlas_check_clearance(order->clearance, error);
}

static covey_status send(search *self, covey_id to, const covey_layout *type, const void *data)
{
    covey_status status = covey_runtime_send(self->atlas->runtime, to, type, data);
    return covey_atlas_report(self->atlas, status, self->error);
}

static covey_status step(search *self)
{
    covey_status status = covey_runtime_step(self->atlas->runtime, 1);
    return covey_atlas_report(self->atlas, status, self->error);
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
    for (size_t last = self->asked + COVEY_CLIENT_BATCH; status == COVEY_OK && self->asked < last &&
                                                         self->asked < self->order->trip_count &&
                                                         !change_is_next(self);)
        status = send_trip(self);
    while (status == COVEY_OK && change_is_next(self))
        status = send_change(self);
    return status;
}

/* False once no more are wanted. */
static bool hand_over_answers(search *self)
{
    covey_runtime *runtime = self->atlas->runtime;
    const covey_client *client = covey_runtime_state(runtime, self->atlas->client);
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
    if (covey_adopt(&own, sizeof own, order, "covey_search_order", error) != COVEY_OK)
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
        is_wanted = status == COVEY_OK && hand_over_answers(&self);
    }
    if (status == COVEY_OK && !is_wanted)
        status = cancel(&self);
    /* What a failure left in flight would be taken for the answers of the next search. */
    if (status != COVEY_OK && self.asked > self.answered)
        (void)cancel(&(search){.atlas = atlas});
    /* The field follows the changes. */
    while (status == COVEY_OK && covey_atlas_progress(atlas).due)
        status = step(&self);
    return status;
}
