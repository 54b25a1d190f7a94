#include "sim/plugin/spawn.h"

#include <string.h>

#include "sim/plugin/fields.h"
#include "sim/plugin/parameters.h"
#include "sim/plugin/roles.h"
#include "sim/world/world.h"

/* Beyond the streams, and apart from what places the boids. */
#define STARTING_PURPOSE 0x726f6c65

/* ---- What a role may ask ---- */

const covey_role *covey_role_called(const covey_role *role, const char *name)
{
    if (!role || !name)
        return NULL;
    const covey_role_entry *other =
        covey_role_table_find(((const covey_role_entry *)role)->roles, name, strlen(name));
    return other ? &other->role : NULL;
}

uint64_t covey_role_random(const covey_role *role, uint32_t number, uint64_t draw)
{
    return covey_runtime_random(((const covey_role_entry *)role)->roles->runtime,
                                covey_actor_id(role->kind, number), STARTING_PURPOSE, draw);
}

const covey_role *covey_world_role(const covey_world *world, const char *name)
{
    const covey_role_table *roles = world->scenario.roles;
    return roles->entry_count ? covey_role_called(&roles->entries[0].role, name) : NULL;
}

/* ---- The steps, each of which leaves its error in the runtime or in `cause` ---- */

typedef covey_status staging_step(covey_world *world, covey_role_entry *role_entry,
                                  covey_error *cause);

static covey_status enrol(covey_world *world, covey_role_entry *role_entry, covey_error *cause)
{
    (void)cause;
    const covey_checked_offer *checked_offer = role_entry->checked_offer;
    covey_read_arena *store = &world->scenario.store;
    covey_role *role = &role_entry->role;
    covey_id *groups = covey_read_arena_alloc(store, checked_offer->group_count * sizeof *groups);
    role->groups = groups;
    role->notes = covey_read_arena_alloc(store, checked_offer->offer.notes_size);
    role->user = checked_offer->offer.user;
    role->boids = world->scenario.group_count ? covey_world_boids(world) : COVEY_NOBODY;
    role->flock = covey_world_flock(world);
    role->keeper = covey_world_keeper(world);
    role->flood = covey_world_flood(world);
    role->paths = covey_world_paths(world);
    if (!groups || !role->notes)
        return covey_runtime_out_of_memory(world->runtime);

    covey_behaviour behaviour = checked_offer->behaviour;
    behaviour.name = role->name;
    covey_status status = covey_runtime_register(world->runtime, &behaviour, role, &role->kind);
    for (size_t i = 0; status == COVEY_OK && i < checked_offer->group_count; i++)
        status = covey_runtime_group(world->runtime, checked_offer->offer.groups[i], &groups[i]);
    return status;
}

static covey_status brief(covey_world *world, covey_role_entry *role_entry, covey_error *cause)
{
    (void)cause;
    const covey_offer *offer = &role_entry->checked_offer->offer;
    void *parameters = role_entry->roles->parameters + role_entry->offset;
    role_entry->role.parameters = memcpy(parameters, role_entry->written, offer->parameters_size);
    covey_fields_resolve_ids(&role_entry->checked_offer->parameters, world, parameters);
    covey_status status = COVEY_OK;
    for (size_t i = 0; status == COVEY_OK && i < offer->timer_count; i++) {
        covey_timer timer = offer->timers[i];
        timer.target = role_entry->role.kind;
        status = covey_runtime_set_timer(world->runtime, timer);
    }
    return status;
}

static covey_status prepare(covey_world *world, covey_role_entry *role_entry, covey_error *cause)
{
    const covey_offer *offer = &role_entry->checked_offer->offer;
    return offer->prepare ? offer->prepare(&role_entry->role, world->runtime, cause) : COVEY_OK;
}

static covey_status populate(covey_world *world, covey_role_entry *role_entry, covey_error *cause)
{
    (void)cause;
    const covey_role *role = &role_entry->role;
    const covey_checked_offer *checked_offer = role_entry->checked_offer;
    if (!checked_offer->offer.initialise || !checked_offer->behaviour.state)
        return covey_runtime_spawn(world->runtime, role->kind, NULL, role->count, NULL);
    size_t size = checked_offer->behaviour.state->size;
    unsigned char *states = covey_allocate(&world->allocator, COVEY_MAX_RUN, size);
    covey_status status = states ? COVEY_OK : covey_runtime_out_of_memory(world->runtime);
    for (uint32_t done = 0; states && status == COVEY_OK && done < role->count;
         done += COVEY_MAX_RUN) {
        uint32_t some = role->count - done < COVEY_MAX_RUN ? role->count - done : COVEY_MAX_RUN;
        memset(states, 0, some * size);
        for (uint32_t i = 0; i < some; i++)
            checked_offer->offer.initialise(role, done + i, states + i * size);
        status = covey_runtime_spawn(world->runtime, role->kind, states, some, NULL);
    }
    covey_release(&world->allocator, states);
    return status;
}

static covey_status blame(const covey_role_entry *role_entry, covey_status status,
                          const char *reason, covey_error *error)
{
    covey_error placed;
    const covey_node *parameters = covey_given(role_entry->node, "params");
    covey_reader_set_error(&(covey_reader){.error = &placed},
                           parameters ? parameters->mark : role_entry->node->key_mark, "%s: %s",
                           role_entry->role.name,
                           *reason ? reason : "its behaviour refused to start");
    return covey_error_set(error, status, "%s", placed.message);
}

covey_status covey_spawn_roles(covey_world *world, covey_error *error)
{
    static staging_step *const steps[] = {enrol, brief, prepare, populate};
    covey_role_table *roles = world->scenario.roles;
    if (roles->entry_count == 0)
        return COVEY_OK;
    roles->runtime = world->runtime;
    covey_status status = covey_parameters_register(roles, &world->scenario.store);
    if (status != COVEY_OK)
        return covey_error_set(error, status, "%s", covey_runtime_error(world->runtime)->message);
    for (size_t step = 0; step < COVEY_COUNT(steps); step++) {
        for (size_t i = 0; i < roles->entry_count; i++) {
            covey_error cause = {0};
            status = steps[step](world, &roles->entries[i], &cause);
            if (status != COVEY_OK)
                return blame(&roles->entries[i], status,
                             cause.message[0] ? cause.message
                                              : covey_runtime_error(world->runtime)->message,
                             error);
        }
    }
    return COVEY_OK;
}
