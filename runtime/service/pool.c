/* A pool as the other actors see it: a service that turns their mail into orders for the clerk. */
#include "runtime/deferred.h"
#include "runtime/registry.h"

#include <string.h>

const covey_layout covey_cancel_type = COVEY_SIGNAL("cancel");

void covey_pool_free(covey_pool *pool, const covey_allocator *allocator)
{
    for (size_t i = 0; pool && i < COVEY_COUNT(pool->spaces); i++) {
        if (pool->spaces[i] && pool->options.release)
            pool->options.release(pool->spaces[i], allocator);
        covey_release(allocator, pool->spaces[i]);
    }
    covey_release(allocator, pool ? pool->stations : NULL);
    covey_release(allocator, pool);
}

void covey_pool_replace_worker(const covey_runtime *runtime, const covey_pool *pool, uint64_t turn)
{
    uint32_t count = covey_worker_count(runtime);
    pool->stations[count ? 1 + turn % count : 0].is_crashed = true;
}

bool covey_pool_renew_worker(const covey_pool *pool, uint32_t number,
                             const covey_allocator *allocator)
{
    if (!pool->stations[number].is_crashed)
        return false;
    pool->stations[number].is_crashed = false;
    if (pool->options.release)
        pool->options.release(pool->spaces[number], allocator);
    memset(pool->spaces[number], 0, pool->options.worker_size);
    return true;
}

static covey_status set_up(covey_runtime *runtime, covey_pool *pool)
{
    const covey_pool_options *options = &pool->options;
    pool->stations = covey_allocate_zeroed(&runtime->options.allocator,
                                           runtime->options.threads + 1, sizeof *pool->stations);
    if (!pool->stations)
        return covey_runtime_out_of_memory(runtime);
    for (uint32_t i = 0; i <= runtime->options.threads; i++) {
        pool->spaces[i] =
            covey_allocate_zeroed(&runtime->options.allocator, 1, options->worker_size);
        if (!pool->spaces[i])
            return covey_runtime_out_of_memory(runtime);
    }
    pool->handlers[0] = (covey_handler){options->request, .one = covey_clerk_forward};
    pool->handlers[1] = (covey_handler){&covey_cancel_type, .one = covey_clerk_forward};
    covey_service front = {sizeof front, options->name, pool->handlers,
                           .handler_count = COVEY_COUNT(pool->handlers)};
    covey_status status = covey_runtime_add_type(runtime, options->answer);
    if (status == COVEY_OK)
        status = covey_runtime_add_service(runtime, &front, NULL, COVEY_NOBODY, &pool->id);
    return status;
}

covey_status covey_runtime_add_pool(covey_runtime *runtime, const covey_pool_options *options,
                                    const void *settings, covey_id *id)
{
    covey_pool_options copy;
    if (!options || !id || !covey_copy_sized(&copy, sizeof copy, options) || !copy.work ||
        !copy.delay)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "a pool needs its struct_size, a `work` function, a delay of 1 or "
                               "more and a place for its id");
    covey_pool *pool = covey_allocate_zeroed(&runtime->options.allocator, 1, sizeof *pool);
    if (!pool)
        return covey_runtime_out_of_memory(runtime);
    pool->options = copy;
    pool->settings = settings;
    covey_status status = set_up(runtime, pool);
    if (status != COVEY_OK) {
        covey_pool_free(pool, &runtime->options.allocator);
        return status;
    }
    runtime->kinds[covey_id_kind(pool->id)].pool = pool;
    *id = pool->id;
    return COVEY_OK;
}
