#include "runtime/threads/scheduler.h"

#include "runtime/runtime.h"

#define MICROSECOND ((uint64_t)1000)
#define MILLISECOND (1000 * MICROSECOND)

#define FIRST_HOLDER 2
#define STINT MILLISECOND
#define FEWEST_TICKS 4
/* For threads to wake and caches to fill. */
#define WARMING (300 * MICROSECOND)
#define SHORTEST_PAUSE (8 * MILLISECOND)
#define LONGEST_PAUSE (512 * MILLISECOND)
/* The holder's record fades, so that it covers about this long. */
#define MEMORY (16 * MILLISECOND)
/* Sharing keeps other cores busy, so more of it has to gain this much. */
#define WORTHWHILE 1.08

void covey_scheduler_init(covey_scheduler *scheduler, uint32_t shards)
{
    /* In a shared task, each shard may send a frame to each of the others. */
    uint64_t dearest = 64 * MICROSECOND + (uint64_t)shards * shards * MICROSECOND / 2;
    const uint64_t thresholds[COVEY_SCHEDULER_LEVELS] = {1500, 6 * MICROSECOND, 16 * MICROSECOND,
                                                         dearest};
    *scheduler =
        (covey_scheduler){.holder = FIRST_HOLDER, .current = FIRST_HOLDER, .warming = WARMING};
    for (uint32_t i = 0; i < COVEY_SCHEDULER_LEVELS; i++)
        scheduler->levels[i] = (covey_scheduler_level){thresholds[i], .pause = SHORTEST_PAUSE};
}

static void put_in_force(covey_scheduler *scheduler, uint32_t level)
{
    if (level != scheduler->current)
        scheduler->warming = WARMING;
    scheduler->current = level;
}

static void set_aside(covey_scheduler *scheduler, covey_scheduler_level *level)
{
    level->next_trial = scheduler->clock + level->pause;
    if (level->pause < LONGEST_PAUSE)
        level->pause *= 4;
}

static bool has_won(const covey_scheduler *scheduler)
{
    double trial = (double)scheduler->stint.time * (double)scheduler->record.cost;
    double held = (double)scheduler->record.time * (double)scheduler->stint.cost;
    return trial * (scheduler->current < scheduler->holder ? WORTHWHILE : 1) < held;
}

static void end_trial(covey_scheduler *scheduler)
{
    if (!has_won(scheduler)) {
        set_aside(scheduler, &scheduler->levels[scheduler->current]);
        put_in_force(scheduler, scheduler->holder);
        return;
    }
    covey_scheduler_level *loser = &scheduler->levels[scheduler->holder];
    if (scheduler->clock - scheduler->held_since > loser->pause)
        loser->pause = SHORTEST_PAUSE;
    set_aside(scheduler, loser);
    scheduler->holder = scheduler->current;
    scheduler->held_since = scheduler->clock;
    scheduler->record = scheduler->stint;
}

/* A trial would only measure noise unless it treats a fair part of the work otherwise. Of levels
 * that would share just the same tasks, only the most wary is tried. */
static bool is_worth_trying(const covey_scheduler *scheduler, uint32_t level)
{
    const covey_scheduler_sample *stint = &scheduler->stint;
    uint32_t low = level < scheduler->holder ? level : scheduler->holder;
    uint64_t at_stake = 0;
    for (uint32_t band = low + 1; band <= level + scheduler->holder - low; band++)
        at_stake += stint->bands[band];
    return at_stake > stint->cost / 8 &&
           (level == COVEY_SCHEDULER_LEVELS - 1 || stint->bands[level + 1]);
}

static void end_holders_stint(covey_scheduler *scheduler)
{
    covey_scheduler_sample *record = &scheduler->record;
    if (record->time > MEMORY)
        *record = (covey_scheduler_sample){.time = record->time / 2, .cost = record->cost / 2};
    record->time += scheduler->stint.time;
    record->cost += scheduler->stint.cost;
    for (uint32_t level = COVEY_SCHEDULER_LEVELS; level--;) {
        if (scheduler->levels[level].next_trial <= scheduler->clock &&
            is_worth_trying(scheduler, level)) {
            put_in_force(scheduler, level);
            return;
        }
    }
}

void covey_scheduler_note_tick(covey_scheduler *scheduler, uint64_t nanoseconds)
{
    scheduler->clock += nanoseconds;
    if (scheduler->warming) {
        scheduler->warming -= nanoseconds < scheduler->warming ? nanoseconds : scheduler->warming;
    } else {
        scheduler->stint.time += nanoseconds;
        if (++scheduler->stint.ticks < FEWEST_TICKS || scheduler->stint.time < STINT)
            return;
        (scheduler->current == scheduler->holder ? end_holders_stint : end_trial)(scheduler);
    }
    scheduler->stint = (covey_scheduler_sample){0};
}

/* Runs the tasks of a tick on one thread or on several, and keeps account of the time. */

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
    const covey_tick_times *sheet = &runtime->tick_times;
    uint64_t worked = 0;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        worked += runtime->shards[shard].shared_nanoseconds;
    uint64_t serial = sheet->nanoseconds - sheet->shared_nanoseconds;
    *teamwork =
        (covey_teamwork){.seconds = 1e-9 * (double)sheet->nanoseconds,
                         .serial_seconds = 1e-9 * (double)serial,
                         .parallel_seconds = 1e-9 * (double)worked,
                         .serial_share = worked ? (double)serial / (double)(serial + worked) : 1,
                         .shared_tasks = sheet->shared_tasks};
}
