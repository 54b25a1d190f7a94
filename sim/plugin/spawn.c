/* Registers a scenario's roles with a world's runtime, and spawns and supervises their actors. */
#include "sim/plugin/spawn.h"

#include <string.h>

#include "sim/plugin/fields.h"
#include "sim/plugin/parameters.h"

/* The `purpose` that selects covey_role_random's stream. It differs from those of the actors' own
 * streams, and from the one that places the boids. */
#define STARTING_PURPOSE 0x726f6c65

/* ---- What a role may ask ---- */

const covey_role *covey_live_roles_find(const covey_live_roles *roles, const char *name)
{
    const covey_role_entry *entry =
        name ? covey_role_table_find(roles->table, name, strlen(name)) : NULL;
    return entry ? &roles->list[entry - roles->table->entries].role : NULL;
}

const covey_role *covey_role_called(const covey_role *role, const char *name)
{
    return role ? covey_live_roles_find(((const covey_live_role *)role)->all, name) : NULL;
}

uint64_t covey_role_random(const covey_role *role, uint32_t number, uint64_t draw)
{
    return covey_runtime_random(((const covey_live_role *)role)->all->runtime,
                                covey_actor_id(role->kind, number), STARTING_PURPOSE, draw);
}

/* ---- Spawning ---- */

typedef struct spawning {
    const covey_scenario *scenario;
    const covey_world *world;
    covey_runtime *runtime;
    covey_read_arena *arena;
    covey_error cause; /* from an offer's `prepare`; any other error is left in the runtime */
} spawning;

static covey_status register_role(spawning *self, covey_live_role *live)
{
    const covey_checked_offer *checked = live->entry->checked_offer;
    covey_id *groups = covey_read_arena_alloc(self->arena, checked->group_count * sizeof *groups);
    covey_role *role = &live->role;
    *role = (covey_role){.name = live->entry->name,
                         .count = live->entry->count,
                         .groups = groups,
                         .notes = covey_read_arena_alloc(self->arena, checked->offer.notes_size),
                         .user = checked->offer.user,
                         .boids = self->scenario->group_count ? covey_world_boids(self->world)
                                                              : COVEY_NOBODY,
                         .flock = covey_world_flock(self->world),
                         .keeper = covey_world_keeper(self->world),
                         .flood = covey_world_flood(self->world),
                         .paths = covey_world_paths(self->world)};
    if (!groups || !role->notes)
        return covey_runtime_out_of_memory(self->runtime);

    covey_behaviour behaviour = checked->behaviour;
    behaviour.name = role->name;
    covey_status status = covey_runtime_register(self->runtime, &behaviour, role, &role->kind);
    for (size_t i = 0; status == COVEY_OK && i < checked->group_count; i++)
        status = covey_runtime_group(self->runtime, checked->offer.groups[i], &groups[i]);
    return status;
}

static covey_status set_parameters_and_timers(spawning *self, covey_live_role *live)
{
    const covey_role_entry *entry = live->entry;
    const covey_offer *offer = &entry->checked_offer->offer;
    void *parameters = live->all->parameters + entry->offset;
    live->role.parameters = memcpy(parameters, entry->written, offer->parameters_size);
    covey_fields_resolve_ids(&entry->checked_offer->parameters, self->world, parameters);
    covey_status status = COVEY_OK;
    for (size_t i = 0; status == COVEY_OK && i < offer->timer_count; i++) {
        covey_timer timer = offer->timers[i];
        timer.target = live->role.kind;
        status = covey_runtime_set_timer(self->runtime, timer);
    }
    return status;
}

static covey_status prepare(spawning *self, covey_live_role *live)
{
    const covey_offer *offer = &live->entry->checked_offer->offer;
    return offer->prepare ? offer->prepare(&live->role, self->runtime, &self->cause) : COVEY_OK;
}

static covey_status spawn_actors(spawning *self, covey_live_role *live)
{
    const covey_role *role = &live->role;
    const covey_checked_offer *checked = live->entry->checked_offer;
    if (!checked->offer.initialise || !checked->behaviour.state)
        return covey_runtime_spawn(self->runtime, role->kind, NULL, role->count, NULL);
    const covey_allocator *allocator = &self->arena->allocator;
    size_t size = checked->behaviour.state->size;
    unsigned char *states = covey_allocate(allocator, COVEY_MAX_RUN, size);
    covey_status status = states ? COVEY_OK : covey_runtime_out_of_memory(self->runtime);
    for (uint32_t done = 0; states && status == COVEY_OK && done < role->count;
         done += COVEY_MAX_RUN) {
        uint32_t some = role->count - done < COVEY_MAX_RUN ? role->count - done : COVEY_MAX_RUN;
        memset(states, 0, some * size);
        for (uint32_t i = 0; i < some; i++)
            checked->offer.initialise(role, done + i, states + i * size);
        status = covey_runtime_spawn(self->runtime, role->kind, states, some, NULL);
    }
    covey_release(allocator, states);
    return status;
}

/* Reports a failure at the place in the scenario where the role is written. */
static covey_status report_failure(const spawning *self, const covey_role_entry *entry,
                                   covey_status status, covey_error *error)
{
    const char *reason =
        self->cause.message[0] ? self->cause.message : covey_runtime_error(self->runtime)->message;
    const covey_node *parameters = covey_given(entry->node, "params");
    covey_error placed;
    covey_reader_set_error(&(covey_reader){.error = &placed},
                           parameters ? parameters->location : entry->node->key_location, "%s: %s",
                           entry->name, *reason ? reason : "its behaviour refused to start");
    return covey_error_set(error, status, "%s", placed.message);
}

covey_status covey_spawn_roles(covey_live_roles *roles, const covey_scenario *scenario,
                               const covey_world *world, covey_read_arena *arena,
                               covey_error *error)
{
    /* Each step is done for every role before the next step, since roles may name one another. */
    static covey_status (*const steps[])(spawning *, covey_live_role *) = {
        register_role, set_parameters_and_timers, prepare, spawn_actors};
    const covey_role_table *table = scenario->roles;
    covey_runtime *runtime = covey_world_runtime(world);
    *roles = (covey_live_roles){.table = table, .runtime = runtime};
    if (table->entry_count == 0)
        return COVEY_OK;
    roles->list = covey_read_arena_alloc(arena, table->entry_count * sizeof *roles->list);
    if (!roles->list)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < table->entry_count; i++)
        roles->list[i] = (covey_live_role){.entry = &table->entries[i], .all = roles};
    covey_status status = covey_parameters_register(roles, arena);
    if (status != COVEY_OK)
        return covey_error_set(error, status, "%s", covey_runtime_error(runtime)->message);
    for (size_t step = 0; step < COVEY_COUNT(steps); step++) {
        for (size_t i = 0; i < table->entry_count; i++) {
            spawning self = {scenario, world, runtime, .arena = arena};
            status = steps[step](&self, &roles->list[i]);
            if (status != COVEY_OK)
                return report_failure(&self, &table->entries[i], status, error);
        }
    }
    return COVEY_OK;
}

/* ---- Restarting ---- */

/* An actor that was spawned during the run had no `initialise`, and starts again from zeros. */
static void initialise_again(void *state, const void *crashed_state, covey_id actor,
                             const void *settings)
{
    (void)crashed_state;
    const covey_live_role *live = settings;
    const covey_checked_offer *checked = live->entry->checked_offer;
    if (checked->offer.initialise && checked->behaviour.state &&
        covey_number_of(actor) < live->role.count)
        checked->offer.initialise(&live->role, covey_number_of(actor), state);
}

covey_status covey_supervise_roles(const covey_live_roles *roles, covey_id supervisor)
{
    covey_status status = COVEY_OK;
    for (size_t i = 0; status == COVEY_OK && i < roles->table->entry_count; i++) {
        covey_child child = {roles->list[i].role.kind, COVEY_FALLBACK, .salvage = initialise_again};
        if (covey_runtime_supervisor_of(roles->runtime, child.id) == COVEY_NOBODY)
            status = covey_runtime_supervise(roles->runtime, supervisor, &child, sizeof child);
    }
    return status;
}
