/* Opens a world from a trace. It is either a replay, or a branch, which is an ordinary world that
 * goes on from a recorded tick. */
#include <inttypes.h>
#include <string.h>

#include "runtime/snapshot/playback.h"
#include "sim/trace/past_events.h"
#include "sim/trace/player.h"
#include "sim/trace/plugin_digest.h"
#include "sim/world/goals.h"
#include "sim/world/validate.h"
#include "sim/world/world.h"

typedef struct opener {
    const covey_trace *trace;
    covey_replay_options host;
    covey_options options; /* the world's options, with the host's overrides */
    covey_format1 format1; /* the flags for the next world that is opened */
} opener;

static covey_status prepare(opener *self, covey_world **world, const covey_trace *trace,
                            const covey_replay_options *given, covey_error *error)
{
    *self = (opener){.trace = trace};
    if (world)
        *world = NULL;
    if (!world || !trace)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a world from a trace needs the trace, and a place for the world");
    self->format1 = trace->format1;
    if (given && covey_copy_sized_checked(&self->host, sizeof self->host, given,
                                          "covey_replay_options", error))
        return COVEY_ERROR_ARGUMENT;
    covey_status status = covey_options_copy(&self->options, self->host.world, error);
    self->options.struct_size = sizeof self->options;
    self->options.cells = NULL; /* the trace has them */
    self->options.map_width = self->options.map_height = 0;
    if (!self->options.max_rounds)
        self->options.max_rounds = trace->max_rounds;
    if (!self->options.max_mail_bytes)
        self->options.max_mail_bytes = trace->max_mail_bytes;
    return status;
}

/* Opens the trace's scenario at tick 0. After a failure `*world` may still need closing. */
static covey_status open_scenario(const opener *self, covey_world **world,
                                  const char *const *overrides, size_t count, covey_error *error)
{
    const covey_trace_facts *facts = &self->trace->facts;
    covey_scenario_source origin = {.path = facts->files[0].path,
                                    .files = self->trace->files,
                                    .is_supplied_only = true,
                                    .format1 = self->format1};
    covey_options options = self->options;
    options.overrides = overrides;
    options.override_count = count;
    covey_status status = covey_world_open_source(world, origin, &options, error);
    if (status != COVEY_OK)
        return status;
    covey_reader reader = {.store = &(*world)->arena, .error = &(*world)->error};
    (*world)->trace_path = covey_reader_format(&reader, "%s", facts->path);
    if (!(*world)->trace_path)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the world");
    if (!self->host.set_up)
        return COVEY_OK;
    covey_error cause = {.message = "the host could not set up the world"};
    status = self->host.set_up(*world, self->host.user, &cause);
    return status == COVEY_OK ? COVEY_OK : covey_error_set(error, status, "%s", cause.message);
}

static covey_status open_replay(const opener *self, covey_world **world, uint64_t from,
                                uint64_t until, covey_error *error)
{
    const covey_trace_facts *facts = &self->trace->facts;
    covey_warn_of_changed_plugins(facts, &self->options);
    covey_status status =
        open_scenario(self, world, facts->overrides, facts->override_count, error);
    return status == COVEY_OK ? covey_player_start(*world, self->trace, from, until, error)
                              : status;
}

static covey_status close_on_failure(covey_world **world, covey_status status)
{
    if (status != COVEY_OK) {
        covey_world_close(*world);
        *world = NULL;
    }
    return status;
}

covey_status covey_world_replay(covey_world **world, const covey_trace *trace, uint64_t from,
                                uint64_t until, const covey_replay_options *options,
                                covey_error *error)
{
    opener self;
    covey_status status = prepare(&self, world, trace, options, error);
    if (status != COVEY_OK)
        return status;
    if (self.options.override_count)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a replay takes no overrides; branch with covey_world_resume");
    return close_on_failure(world, open_replay(&self, world, from, until, error));
}

/* ---- Branches ---- */

/* A branch while it is opened. Its overrides are the trace's, followed by the host's. */
typedef struct branch {
    covey_read_arena arena;
    const char **overrides;
    size_t count;
    uint64_t tick;
    size_t event_count; /* the scenario's events, without the one that is added */
    covey_past_events past;
    bool has_seed, has_events, has_changes;
    bool had_map, had_map_by_events;
} branch;

static bool sets_key(const char *override, const char *key)
{
    return strncmp(override, key, strlen(key)) == 0 && strchr(".= ", override[strlen(key)]);
}

/* These keys only affect what is still to come, so an override can change them directly. Any other
 * key is changed by an event. */
static bool applies_directly(const char *override)
{
    return sets_key(override, "seed") || sets_key(override, "ticks") ||
           sets_key(override, "stop_when") || sets_key(override, "supervision") ||
           sets_key(override, "events") || !strchr(override, '=');
}

static bool add_direct_overrides(branch *branch, const opener *self)
{
    const covey_trace_facts *facts = &self->trace->facts;
    branch->overrides = covey_read_arena_alloc(
        &branch->arena,
        (facts->override_count + self->options.override_count + 2) * sizeof(char *));
    if (!branch->overrides)
        return false;
    for (size_t i = 0; i < facts->override_count; i++)
        branch->overrides[branch->count++] = facts->overrides[i];
    for (size_t i = 0; i < self->options.override_count; i++) {
        const char *override = self->options.overrides[i];
        branch->has_seed |= sets_key(override, "seed");
        branch->has_events |= sets_key(override, "events");
        branch->has_changes |= !applies_directly(override);
        if (applies_directly(override))
            branch->overrides[branch->count++] = override;
    }
    if (branch->has_events &&
        branch->had_map_by_events) /* the map must outlast the events that made it */
        branch->overrides[branch->count++] = "world.walls=[]";
    return true;
}

/* Puts the remaining overrides in a `set` event at the next tick. They are then checked as any
 * event's changes are, and apply after the events that have already happened. */
static bool add_set_event(branch *branch, const covey_options *options)
{
    covey_error error;
    covey_reader reader = {.store = &branch->arena, .error = &error};
    branch->overrides[branch->count++] = covey_reader_format(&reader, "events.%zu.at=%" PRIu64,
                                                             branch->event_count, branch->tick + 1);
    for (size_t i = 0; i < options->override_count && branch->overrides[branch->count - 1]; i++)
        if (!applies_directly(options->overrides[i]))
            branch->overrides[branch->count++] = covey_reader_format(
                &reader, "events.%zu.set.%s", branch->event_count, options->overrides[i]);
    return branch->overrides[branch->count - 1] != NULL;
}

/* Removes the added event's path from an error, so that it quotes an override as the host wrote it.
 */
static void remove_event_prefix(covey_error *error, const branch *branch)
{
    covey_short_string prefix = {0};
    covey_short_string_add(&prefix, "events.%zu.set.", branch->event_count);
    char *found = error ? strstr(error->message, prefix.text) : NULL;
    if (found)
        memmove(found, found + strlen(prefix.text), strlen(found + strlen(prefix.text)) + 1);
}

static covey_status out_of_memory(covey_error *error)
{
    covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the overrides");
    return COVEY_ERROR_MEMORY;
}

static covey_status open_branch(const opener *self, branch *branch, covey_world **world,
                                covey_error *error)
{
    if (!add_direct_overrides(branch, self))
        return out_of_memory(error);
    if (!branch->has_changes)
        return open_scenario(self, world, branch->overrides, branch->count, error);
    if (branch->has_events) {
        covey_status status = open_scenario(self, world, branch->overrides, branch->count, error);
        if (status != COVEY_OK)
            return status;
        branch->event_count = (*world)->scenario.event_count;
        covey_world_close(*world);
        *world = NULL;
    }
    if (!add_set_event(branch, &self->options))
        return out_of_memory(error);
    covey_status status = open_scenario(self, world, branch->overrides, branch->count, error);
    if (status != COVEY_OK)
        remove_event_prefix(error, branch);
    return status;
}

static covey_status pass_on_error(const covey_world *world, covey_status status, covey_error *error)
{
    return status == COVEY_OK
               ? COVEY_OK
               : covey_error_set(error, status, "%s", covey_runtime_error(world->runtime)->message);
}

/* Replays to the tick, and takes a snapshot there. */
static covey_status snapshot_at(const opener *self, uint64_t from, branch *branch, void **bytes,
                                size_t *size, covey_error *error)
{
    covey_world *replay = NULL;
    covey_status status = open_replay(self, &replay, from, from, error);
    if (status == COVEY_OK) {
        branch->tick = covey_world_tick(replay);
        branch->event_count = replay->scenario.event_count;
        branch->had_map = replay->scenario.map;
        branch->had_map_by_events =
            branch->had_map && !replay->scenario.map_path && !replay->scenario.wall_count;
        status = pass_on_error(replay, covey_runtime_snapshot(replay->runtime, bytes, size), error);
    }
    if (status == COVEY_OK)
        status = covey_past_events_list(&branch->past, replay, &branch->arena, error);
    covey_world_close(replay);
    return status;
}

covey_status covey_world_resume(covey_world **world, const covey_trace *trace, uint64_t from,
                                const covey_replay_options *options, covey_error *error)
{
    opener self;
    covey_status status = prepare(&self, world, trace, options, error);
    if (status != COVEY_OK)
        return status;
    branch branch = {.arena.allocator = self.options.allocator};
    void *snapshot = NULL;
    size_t size = 0;
    status = snapshot_at(&self, from, &branch, &snapshot, &size, error);
    self.format1 &= COVEY_FORMAT1_READERS; /* the branch goes on under today's rules */
    if (status == COVEY_OK)
        status = open_branch(&self, &branch, world, error);
    if (status == COVEY_OK && branch.has_events)
        status = covey_past_events_check(&branch.past, *world, error);
    if (status == COVEY_OK && (*world)->scenario.map && !branch.had_map)
        status =
            covey_error_set(error, COVEY_ERROR_INPUT,
                            "%s: the run has no map, so a branch cannot block, open or cost cells; "
                            "record it with --set 'world.walls=[]' to give it an empty one",
                            trace->facts.path);
    if (status == COVEY_OK)
        status = pass_on_error(*world, covey_world_restore_checked(*world, snapshot, size), error);
    if (status == COVEY_OK && (trace->format1 & COVEY_FORMAT1_GOALS_STAY_IN_WALLS) &&
        (status = covey_move_initial_goals(*world)) != COVEY_OK)
        covey_error_set(error, status, "%s", (*world)->error.message);
    if (status == COVEY_OK && branch.has_seed)
        covey_runtime_reseed((*world)->runtime, (*world)->scenario.seed);
    covey_release(&self.options.allocator, snapshot);
    covey_read_arena_clear(&branch.arena);
    return close_on_failure(world, status);
}
