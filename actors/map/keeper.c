/* The keeper is the actor that owns the map. It queues each edit, and sends itself a message to
 * publish. That leaves the rest of the round for more edits to arrive, and all of them become one
 * version. */
#include "actors/map/keeper.h"

#include "actors/essential.h"

#define MAX_QUEUED 32

/* The waiting edits are those already applied in `folded`, followed by the first `count` entries of
 * the arrays. */
typedef struct keeper {
    covey_id watchers;
    uint64_t settled_at; /* the last tick in which the waiting edits were applied */
    covey_blob folded;   /* an unpublished map, made whenever the arrays are full; or 0 */
    uint32_t count;
    uint32_t x[MAX_QUEUED], y[MAX_QUEUED], width[MAX_QUEUED], height[MAX_QUEUED];
    uint32_t action[MAX_QUEUED], cost[MAX_QUEUED];
    covey_blob cells[MAX_QUEUED];
} keeper;

static const covey_field keeper_fields[] = {
    COVEY_FIELD(keeper, watchers, COVEY_ID), COVEY_FIELD(keeper, settled_at, COVEY_U64),
    COVEY_FIELD(keeper, folded, COVEY_BLOB), COVEY_FIELD(keeper, count, COVEY_U32),
    COVEY_FIELD(keeper, x, COVEY_U32),       COVEY_FIELD(keeper, y, COVEY_U32),
    COVEY_FIELD(keeper, width, COVEY_U32),   COVEY_FIELD(keeper, height, COVEY_U32),
    COVEY_FIELD(keeper, action, COVEY_U32),  COVEY_FIELD(keeper, cost, COVEY_U32),
    COVEY_FIELD(keeper, cells, COVEY_BLOB)};
static const covey_layout keeper_state = COVEY_LAYOUT("keeper", keeper, keeper_fields);

static const covey_field edit_fields[] = {
    COVEY_FIELD(covey_edit, x, COVEY_U32),      COVEY_FIELD(covey_edit, y, COVEY_U32),
    COVEY_FIELD(covey_edit, width, COVEY_U32),  COVEY_FIELD(covey_edit, height, COVEY_U32),
    COVEY_FIELD(covey_edit, action, COVEY_U32), COVEY_FIELD(covey_edit, cost, COVEY_U32),
    COVEY_FIELD(covey_edit, cells, COVEY_BLOB)};
const covey_layout covey_edit_type = COVEY_LAYOUT("edit", covey_edit, edit_fields);
const covey_layout covey_map_changed_type = COVEY_SIGNAL("map changed");

static const covey_layout edits_due_type = COVEY_SIGNAL("edits due");
static const covey_layout publish_type = COVEY_SIGNAL("publish map");

static covey_edit queued_edit(const keeper *self, uint32_t i)
{
    return (covey_edit){self->x[i],      self->y[i],    self->width[i], self->height[i],
                        self->action[i], self->cost[i], self->cells[i]};
}

void covey_keeper_preview(const void *state, const covey_blobs *blobs, covey_map_edits *edits)
{
    const keeper *self = state;
    if (!self)
        return;
    const covey_map *folded = covey_blob_object(blobs, self->folded, &covey_map_blob);
    if (folded && folded->width == edits->base->width && folded->height == edits->base->height)
        covey_map_edits_copy(edits, folded);
    for (uint32_t i = 0; i < self->count && i < MAX_QUEUED; i++) {
        covey_edit edit = queued_edit(self, i);
        (void)covey_map_edits_add_checked(edits, &edit, blobs);
    }
}

/* Applies the waiting edits to `onto`, and forgets them. Returns the map that results, or 0 if they
 * change nothing. */
static covey_blob apply_waiting(covey_context *context, keeper *self, covey_blob onto)
{
    covey_blobs *blobs = covey_blobs_of(context);
    const covey_map *base = covey_blob_object(blobs, onto, &covey_map_blob);
    const covey_map *folded = covey_blob_object(blobs, self->folded, &covey_map_blob);
    if (!base || (folded && (folded->width != base->width || folded->height != base->height))) {
        covey_fail(context, "it has edits for a map that it does not keep");
        return 0;
    }
    covey_map_edits edits = {.base = base, .allocator = covey_blobs_allocator(blobs)};
    if (folded)
        covey_map_edits_copy(&edits, folded);
    for (uint32_t i = 0; i < self->count && i < MAX_QUEUED; i++) {
        covey_edit edit = queued_edit(self, i);
        const char *fault = covey_map_edits_add_checked(&edits, &edit, blobs);
        if (fault)
            covey_fail(context, "the edit at (%u, %u) cannot be made: %s", edit.x, edit.y, fault);
    }
    *self = (keeper){.watchers = self->watchers, .settled_at = self->settled_at};

    covey_map *next;
    bool made = covey_map_edits_finish(&edits, &next);
    if (next)
        made = covey_map_keep_earlier(next, base, covey_tick(context), edits.allocator);
    covey_blob blob = next ? covey_blob_of_map(blobs, next) : 0;
    if (!made || (next && !blob))
        covey_fail_for_memory(context);
    return blob;
}

/* Empties the arrays into `folded`. Building on the previous `folded` keeps the cost in proportion
 * to the edits. */
static void fold(covey_context *context, keeper *self)
{
    covey_blob last = self->folded;
    covey_blob next =
        apply_waiting(context, self, last ? last : covey_bulletin(context, covey_self(context)));
    self->folded = next ? next : last;
}

static void arrange_to_publish(covey_context *context, const keeper *self)
{
    covey_id id = covey_self(context);
    if (covey_current_phase(context) == 0 && self->settled_at != covey_tick(context))
        covey_send(context, id, &publish_type, NULL);
    else
        covey_set_timer(context, (covey_timer){.target = id, .type = &edits_due_type, .after = 1});
}

static void on_due(covey_context *context, void *state, const covey_message *message)
{
    (void)state, (void)message;
    covey_send(context, covey_self(context), &publish_type, NULL);
}

static void on_edit(covey_context *context, void *state, const covey_message *message)
{
    keeper *self = state;
    if (!self->count)
        arrange_to_publish(context, self);
    if (self->count >= MAX_QUEUED)
        fold(context, self);
    if (self->count >= MAX_QUEUED)
        return;

    const covey_edit *edit = message->data;
    uint32_t i = self->count++;
    self->x[i] = edit->x;
    self->y[i] = edit->y;
    self->width[i] = edit->width;
    self->height[i] = edit->height;
    self->action[i] = edit->action;
    self->cost[i] = edit->cost;
    self->cells[i] = edit->cells;
}

static void on_publish(covey_context *context, void *state, const covey_message *message)
{
    (void)message;
    keeper *self = state;
    self->settled_at = covey_tick(context);
    covey_blob next = apply_waiting(context, self, covey_bulletin(context, covey_self(context)));
    if (!next)
        return;
    covey_publish(context, next);
    const covey_id *flood = covey_settings(context);
    if (flood && *flood != COVEY_NOBODY)
        covey_send(context, *flood, &covey_map_changed_type, NULL);
    covey_send(context, self->watchers, &covey_map_changed_type, NULL);
}

static const covey_handler handlers[] = {{.type = &covey_edit_type, .one = on_edit},
                                         {.type = &edits_due_type, .one = on_due},
                                         {.type = &publish_type, .one = on_publish},
                                         {.type = &covey_stop_type, .one = covey_refuse_stop}};

static const covey_behaviour behaviour = {.struct_size = sizeof(covey_behaviour),
                                          .name = "map",
                                          .state = &keeper_state,
                                          .handlers = handlers,
                                          .handler_count = COVEY_COUNT(handlers)};

covey_status covey_keeper_register(covey_runtime *runtime, covey_map *map, const covey_id *flood,
                                   covey_id *id)
{
    keeper state = {0};
    covey_id kind = COVEY_NOBODY;
    covey_status status = covey_runtime_add_blob_type(runtime, &covey_map_blob, runtime);
    if (status == COVEY_OK)
        status = covey_runtime_group(runtime, COVEY_MAP_WATCHERS, &state.watchers);
    if (status == COVEY_OK)
        status = covey_runtime_register(runtime, &behaviour, flood, &kind);
    if (status == COVEY_OK)
        status = covey_runtime_spawn(runtime, kind, &state, 1, id);
    if (status != COVEY_OK) {
        covey_map_release(map, covey_runtime_allocator(runtime));
        return status;
    }
    covey_blob blob = covey_blob_of_map(covey_runtime_blobs(runtime), map);
    if (!blob)
        return covey_runtime_out_of_memory(runtime);
    return covey_runtime_publish(runtime, kind, blob);
}
