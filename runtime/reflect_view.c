/* The read-only view of a runtime between ticks. */
#include "runtime/runtime.h"

#include <inttypes.h>
#include <stdio.h>

const covey_error *covey_runtime_error(const covey_runtime *runtime)
{
    return &runtime->error;
}

const covey_allocator *covey_runtime_allocator(const covey_runtime *runtime)
{
    return &runtime->options.allocator;
}

uint32_t covey_runtime_threads(const covey_runtime *runtime)
{
    return runtime->options.threads;
}

uint64_t covey_runtime_tick(const covey_runtime *runtime)
{
    return runtime->tick;
}

uint64_t covey_runtime_count(const covey_runtime *runtime, covey_counter counter)
{
    uint64_t total = 0;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        if (counter == COVEY_FRAMES)
            total += runtime->exchange.ports[shard].frames;
        else if ((size_t)counter < COVEY_STORED_COUNTERS)
            total += runtime->shards[shard].counters[counter];
    }
    return total;
}

uint64_t covey_runtime_population(const covey_runtime *runtime, covey_id group)
{
    const covey_kind *kind = covey_behaviour_named_by(runtime, group);
    const covey_group *named = covey_group_named_by(runtime, group);
    if (kind)
        return kind->population;
    return named ? named->population : 0;
}

covey_blob covey_runtime_bulletin(const covey_runtime *runtime, covey_id owner)
{
    return runtime->kinds[covey_id_kind(owner)].bulletin;
}

const void *covey_runtime_state(const covey_runtime *runtime, covey_id actor)
{
    const covey_table *table = covey_table_of(runtime, actor);
    return table ? covey_table_record(table, actor) : NULL;
}

bool covey_runtime_view(const covey_runtime *runtime, covey_id kind_or_service, covey_span *span)
{
    if (!covey_behaviour_named_by(runtime, kind_or_service) &&
        !covey_service_named_by(runtime, kind_or_service))
        return false;
    uint32_t kind = covey_id_kind(kind_or_service), shards = runtime->options.threads;
    covey_id from = span->first ? span->first + span->count : runtime->kinds[kind].first_record;

    /* Usually the shard that would hold the next id does, and no other need be asked. */
    bool found = false;
    for (uint32_t i = 0; i < shards; i++) {
        const covey_context *shard = &runtime->shards[(covey_shard_of(runtime, from) + i) % shards];
        covey_span next;
        if (!covey_table_seek(&shard->shares[kind].table, from, &next) ||
            (found && next.first > span->first))
            continue;
        *span = next;
        found = true;
        if (covey_id_page(next.first) == covey_id_page(from))
            break;
    }
    return found;
}

const char *covey_runtime_name(const covey_runtime *runtime, covey_id id, char *name, size_t size)
{
    static const char *const outsiders[] = {[COVEY_NOBODY] = "nobody",
                                            [COVEY_HOST] = "host",
                                            [COVEY_CLOCK] = "clock",
                                            [COVEY_RESTART] = "restart"};
    const char *kind = runtime->kinds[covey_id_kind(id)].name;
    const covey_group *group = covey_group_named_by(runtime, id);
    if (id < COVEY_COUNT(outsiders))
        (void)snprintf(name, size, "%s", outsiders[id]);
    else if (group || covey_service_named_by(runtime, id))
        (void)snprintf(name, size, "%s", group ? group->name : kind);
    else if (covey_behaviour_named_by(runtime, id))
        (void)snprintf(name, size, "%s/*", kind);
    else if (covey_table_of(runtime, id))
        (void)snprintf(name, size, "%s/%u", kind, covey_number_of(id));
    else
        (void)snprintf(name, size, "unknown/%" PRIx64, id);
    return name;
}
