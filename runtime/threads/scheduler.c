/* Tunes the threshold for sharing by trial, and runs tasks on one thread or on several. */
#include "runtime/threads/scheduler.h"

#include "runtime/runtime.h"

#define MICROSECOND ((uint64_t)1000)
#define MILLISECOND (1000 * MICROSECOND)

#define FIRST_LEVEL 2
/* A sample lasts for at least this long, and at least this many ticks. */
#define SAMPLE_TIME MILLISECOND
#define FEWEST_TICKS 4
/* After a change of level, threads need this long to wake and caches to fill. */
#define WARM_UP_TIME (300 * MICROSECOND)
#define SHORTEST_PAUSE (8 * MILLISECOND)
#define LONGEST_PAUSE (512 * MILLISECOND)
/* The baseline decays, so that it covers about this long. */
#define BASELINE_TIME (16 * MILLISECOND)
/* Sharing keeps other cores busy, so a level that shares more must be faster by this factor. */
#define LEAST_GAIN 1.08

/* ---- Choosing the threshold ---- */

void covey_scheduler_init(covey_scheduler *scheduler, uint32_t shards)
{
    /* In a shared task, each shard may send a frame to each of the others. */
    uint64_t highest = 64 * MICROSECOND + (uint64_t)shards * shards * MICROSECOND / 2;
    const uint64_t thresholds[COVEY_SCHEDULER_LEVELS] = {1500, 6 * MICROSECOND, 16 * MICROSECOND,
                                                         highest};
    *scheduler =
        (covey_scheduler){.best = FIRST_LEVEL, .current = FIRST_LEVEL, .warm_up = WARM_UP_TIME};
    for (uint32_t i = 0; i < COVEY_SCHEDULER_LEVELS; i++)
        scheduler->levels[i] = (covey_scheduler_level){thresholds[i], .pause = SHORTEST_PAUSE};
}

static void use_level(covey_scheduler *scheduler, uint32_t level)
{
    if (level != scheduler->current)
        scheduler->warm_up = WARM_UP_TIME;
    scheduler->current = level;
}

static void postpone(covey_scheduler *scheduler, covey_scheduler_level *level)
{
    level->next_trial = scheduler->clock + level->pause;
    if (level->pause < LONGEST_PAUSE)
        level->pause *= 4;
}

/* Compares the time taken for each unit of estimated cost. */
static bool has_won(const covey_scheduler *scheduler)
{
    double trial = (double)scheduler->sample.time * (double)scheduler->baseline.cost;
    double best = (double)scheduler->baseline.time * (double)scheduler->sample.cost;
    return trial * (scheduler->current < scheduler->best ? LEAST_GAIN : 1) < best;
}

static void end_trial(covey_scheduler *scheduler)
{
    if (!has_won(scheduler)) {
        postpone(scheduler, &scheduler->levels[scheduler->current]);
        use_level(scheduler, scheduler->best);
        return;
    }
    covey_scheduler_level *loser = &scheduler->levels[scheduler->best];
    if (scheduler->clock - scheduler->best_since > loser->pause)
        loser->pause = SHORTEST_PAUSE;
    postpone(scheduler, loser);
    scheduler->best = scheduler->current;
    scheduler->best_since = scheduler->clock;
    scheduler->baseline = scheduler->sample;
}

/* A trial would measure only noise unless the level treats a fair part of the work differently. Of
 * levels that would share exactly the same tasks, only the highest is tried. */
static bool is_worth_trying(const covey_scheduler *scheduler, uint32_t level)
{
    const covey_scheduler_sample *sample = &scheduler->sample;
    uint32_t low = level < scheduler->best ? level : scheduler->best;
    uint64_t affected = 0;
    for (uint32_t band = low + 1; band <= level + scheduler->best - low; band++)
        affected += sample->bands[band];
    return affected > sample->cost / 8 &&
           (level == COVEY_SCHEDULER_LEVELS - 1 || sample->bands[level + 1]);
}

static void end_baseline_sample(covey_scheduler *scheduler)
{
    covey_scheduler_sample *baseline = &scheduler->baseline;
    if (baseline->time > BASELINE_TIME)
        *baseline =
            (covey_scheduler_sample){.time = baseline->time / 2, .cost = baseline->cost / 2};
    baseline->time += scheduler->sample.time;
    baseline->cost += scheduler->sample.cost;
    for (uint32_t level = COVEY_SCHEDULER_LEVELS; level--;) {
        if (scheduler->levels[level].next_trial <= scheduler->clock &&
            is_worth_trying(scheduler, level)) {
            use_level(scheduler, level);
            return;
        }
    }
}

void covey_scheduler_note_tick(covey_scheduler *scheduler, uint64_t nanoseconds)
{
    scheduler->clock += nanoseconds;
    if (scheduler->warm_up) {
        scheduler->warm_up -= nanoseconds < scheduler->warm_up ? nanoseconds : scheduler->warm_up;
    } else {
        scheduler->sample.time += nanoseconds;
        if (++scheduler->sample.ticks < FEWEST_TICKS || scheduler->sample.time < SAMPLE_TIME)
            return;
        (scheduler->current == scheduler->best ? end_baseline_sample : end_trial)(scheduler);
    }
    scheduler->sample = (covey_scheduler_sample){0};
}

/* ---- Running tasks ---- */

static bool has_several(uint64_t shards)
{
    return shards & (shards - 1);
}

uint32_t covey_active_threads(const covey_runtime *runtime)
{
    if (!runtime->thread_pool)
        return 1;
    return runtime->options.share_above ? runtime->options.threads
                                        : covey_thread_pool_concurrency(runtime->thread_pool);
}

bool covey_worth_sharing(const covey_runtime *runtime, uint64_t cost)
{
    uint64_t fixed = runtime->options.share_above;
    return runtime->thread_pool &&
           cost >= (fixed ? fixed : covey_scheduler_threshold(&runtime->scheduler)) &&
           covey_active_threads(runtime) > 1;
}

void covey_share_task(const covey_runtime *runtime, uint64_t shards, covey_task *task,
                      void *argument)
{
    covey_thread_pool_run(runtime->thread_pool, shards, covey_active_threads(runtime), task,
                          argument);
}

static void run_timed(void *argument, uint32_t shard)
{
    covey_runtime *runtime = argument;
    uint64_t began = covey_nanoseconds_now();
    runtime->task(runtime, shard);
    runtime->shards[shard].shared_nanoseconds += covey_nanoseconds_now() - began;
}

void covey_run_task(covey_runtime *runtime, uint64_t shards, uint64_t cost, covey_task *task)
{
    runtime->active |= shards;
    runtime->task_is_shared = has_several(shards) && covey_worth_sharing(runtime, cost);
    if (has_several(shards))
        covey_scheduler_note_task(&runtime->scheduler, cost);
    if (!runtime->task_is_shared) {
        while (shards)
            task(runtime, covey_pop_lowest_bit(&shards));
        return;
    }
    runtime->round_is_shared = true;
    runtime->task = task;
    uint64_t began = covey_nanoseconds_now();
    covey_share_task(runtime, shards, run_timed, runtime);
    runtime->tick_times.shared_nanoseconds += covey_nanoseconds_now() - began;
    runtime->tick_times.shared_tasks++;
}

void covey_note_tick_time(covey_runtime *runtime, uint64_t nanoseconds)
{
    runtime->tick_times.nanoseconds += nanoseconds;
    if (runtime->thread_pool && !runtime->options.share_above)
        covey_scheduler_note_tick(&runtime->scheduler, nanoseconds);
}

void covey_stats_of_threads(const covey_runtime *runtime, covey_teamwork *teamwork)
{
    if (!teamwork)
        return;
    const covey_tick_times *times = &runtime->tick_times;
    uint64_t worked = 0;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        worked += runtime->shards[shard].shared_nanoseconds;
    uint64_t serial = times->nanoseconds - times->shared_nanoseconds;
    *teamwork =
        (covey_teamwork){.seconds = 1e-9 * (double)times->nanoseconds,
                         .serial_seconds = 1e-9 * (double)serial,
                         .parallel_seconds = 1e-9 * (double)worked,
                         .serial_share = worked ? (double)serial / (double)(serial + worked) : 1,
                         .shared_tasks = times->shared_tasks};
}
