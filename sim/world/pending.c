#include "sim/world/pending.h"

#include "actors/boid/move.h"
#include "actors/boid/navigate.h"
#include "actors/map/keeper.h"
#include "sim/world/world.h"

static const covey_hash_shape by_id = {1, sizeof(covey_pending_boid)};

/* ---- The table ---- */

void covey_pending_reset(covey_pending *pending, const covey_allocator *allocator)
{
    covey_map_release(pending->map, allocator);
    covey_hash_map_reset(&pending->addressed, by_id, allocator);
    *pending = (covey_pending){.addressed = pending->addressed};
}

void covey_pending_clear(covey_pending *pending, const covey_allocator *allocator)
{
    covey_map_release(pending->map, allocator);
    covey_hash_map_clear(&pending->addressed, allocator);
}

static const covey_pending_boid *find(const covey_pending *pending, covey_id id)
{
    return covey_hash_map_find(&pending->addressed, by_id, &id);
}

/* ---- Boids ---- */

static bool is_boid(const covey_world *world, covey_id id)
{
    return id == covey_actor_id(covey_world_boids(world), covey_number_of(id));
}

static covey_pending_boid as_it_is(const covey_world *world, covey_id id, const void *state)
{
    if (!is_boid(world, id))
        return (covey_pending_boid){.id = id};
    return (covey_pending_boid){id, covey_boid_at(state, 0, covey_world_dimensions(world)),
                                .orders =
                                    covey_overrides_of(covey_runtime_annex(world->runtime, id))};
}

static void foresee(const covey_space *space, covey_pending_boid *pending_boid,
                    const covey_message *message)
{
    covey_boid3 *boid = &pending_boid->boid;
    if (message->type == &covey_overrides_type) {
        if (covey_overrides_change_goal(&pending_boid->orders, message->data))
            boid->route = 0;
        pending_boid->orders = *(const covey_overrides *)message->data;
    } else if (message->type == &covey_place_type || message->type == &covey_place3_type) {
        covey_place3 place = {0};
        memcpy(&place, message->data, message->type->size);
        covey_boid3 placed = {place.x,     place.y,     place.vx, place.vy,
                              boid->group, boid->route, place.z,  place.vz};
        /* Mail may say anything, but a host is never shown a position outside the world. */
        if (covey_boid_confine(space, (covey_boid *)&placed))
            *boid = placed;
    }
}

static bool take_in(covey_world *world, const covey_message *message)
{
    covey_pending *pending = &world->cache.pending;
    if (message->type == &covey_redirect_type && message->to == covey_world_boids(world))
        pending->redirected[((const covey_count *)message->data)->group % COVEY_MAX_GROUPS] = true;
    const void *state = covey_runtime_state(world->runtime, message->to);
    bool stops = message->type == &covey_stop_type;
    if (!state || !(stops || is_boid(world, message->to)))
        return true;
    size_t count = pending->addressed.count;
    covey_pending_boid *pending_boid =
        covey_hash_map_insert(&pending->addressed, by_id, &world->allocator, &message->to);
    if (!pending_boid)
        return false;
    if (pending->addressed.count > count)
        *pending_boid = as_it_is(world, message->to, state);
    pending->boids_gone += stops && !pending_boid->is_gone && is_boid(world, message->to);
    pending_boid->is_gone |= stops;
    foresee(&world->scenario.space, pending_boid, message);
    return true;
}

bool covey_pending_read(covey_world *world)
{
    covey_pending *pending = &world->cache.pending;
    covey_message message;
    for (size_t place = pending->place; covey_runtime_outbox(world->runtime, &place, &message);) {
        if (!take_in(world, &message))
            return false;
        pending->place = place;
    }
    return true;
}

bool covey_will_live(const covey_world *world, covey_id actor)
{
    const covey_pending_boid *addressed = find(&world->cache.pending, actor);
    return addressed ? !addressed->is_gone : covey_runtime_state(world->runtime, actor) != NULL;
}

/* Turns a boid as it is into what it will be. False if that is gone. */
static bool look_ahead(const covey_pending *pending, covey_pending_boid *pending_boid)
{
    const covey_pending_boid *addressed = find(pending, pending_boid->id);
    if (addressed)
        *pending_boid = *addressed;
    if (pending->redirected[pending_boid->boid.group % COVEY_MAX_GROUPS] &&
        !(pending_boid->orders.own & COVEY_OWN_GOAL))
        pending_boid->boid.route = 0;
    return !pending_boid->is_gone;
}

bool covey_pending_boid_of(const covey_world *world, covey_id id, covey_pending_boid *pending_boid)
{
    const void *state = is_boid(world, id) ? covey_runtime_state(world->runtime, id) : NULL;
    if (!state)
        return false;
    *pending_boid = as_it_is(world, id, state);
    return look_ahead(&world->cache.pending, pending_boid);
}

static bool next_span(const covey_world *world, covey_boid_iterator *walk)
{
    do {
        if (!covey_runtime_view(world->runtime, covey_world_boids(world), &walk->span))
            return false;
    } while (walk->span.first + walk->span.count - 1 <= walk->after);
    walk->annexes = covey_runtime_annex(world->runtime, walk->span.first);
    walk->next =
        walk->after < walk->span.first ? 0 : (uint32_t)(walk->after - walk->span.first + 1);
    return true;
}

bool covey_next_pending_boid(const covey_world *world, covey_boid_iterator *walk,
                             covey_pending_boid *pending_boid)
{
    uint32_t dimensions = (uint32_t)world->scenario.space.axes;
    while (walk->next < walk->span.count || next_span(world, walk)) {
        uint32_t index = walk->next++;
        *pending_boid =
            (covey_pending_boid){.id = walk->span.first + index,
                                 .boid = covey_boid_at(walk->span.records, index, dimensions)};
        if (walk->annexes)
            pending_boid->orders = covey_overrides_of(&walk->annexes[index]);
        if (look_ahead(&world->cache.pending, pending_boid))
            return true;
    }
    return false;
}

/* ---- The map ---- */

const covey_map *covey_pending_map(covey_world *world)
{
    covey_pending *pending = &world->cache.pending;
    const covey_blobs *blobs = covey_runtime_blobs(world->runtime);
    covey_id keeper = covey_world_keeper(world);
    covey_map_edits draft = {.base =
                                 pending->map ? pending->map : covey_flocking_map(world->flocking),
                             .allocator = &world->allocator};
    if (!draft.base)
        return NULL;
    if (!pending->map)
        covey_keeper_preview(covey_runtime_state(world->runtime, keeper), blobs, &draft);
    size_t place = pending->map_place;
    for (covey_message message; covey_runtime_outbox(world->runtime, &place, &message);)
        if (message.to == keeper && message.type == &covey_edit_type)
            (void)covey_map_edits_add_checked(&draft, message.data, blobs);
    covey_map *edited;
    if (!covey_map_edits_finish(&draft, &edited))
        return NULL;
    const covey_map *latest = edited ? edited : covey_map_retain(draft.base);
    covey_map_release(pending->map, &world->allocator);
    pending->map_place = place;
    return pending->map = latest;
}
