#include "runtime/observe/stats.h"

#include "runtime/context.h"

bool covey_meters_open(covey_runtime *runtime, size_t handler_count)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++) {
        covey_meter *meter = &runtime->shards[shard].meters[runtime->kind_count];
        covey_release(allocator, meter->receipts); /* left by a registration that failed */
        meter->receipts = covey_allocate_zeroed(allocator, handler_count, sizeof *meter->receipts);
        meter->actors.record_size = sizeof(covey_actor_counts);
        if (!meter->receipts)
            return false;
    }
    return true;
}

void covey_meters_free(covey_runtime *runtime)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    for (uint32_t shard = 0; runtime->shards && shard < runtime->options.threads; shard++) {
        covey_context *context = &runtime->shards[shard];
        for (uint32_t kind = 1; kind <= runtime->kind_count && kind < COVEY_KINDS; kind++) {
            covey_release(allocator, context->meters[kind].receipts);
            covey_table_clear(&context->meters[kind].actors, allocator);
        }
        covey_release(allocator, context->strays.items);
    }
    covey_release(allocator, runtime->strays.items);
}

void covey_runtime_profile(covey_runtime *runtime, bool on)
{
    runtime->profiling = on;
}

bool covey_runtime_is_profiling(const covey_runtime *runtime)
{
    return runtime->profiling;
}

/* The counts of the page that an id is on. NULL if it is no actor's, or after a failure. */
static covey_actor_counts *counts_around(covey_context *context, covey_id id)
{
    const covey_runtime *runtime = context->runtime;
    if (!covey_table_of(runtime, id) ||
        covey_number_of(id) >= runtime->kinds[covey_id_kind(id)].spawned)
        return NULL;
    covey_table *table = &context->meters[covey_id_kind(id)].actors;
    if (covey_table_page(table, id) ||
        covey_table_put(table, &runtime->options.allocator, covey_id_page_start(id),
                        COVEY_PAGE_SIZE, NULL))
        return covey_page_record(covey_table_page(table, id), 0, 0);
    covey_fail_for_memory(context);
    return NULL;
}

void covey_profile_mail(covey_context *context, covey_ids from, covey_ids to, uint32_t count)
{
    context->meters[covey_id_kind(from.base)].sent += count;
    covey_actor_counts *senders = counts_around(context, covey_id_at(from, 0));
    covey_actor_counts *receivers = counts_around(context, covey_id_at(to, 0));
    for (uint32_t i = 0; senders && i < count; i++)
        senders[covey_id_lane(covey_id_at(from, i))].sent++;
    for (uint32_t i = 0; receivers && i < count; i++)
        receivers[covey_id_lane(covey_id_at(to, i))].received++;
}
