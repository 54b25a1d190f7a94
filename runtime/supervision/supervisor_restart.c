#include "runtime/supervision/supervisor_restart.h"

#include "runtime/context.h"
#include "runtime/registry.h"
#include "runtime/supervision/monitors.h"

#include <string.h>

static covey_status cancel_requests(covey_runtime *runtime, covey_id who)
{
    covey_status status = COVEY_OK;
    for (uint32_t kind = 1; status == COVEY_OK && kind < runtime->kind_count; kind++)
        if (runtime->kinds[kind].pool && runtime->errands.first)
            status = covey_errands_note_cancel(runtime, runtime->kinds[kind].pool, who);
    return status;
}

static covey_status clean_actor(covey_runtime *runtime, const covey_kind *kind, covey_id who)
{
    const covey_child *child = &covey_ward_of(runtime, who)->child;
    covey_page *page = covey_table_page(covey_table_of(runtime, who), who);
    size_t size = kind->record->size, lane = covey_id_lane(who);
    void *state = covey_page_record(page, size, (uint32_t)lane);
    covey_desk *desk = &runtime->shards[0].desk; /* which is idle between rounds */
    if (!covey_reserve(&runtime->options.allocator, &desk->states, &desk->states_capacity, size + 1,
                       1))
        return covey_runtime_out_of_memory(runtime);
    const void *wreck = memcpy(desk->states, state, size);
    const void *start = child->keeps_state ? wreck : child->state;
    if (start)
        memcpy(state, start, size);
    else
        memset(state, 0, size);
    if (child->salvage)
        child->salvage(state, wreck, who, kind->settings);
    if (page->annexes && !child->keeps_annex)
        memset(page->annexes + lane * kind->annex->size, 0, kind->annex->size);
    return COVEY_OK;
}

static void clean_service(covey_runtime *runtime, covey_id who)
{
    uint32_t kind = covey_id_kind(who);
    covey_registry_reset_service(runtime, kind);
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        covey_table_clear(&runtime->shards[shard].shares[kind].table, &runtime->options.allocator);
    covey_ties *ties = &runtime->supervision.ties;
    for (const covey_tie *past;
         (past = covey_ties_seek(ties, (covey_tie){who, .sort = COVEY_RESTARTED_AT}));)
        covey_ties_remove(ties, *past);
}

covey_status covey_restart_now(covey_runtime *runtime, const covey_fate *fate)
{
    covey_id who = fate->who;
    const covey_kind *kind = &runtime->kinds[covey_id_kind(who)];
    const covey_tie *restarts =
        covey_ties_add(&runtime->supervision.ties, &runtime->options.allocator,
                       (covey_tie){covey_name_of_kind(kind), COVEY_RESTART_COUNT, .count = 1});
    if (!restarts)
        return covey_runtime_out_of_memory(runtime);
    covey_status status = cancel_requests(runtime, who);
    if (kind->pool)
        covey_pool_replace_worker(runtime, kind->pool, restarts->count);
    else if (kind->service.name)
        clean_service(runtime, who);
    else if (status == COVEY_OK)
        status = clean_actor(runtime, kind, who);
    covey_down news = covey_news_of(fate);
    covey_notify(runtime, who, COVEY_HOST, &covey_restarted_type, &news);
    if (covey_handler_of(kind, &covey_restarted_type))
        covey_notify(runtime, COVEY_RESTART, who, &covey_restarted_type, &news);
    else if (covey_handler_of(kind, &covey_started_type))
        covey_notify(runtime, COVEY_RESTART, who, &covey_started_type, NULL);
    return status;
}
