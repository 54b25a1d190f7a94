/* Refuses an event of a resumed run that is already in the past, unless the recorded run had it
 * too. */
#include "sim/trace/past_events.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "sim/scenario/keys.h"
#include "sim/world/world.h"

static covey_status out_of_memory(covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the events");
}

/* Hashes the event as `covey check` writes it, so that its spelling makes no difference. */
static covey_status digest_event(covey_world *world, covey_event *event, uint64_t *digest,
                                 covey_error *error)
{
    covey_emitter emitter = {.text.allocator = &world->allocator};
    covey_section_write(&emitter, covey_section_find(&covey_top_section, "events").section,
                        &world->scenario, event);
    char *text = NULL;
    covey_status status = covey_emitter_finish(&emitter, &text, error);
    if (status == COVEY_OK)
        *digest = XXH3_64bits(text, strlen(text));
    covey_release(&world->allocator, text);
    return status;
}

/* A resumed run may change or end a repeating event or a partition that is still going on, so such
 * an event is identified by its timing alone. */
static uint64_t digest_timing(const covey_event *event)
{
    const uint64_t timing[] = {event->at, event->every, event->action};
    return XXH3_64bits(timing, sizeof timing);
}

static bool goes_on_after(const covey_event *event, uint64_t tick)
{
    return (event->every || event->action == COVEY_PARTITION_EVENT) &&
           (!event->until || event->until > tick);
}

static int compare_digests(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

covey_status covey_past_events_list(covey_past_events *past, covey_world *recorded,
                                    covey_read_arena *arena, covey_error *error)
{
    const covey_scenario *scenario = &recorded->scenario;
    *past = (covey_past_events){
        .tick = covey_world_tick(recorded),
        .digests = covey_read_arena_alloc(arena, (scenario->event_count + 1) * sizeof(uint64_t))};
    if (!past->digests)
        return out_of_memory(error);
    for (size_t i = 0; i < scenario->event_count; i++) {
        covey_event *event = &scenario->events[i];
        if (event->at > past->tick)
            continue;
        uint64_t *digest = &past->digests[past->count++];
        if (goes_on_after(event, past->tick))
            *digest = digest_timing(event);
        else if (digest_event(recorded, event, digest, error) != COVEY_OK)
            return COVEY_ERROR_MEMORY;
    }
    qsort(past->digests, past->count, sizeof(uint64_t), compare_digests);
    return COVEY_OK;
}

static bool has_digest(const covey_past_events *past, uint64_t digest)
{
    return bsearch(&digest, past->digests, past->count, sizeof digest, compare_digests) != NULL;
}

static covey_status refuse(const covey_event *event, uint64_t tick, covey_error *error)
{
    covey_error refusal;
    covey_reader_set_error(&(covey_reader){.error = &refusal}, event->node->mark,
                           "this event is at tick %" PRIu64
                           ", which is past, as the run goes on from tick "
                           "%" PRIu64 "; give it a later tick, or resume from an earlier one",
                           event->at, tick);
    return covey_error_set(error, refusal.status, "%s", refusal.message);
}

covey_status covey_past_events_check(const covey_past_events *past, covey_world *branch,
                                     covey_error *error)
{
    for (size_t i = 0; i < branch->scenario.event_count; i++) {
        covey_event *event = &branch->scenario.events[i];
        uint64_t digest = 0;
        if (event->at > past->tick || has_digest(past, digest_timing(event)))
            continue;
        if (digest_event(branch, event, &digest, error) != COVEY_OK)
            return COVEY_ERROR_MEMORY;
        if (!has_digest(past, digest))
            return refuse(event, past->tick, error);
    }
    return COVEY_OK;
}
