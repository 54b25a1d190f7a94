/* Runs the tasks of a tick on one thread or on several, and keeps account of the time. */
#include "runtime/runtime.h"

static bool has_several(uint64_t shards)
{
    return shards & (shards - 1);
}

uint32_t covey_hands(const covey_runtime *runtime)
{
    if (!runtime->crew)
        return 1;
    return runtime->options.share_above ? runtime->options.threads
                                        : covey_crew_hands(runtime->crew);
}

bool covey_worth_sharing(const covey_runtime *runtime, uint64_t cost)
{
    uint64_t fixed = runtime->options.share_above;
    return runtime->crew &&
           cost >= (fixed ? fixed : covey_governor_threshold(&runtime->governor)) &&
           covey_hands(runtime) > 1;
}

void covey_share_task(const covey_runtime *runtime, uint64_t shards, covey_task *task,
                      void *argument)
{
    covey_crew_run(runtime->crew, shards, covey_hands(runtime), task, argument);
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
        covey_governor_note_task(&runtime->governor, cost);
    if (!runtime->task_is_shared) {
        while (shards)
            task(runtime, covey_take_lowest(&shards));
        return;
    }
    runtime->round_is_shared = true;
    runtime->task = task;
    uint64_t began = covey_nanoseconds_now();
    covey_share_task(runtime, shards, run_timed, runtime);
    runtime->timesheet.shared_nanoseconds += covey_nanoseconds_now() - began;
    runtime->timesheet.shared_tasks++;
}

void covey_note_tick_time(covey_runtime *runtime, uint64_t nanoseconds)
{
    runtime->timesheet.nanoseconds += nanoseconds;
    if (runtime->crew && !runtime->options.share_above)
        covey_governor_note_tick(&runtime->governor, nanoseconds);
}

void covey_stats_of_threads(const covey_runtime *runtime, covey_teamwork *teamwork)
{
    if (!teamwork)
        return;
    const covey_timesheet *sheet = &runtime->timesheet;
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
