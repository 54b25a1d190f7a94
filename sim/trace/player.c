/* Replays a trace by running the world again with the recorded inputs, and compares the hash of
 * each tick with the recorded one. To seek, it restores the nearest snapshot and runs on from
 * there. */
#include "sim/trace/player.h"

#include <inttypes.h>

#include "runtime/log.h"
#include "runtime/snapshot/playback.h"
#include "sim/world/validate.h"
#include "sim/world/world.h"

/* A replay does not need the snapshots that it passes, but reads them so that damage is noticed. */
#define PLAYED_TOPICS                                                                              \
    (COVEY_STEP_TOPICS | COVEY_TOPIC_BIT(COVEY_TOPIC_INPUTS) | COVEY_TOPIC_BIT(COVEY_TOPIC_END))

/* ---- Differences, which are left in the world's error ---- */

static covey_status report_difference(covey_world *world, uint64_t tick, const char *how,
                                      const char *detail)
{
    covey_error difference;
    covey_error_set(&difference, COVEY_ERROR_DIFFERENCE,
                    "the replay differs at tick %" PRIu64 ": %s%s", tick, how, detail);
    world->error = difference;
    return COVEY_ERROR_DIFFERENCE;
}

static covey_status check_hash(covey_world *world, uint64_t recorded)
{
    uint64_t hash = covey_world_hash(world);
    if (hash == recorded)
        return COVEY_OK;
    return covey_error_set(&world->error, COVEY_ERROR_DIFFERENCE,
                           "the replay differs at tick %" PRIu64 ": its hash is %016" PRIx64
                           ", and the trace has %016" PRIx64,
                           covey_world_tick(world), hash, recorded);
}

/* Reports the failure of a call that succeeded in the recorded run. That counts as a difference,
 * unless the file or this machine is at fault. */
static covey_status report_failure(covey_world *world, covey_error cause, uint64_t tick)
{
    if (cause.status == COVEY_ERROR_INPUT)
        return covey_error_set(&world->error, cause.status, "%s: %s",
                               world->player->cursor.trace->facts.path, cause.message);
    if (cause.status != COVEY_ERROR_MEMORY && cause.status != COVEY_ERROR_SYSTEM &&
        cause.status != COVEY_ERROR_DIFFERENCE)
        return report_difference(world, tick,
                                 "it failed where the recorded run did not: ", cause.message);
    world->error = cause;
    return cause.status;
}

/* ---- Records ---- */

static covey_status play_snapshot(covey_world *world, const covey_trace_record *record)
{
    if (covey_world_restore_checked(world, record->data, record->size) != COVEY_OK)
        return report_failure(world, *covey_runtime_error(world->runtime), record->tick);
    if (covey_world_tick(world) != record->tick)
        return covey_trace_refuse(world->player->cursor.trace, record->topic, &world->error);
    return check_hash(world, record->hash);
}

static covey_status play_tick(covey_world *world, const covey_trace_record *record)
{
    if (covey_step_with_events(world, 1) != COVEY_OK)
        return report_failure(world, world->error, record->tick);
    return check_hash(world, record->hash);
}

/* If the recorded run went on after a failure, its host had rolled it back. So a failure is
 * returned only if it is the last step. */
static covey_status play_failure(covey_world *world, const covey_trace_record *record)
{
    covey_status status = covey_step_with_events(world, 1);
    if (status == record->hash && status != COVEY_OK)
        return record->step == world->player->cursor.trace->last_step ? status : COVEY_OK;
    if (status != COVEY_OK)
        return report_failure(world, world->error, record->tick);
    const char *failure = world->player->cursor.trace->facts.failure;
    return report_difference(world, record->tick, "it went on where the recorded run failed: ",
                             failure ? failure : "and was rolled back");
}

/* Plays any inputs, skips any snapshots, and leaves the next record in `record`. */
static covey_status play_inputs_until_step(covey_world *world, covey_trace_record *record)
{
    covey_status status;
    do {
        status = covey_trace_cursor_next(&world->player->cursor, record, &world->error);
        if (status == COVEY_OK && record->topic == COVEY_TOPIC_INPUTS &&
            covey_playback_page(world->runtime, record->data, record->size) != COVEY_OK)
            return report_failure(world, *covey_runtime_error(world->runtime), record->tick);
    } while (status == COVEY_OK &&
             (record->topic == COVEY_TOPIC_INPUTS || record->topic == COVEY_TOPIC_SNAPSHOTS));
    return status;
}

static covey_status play_ending(covey_world *world)
{
    covey_player *player = world->player;
    if (!player->plays_ending || player->step != player->last_step)
        return COVEY_OK;
    covey_trace_record record;
    covey_status status = play_inputs_until_step(world, &record);
    if (status != COVEY_OK)
        return status;
    if (record.topic != COVEY_TOPIC_END || record.size < 9)
        return covey_trace_refuse(player->cursor.trace, COVEY_TOPIC_END, &world->error);
    return check_hash(world, covey_unpack(record.data + 1, 8));
}

static covey_status take_step(covey_world *world, covey_topic *taken)
{
    covey_player *player = world->player;
    covey_trace_record record;
    covey_status status = play_inputs_until_step(world, &record);
    *taken = record.topic;
    if (status != COVEY_OK)
        return status;
    if (record.step != player->step + 1)
        return covey_trace_refuse(player->cursor.trace, COVEY_TOPIC_COUNT, &world->error);
    player->step++;
    status = record.topic == COVEY_TOPIC_HASHES      ? play_tick(world, &record)
             : record.topic == COVEY_TOPIC_ROLLBACKS ? play_snapshot(world, &record)
                                                     : play_failure(world, &record);
    return status == COVEY_OK ? play_ending(world) : status;
}

/* ---- Stepping ---- */

bool covey_world_replay_has_ended(const covey_world *world)
{
    return world && world->player && world->player->step >= world->player->last_step;
}

/* A failure that was rolled back does not count as a tick, so the world is never left half way
 * through one. */
covey_status covey_player_step(covey_world *world, uint32_t ticks)
{
    covey_status status = COVEY_OK;
    covey_topic taken = COVEY_TOPIC_HASHES;
    while (status == COVEY_OK && ticks > 0 && taken != COVEY_TOPIC_ROLLBACKS &&
           !covey_world_replay_has_ended(world)) {
        status = take_step(world, &taken);
        ticks -= taken == COVEY_TOPIC_HASHES;
    }
    return status;
}

/* ---- Seeking ---- */

static covey_status refuse_tick(const covey_trace *trace, uint64_t tick, covey_error *error)
{
    const covey_trace_facts *facts = &trace->facts;
    if (facts->rollbacks)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "%s has no tick %" PRIu64 " that was not rolled back; it ends at "
                               "tick %" PRIu64,
                               facts->path, tick, facts->last_tick);
    return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                           "%s has no tick %" PRIu64 "; it holds ticks %" PRIu64 " to %" PRIu64,
                           facts->path, tick, facts->first_tick, facts->last_tick);
}

static covey_status step_at(const covey_trace *trace, uint64_t tick, uint64_t *step,
                            covey_error *error)
{
    covey_trace_record record = {.step = tick == COVEY_TRACE_END ? trace->last_good_step : 0};
    covey_status status = COVEY_OK;
    if (tick < COVEY_TRACE_START)
        status = covey_trace_find(trace, COVEY_STATE_TOPICS, tick, tick, &record, error);
    *step = record.step;
    return status == COVEY_OK && record.topic == COVEY_TOPIC_COUNT ? refuse_tick(trace, tick, error)
                                                                   : status;
}

static covey_status choose_end(covey_player *player, const covey_trace *trace, uint64_t until,
                               covey_error *error)
{
    const covey_trace_facts *facts = &trace->facts;
    uint64_t bound = until == COVEY_TRACE_START ? trace->start_tick : until;
    player->last_tick = bound < facts->last_tick ? bound : facts->last_tick;
    if (until <= facts->last_tick || until == COVEY_TRACE_START)
        return step_at(trace, until, &player->last_step, error);
    player->last_step = trace->last_step;
    player->plays_ending = trace->has_ending;
    return COVEY_OK;
}

/* Restores the nearest snapshot at or before a tick, and leaves the cursor after it. */
static covey_status restore_nearest_snapshot(covey_world *world, const covey_trace *trace,
                                             uint64_t from, uint64_t target)
{
    covey_player *player = world->player;
    covey_trace_record record;
    bool is_start = from == COVEY_TRACE_START;
    covey_status status = covey_trace_cursor_open(&player->cursor, trace, COVEY_SNAPSHOT_TOPICS, 0,
                                                  from, &world->error);
    if (status == COVEY_OK)
        status = (is_start ? covey_trace_cursor_next
                           : covey_trace_cursor_last)(&player->cursor, &record, &world->error);
    if (status != COVEY_OK)
        return status;
    if (record.topic == COVEY_TOPIC_COUNT || record.step > target)
        return refuse_tick(trace, from, &world->error);
    player->step = record.step;
    covey_trace_cursor_set_topics(&player->cursor, PLAYED_TOPICS);
    return play_snapshot(world, &record);
}

static covey_status seek(covey_world *world, const covey_trace *trace, uint64_t from,
                         uint64_t until)
{
    covey_player *player = world->player;
    uint64_t target = 0;
    covey_status status = step_at(trace, from, &target, &world->error);
    if (status == COVEY_OK)
        status = choose_end(player, trace, until, &world->error);
    if (status == COVEY_OK && target > player->last_step)
        return covey_error_set(&world->error, COVEY_ERROR_ARGUMENT,
                               "a replay cannot end at tick %" PRIu64 ", before it begins", until);
    if (status == COVEY_OK)
        status = restore_nearest_snapshot(world, trace, from, target);
    if (status == COVEY_OK)
        status = play_ending(world);
    while (status == COVEY_OK && player->step < target) {
        covey_topic taken;
        (void)covey_runtime_step(world->runtime, 0); /* a step of no ticks empties the inbox */
        status = take_step(world, &taken);
    }
    return status;
}

covey_status covey_player_start(covey_world *world, const covey_trace *trace, uint64_t from,
                                uint64_t until, covey_error *error)
{
    world->player = covey_allocate_zeroed(&world->allocator, 1, sizeof *world->player);
    if (!world->player ||
        covey_playback_begin(world->runtime, covey_world_validator(world)) != COVEY_OK)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the replay");
    /* The log is silenced while seeking. Which ticks run on the way depends on where the snapshots
     * are, and they are not part of the replay. */
    const covey_log log = covey_log_replace(world->runtime, (covey_log){0});
    covey_status status = seek(world, trace, from, until);
    covey_log_replace(world->runtime, log);
    return status == COVEY_OK ? COVEY_OK
                              : covey_error_set(error, status, "%s", world->error.message);
}

void covey_player_destroy(covey_player *player, const covey_allocator *allocator)
{
    if (player)
        covey_trace_cursor_close(&player->cursor);
    covey_release(allocator, player);
}
