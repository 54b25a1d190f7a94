#include "runtime/threads/scheduler.h"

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
