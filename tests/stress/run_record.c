/* Runs a world tick by tick, and keeps digests of all that can be observed of it. */
#include "tests/stress/run_record.h"

#include <inttypes.h>
#include <xxhash.h>

#include "tests/stress/random_host.h"

#define MOST_METRICS 256

static void note(run_record *self, aspect which, const void *bytes, size_t size)
{
    uint64_t *digest = &self->digests[self->last][which];
    *digest = XXH3_64bits_withSeed(bytes, size, *digest);
}

static void note_line(void *user, covey_log_level level, const char *line)
{
    note(user, ASPECT_LOG, &level, sizeof level);
    note(user, ASPECT_LOG, line, strlen(line));
}

covey_log run_record_log(run_record *self)
{
    return (covey_log){note_line, self};
}

static void note_events(run_record *self)
{
    const covey_step_event *events;
    size_t count = 0;
    covey_status status = covey_world_events(self->world, &events, &count);
    note(self, ASPECT_EVENTS, &status, sizeof status);
    for (const covey_step_event *event = events; count--; event++) {
        note(self, ASPECT_EVENTS, event, offsetof(covey_step_event, found));
        note(self, ASPECT_EVENTS, &event->length, sizeof event->length);
        note(self, ASPECT_EVENTS, event->cells, event->cell_count * sizeof *event->cells);
    }
}

static void run_tick(run_record *self)
{
    covey_world *world = self->world;
    uint64_t *digests = self->digests[self->last = covey_world_tick(world) + 1];
    memset(digests, 0, sizeof *self->digests);
    if (self->scenario->has_host && !self->is_replay)
        digests[ASPECT_ANSWERS] = make_random_calls(world, self->scenario->seed);
    self->has_failed = covey_world_step(world, 1) != COVEY_OK;
    if (self->has_failed) {
        const char *message = covey_world_error(world)->message;
        note(self, ASPECT_FAILURE, message, strlen(message));
        return;
    }
    digests[ASPECT_HASH] = covey_world_hash(world);
    digests[ASPECT_MESSAGES] = covey_runtime_count(covey_world_runtime(world), COVEY_MESSAGES);
    note_events(self);
}

void run_record_advance(run_record *self, uint64_t until)
{
    self->last = covey_world_tick(self->world);
    self->first = self->first ? self->first : self->last + 1;
    for (self->has_failed = false; !self->has_failed && self->last < until;)
        run_tick(self);
}

static void note_ending(run_record *self)
{
    double values[MOST_METRICS];
    size_t count = 0, size = 0;
    while (count < MOST_METRICS && covey_world_metric_name(self->world, count))
        count++;
    if (covey_world_measure_many(self->world, NULL, count, values, NULL) == COVEY_OK)
        note(self, ASPECT_METRICS, values, count * sizeof *values);
    void *bytes;
    if (covey_world_snapshot(self->world, &bytes, &size) == COVEY_OK) {
        note(self, ASPECT_SNAPSHOT, bytes, size);
        covey_release(covey_runtime_allocator(covey_world_runtime(self->world)), bytes);
    }
}

void run_record_finish(run_record *self)
{
    run_record_advance(self, self->scenario->ticks);
    if (!self->has_failed)
        note_ending(self);
    covey_world_close(self->world);
    self->world = NULL;
}

static bool shows(const run_record *self, aspect which)
{
    return which == ASPECT_ANSWERS ? !self->is_replay : which != ASPECT_LOG || !self->was_restored;
}

bool run_record_agrees(const run_record *self, const run_record *whole, covey_error *error)
{
    static const char *const names[ASPECTS] = {
        "hash",    "count of messages",   "events",  "log",
        "failure", "answers to the host", "metrics", "snapshot"};
    for (uint64_t tick = self->first; tick <= self->last; tick++)
        for (aspect which = 0; which < ASPECTS; which++)
            if (self->digests[tick][which] != whole->digests[tick][which] && shows(self, which))
                return !covey_error_set(error, COVEY_ERROR_DIFFERENCE,
                                        "tick %" PRIu64 " differs in its %s", tick, names[which]);
    return true;
}
