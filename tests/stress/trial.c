/* Records, rolls back, restores, replays and resumes a scenario under random conditions, and
 * compares each run with a plain one. */
#include "tests/stress/trial.h"

#include <stdio.h>

#include "runtime/runtime.h"
#include "tests/harness.h"
#include "tests/sim/support/random_host_actors.h"
#include "tests/stress/jitter.h"

typedef struct trial {
    const random_scenario *scenario;
    const run_record *plain;
    uint64_t seed;
    uint64_t tick; /* a tick that the plain run got past */
    run_record run;
    covey_options options;
    uint32_t share_above;
    void *saved;
    size_t saved_size;
    covey_error error;
} trial;

static const char *draw_kernel(uint64_t *seed)
{
    static const char *const kernels[] = {"scalar", "avx2", "avx512"};
    uint32_t count = 1;
#ifdef COVEY_X86_KERNELS
    count += __builtin_cpu_supports("avx2") ? 1 + !!__builtin_cpu_supports("avx512f") : 0;
#endif
    /* The widest kernel gets a double share, since the plain run has already used the scalar
     * one. */
    uint32_t choice = draw_below(seed, count + 1);
    return kernels[choice < count ? choice : count - 1];
}

static void draw_conditions(trial *self)
{
    static const uint32_t threads[] = {1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 8};
    static const uint32_t thresholds[] = {1, 1, 1, 1000, 0}; /* 0 leaves it to the runtime */
    self->run = (run_record){.scenario = self->scenario, .was_restored = true};
    self->options = random_actor_options(threads[draw_below(&self->seed, COVEY_COUNT(threads))]);
    if (draw_below(&self->seed, 100) == 0)
        self->options.threads = 9 + draw_below(&self->seed, COVEY_MAX_THREADS - 8);
    self->options.kernel = draw_kernel(&self->seed);
    self->options.allocator = jitter_allocator();
    self->options.log = run_record_log(&self->run);
    self->share_above = thresholds[draw_below(&self->seed, COVEY_COUNT(thresholds))];
}

/* A world has no option for this, since only a test would share out a small round. */
static covey_status share_small_rounds(covey_world *world, void *user, covey_error *error)
{
    (void)error;
    covey_world_runtime(world)->options.share_above = ((const trial *)user)->share_above;
    return COVEY_OK;
}

static covey_status open_world(trial *self)
{
    covey_status status =
        covey_world_open(&self->run.world, SCENARIO_FILE, &self->options, &self->error);
    return status ? status : share_small_rounds(self->run.world, self, NULL);
}

static covey_status keep_error(trial *self, covey_status status)
{
    if (status != COVEY_OK)
        self->error = *covey_world_error(self->run.world);
    return status;
}

/* ---- The ways, each of which leaves a world to be run to its end ---- */

static covey_status record(trial *self)
{
    covey_record_options recording = {sizeof recording,
                                      .snapshot_every = 1 + draw_below(&self->seed, 20)};
    recording.capture_messages = draw_below(&self->seed, 8) == 0;
    self->run.was_restored = false;
    covey_status status = open_world(self);
    return status ? status
                  : covey_world_record(self->run.world, TRIAL_TRACE, &recording, &self->error);
}

static covey_status roll_back(trial *self)
{
    covey_status status = open_world(self);
    if (status != COVEY_OK)
        return status;
    covey_world *world = self->run.world;
    covey_runtime_profile(covey_world_runtime(world), draw_below(&self->seed, 2));
    run_record_advance(&self->run, self->tick);
    if (keep_error(self, covey_world_snapshot(world, &self->saved, &self->saved_size)))
        return self->error.status;
    uint64_t further = self->tick + 1 + draw_below(&self->seed, 5);
    run_record_advance(&self->run,
                       further < self->scenario->ticks ? further : self->scenario->ticks);
    return keep_error(self, covey_world_restore(world, self->saved, self->saved_size));
}

static covey_status restore_elsewhere(trial *self)
{
    covey_status status = open_world(self);
    return status ? status
                  : keep_error(self,
                               covey_world_restore(self->run.world, self->saved, self->saved_size));
}

static covey_status open_from_trace(trial *self, bool is_replay)
{
    covey_replay_options options = {sizeof options, &self->options, share_small_rounds, self};
    uint64_t from = draw_below(&self->seed, (uint32_t)self->plain->last);
    covey_trace *trace;
    covey_status status = covey_trace_open(&trace, TRIAL_TRACE, NULL, &self->error);
    if (status != COVEY_OK)
        return status;
    covey_world **world = &self->run.world;
    self->run.is_replay = is_replay;
    status = is_replay
                 ? covey_world_replay(world, trace, from, COVEY_TRACE_END, &options, &self->error)
                 : covey_world_resume(world, trace, from, &options, &self->error);
    if (status == COVEY_OK)
        run_record_finish(&self->run);
    covey_trace_close(trace);
    return status;
}

static covey_status replay(trial *self)
{
    return open_from_trace(self, true);
}

static covey_status resume(trial *self)
{
    return open_from_trace(self, false);
}

static const struct {
    const char *name;
    covey_status (*begin)(trial *self);
} ways[] = {{"recorded", record},
            {"rolled back", roll_back},
            {"restored in another world", restore_elsewhere},
            {"replayed", replay},
            {"resumed", resume}};

static bool try_way(trial *self, size_t way, covey_error *error)
{
    draw_conditions(self);
    covey_status status = ways[way].begin(self);
    if (status == COVEY_OK && self->run.world)
        run_record_finish(&self->run);
    covey_world_close(self->run.world);
    if (status == COVEY_OK && run_record_agrees(&self->run, self->plain, &self->error))
        return true;
    covey_error_set(error, COVEY_ERROR_DIFFERENCE,
                    "%s, on %u threads with %s and share_above %u: %.800s", ways[way].name,
                    self->options.threads, self->options.kernel, self->share_above,
                    self->error.message);
    return false;
}

bool run_trial(const random_scenario *scenario, run_record *plain, covey_error *error)
{
    *plain = (run_record){.scenario = scenario};
    covey_options options = random_actor_options(1);
    options.kernel = "scalar";
    options.log = run_record_log(plain);
    if (covey_world_open(&plain->world, SCENARIO_FILE, &options, error) != COVEY_OK)
        return false;
    run_record_finish(plain);
    const uint64_t *last = plain->digests[plain->last];
    if (!plain->has_failed && !(last[ASPECT_METRICS] && last[ASPECT_SNAPSHOT]))
        return !covey_error_set(error, COVEY_ERROR_ACTOR, "it could not be measured and saved");

    trial self = {.scenario = scenario, .plain = plain, .seed = ~scenario->seed};
    self.tick = draw_below(&self.seed, (uint32_t)plain->last);
    size_t way = 0;
    while (way < COVEY_COUNT(ways) && try_way(&self, way, error))
        way++;
    covey_release(&self.options.allocator, self.saved);
    return way == COVEY_COUNT(ways);
}
