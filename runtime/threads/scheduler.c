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

void covey_governor_init(covey_governor *governor, uint32_t shards)
{
    /* In a shared task, each shard may send a frame to each of the others. */
    uint64_t dearest = 64 * MICROSECOND + (uint64_t)shards * shards * MICROSECOND / 2;
    const uint64_t thresholds[COVEY_LEVELS] = {1500, 6 * MICROSECOND, 16 * MICROSECOND, dearest};
    *governor =
        (covey_governor){.holder = FIRST_HOLDER, .current = FIRST_HOLDER, .warming = WARMING};
    for (uint32_t i = 0; i < COVEY_LEVELS; i++)
        governor->levels[i] = (covey_level){thresholds[i], .pause = SHORTEST_PAUSE};
}

static void put_in_force(covey_governor *governor, uint32_t level)
{
    if (level != governor->current)
        governor->warming = WARMING;
    governor->current = level;
}

static void set_aside(covey_governor *governor, covey_level *level)
{
    level->next_trial = governor->clock + level->pause;
    if (level->pause < LONGEST_PAUSE)
        level->pause *= 4;
}

static bool has_won(const covey_governor *governor)
{
    double trial = (double)governor->stint.time * (double)governor->record.cost;
    double held = (double)governor->record.time * (double)governor->stint.cost;
    return trial * (governor->current < governor->holder ? WORTHWHILE : 1) < held;
}

static void end_trial(covey_governor *governor)
{
    if (!has_won(governor)) {
        set_aside(governor, &governor->levels[governor->current]);
        put_in_force(governor, governor->holder);
        return;
    }
    covey_level *loser = &governor->levels[governor->holder];
    if (governor->clock - governor->held_since > loser->pause)
        loser->pause = SHORTEST_PAUSE;
    set_aside(governor, loser);
    governor->holder = governor->current;
    governor->held_since = governor->clock;
    governor->record = governor->stint;
}

/* A trial would only measure noise unless it treats a fair part of the work otherwise. Of levels
 * that would share just the same tasks, only the most wary is tried. */
static bool is_worth_trying(const covey_governor *governor, uint32_t level)
{
    const covey_stint *stint = &governor->stint;
    uint32_t low = level < governor->holder ? level : governor->holder;
    uint64_t at_stake = 0;
    for (uint32_t band = low + 1; band <= level + governor->holder - low; band++)
        at_stake += stint->bands[band];
    return at_stake > stint->cost / 8 && (level == COVEY_LEVELS - 1 || stint->bands[level + 1]);
}

static void end_holders_stint(covey_governor *governor)
{
    covey_stint *record = &governor->record;
    if (record->time > MEMORY)
        *record = (covey_stint){.time = record->time / 2, .cost = record->cost / 2};
    record->time += governor->stint.time;
    record->cost += governor->stint.cost;
    for (uint32_t level = COVEY_LEVELS; level--;) {
        if (governor->levels[level].next_trial <= governor->clock &&
            is_worth_trying(governor, level)) {
            put_in_force(governor, level);
            return;
        }
    }
}

void covey_governor_note_tick(covey_governor *governor, uint64_t nanoseconds)
{
    governor->clock += nanoseconds;
    if (governor->warming) {
        governor->warming -= nanoseconds < governor->warming ? nanoseconds : governor->warming;
    } else {
        governor->stint.time += nanoseconds;
        if (++governor->stint.ticks < FEWEST_TICKS || governor->stint.time < STINT)
            return;
        (governor->current == governor->holder ? end_holders_stint : end_trial)(governor);
    }
    governor->stint = (covey_stint){0};
}

/* Runs the tasks of a tick on one thread or on several, and keeps account of the time. */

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
