/* What waits in a snapshot: the calendar, the network's things and unanswered requests. */
#include "runtime/snapshot/restore_restorer.h"
#include "runtime/snapshot/save.h"

/* Into `in->record`. */
static void get_record(covey_restorer *in, const covey_stored_layout *stored, covey_id from)
{
    memset(in->record, 0, stored->layout->size);
    covey_get_records(&in->bytes, stored, in->record, 1);
    covey_require(&in->bytes,
                  covey_admits_records(in->customs, from, stored->layout, in->record, 1));
}

static void get_entry(covey_restorer *in, covey_moment moment)
{
    covey_id from = covey_get_stored_id(in);
    covey_id to = covey_get_stored_id(in);
    const covey_stored_layout *stored = covey_use_stored_type(in, covey_get(&in->bytes, 4));
    if (!stored || !covey_require(&in->bytes, moment >= covey_moment_of(in->tick + 1, 0)))
        return;
    const covey_layout *type = stored->layout;
    if (from == COVEY_CLOCK) {
        uint32_t every = (uint32_t)covey_get(&in->bytes, 4);
        if (covey_require(&in->bytes, type->size == 0) && in->applying)
            covey_decoder_stop(&in->bytes, covey_file_timer(in->runtime, moment, to, type, every));
        return;
    }
    get_record(in, stored, from);
    if (in->applying)
        covey_decoder_stop(
            &in->bytes,
            covey_file_message(in->runtime, moment, &(covey_message){from, to, type, in->record}));
}

static void get_network(covey_restorer *in, covey_network network)
{
    covey_get_conditions(&in->bytes, &network);
    if (covey_require(&in->bytes, !covey_network_fault(in->runtime, &network)) && in->applying)
        covey_decoder_stop(&in->bytes, covey_mesh_set(in->runtime, &network));
}

static void get_partition(covey_restorer *in, covey_partition partition)
{
    partition.until = covey_get(&in->bytes, 8);
    if (covey_require(&in->bytes, !covey_partition_fault(in->runtime, &partition)) && in->applying)
        covey_decoder_stop(&in->bytes, covey_mesh_partition(in->runtime, &partition));
}

static void get_held(covey_restorer *in, covey_id from, covey_id to,
                     const covey_stored_layout *stored)
{
    const covey_runtime *runtime = in->runtime;
    covey_held held = {.due = covey_get(&in->bytes, 8)};
    held.serial = covey_get(&in->bytes, 8);
    bool is_sound = stored && held.due >= covey_moment_of(in->tick + 1, 0) &&
                    (covey_table_of(runtime, from) || covey_service_named_by(runtime, from)) &&
                    (covey_table_of(runtime, to) || covey_service_named_by(runtime, to));
    if (!covey_require(&in->bytes, is_sound) || !is_sound)
        return;
    get_record(in, stored, from);
    held.message = (covey_message){from, to, stored->layout, in->record};
    if (in->applying)
        covey_require_memory(&in->bytes, covey_mesh_hold(in->runtime, &held));
}

static void get_of_mesh(covey_restorer *in, uint64_t sort)
{
    covey_id one = covey_get_stored_id(in);
    covey_id other = covey_get_stored_id(in);
    uint64_t place = covey_get(&in->bytes, 4);
    const covey_stored_layout *stored = place ? covey_use_stored_type(in, place - 1) : NULL;
    if (in->bytes.status != COVEY_OK)
        return;
    const covey_layout *type = stored ? stored->layout : NULL;
    if (sort == COVEY_STORED_NETWORK)
        get_network(in, (covey_network){sizeof(covey_network), one, other, .type = type});
    else if (sort == COVEY_STORED_PARTITION)
        get_partition(in, (covey_partition){sizeof(covey_partition), one, other, .type = type});
    else
        get_held(in, one, other, stored);
}

static void get_errand(covey_restorer *in)
{
    const covey_kind *kind = covey_service_named_by(in->runtime, covey_get_stored_id(in));
    const covey_pool *pool = kind ? kind->pool : NULL;
    covey_id sender = covey_get_stored_id(in);
    uint64_t due = covey_get(&in->bytes, 8);
    const covey_stored_layout *stored = covey_use_stored_type(in, covey_get(&in->bytes, 4));
    bool sound = pool && stored && stored->layout == pool->options.request;
    if (!covey_require(&in->bytes, sound) || !sound)
        return;
    get_record(in, stored, sender);
    if (in->applying)
        covey_decoder_stop(&in->bytes,
                           covey_errands_add(in->runtime, pool, sender, due, in->record));
}

void covey_restore_mail(covey_restorer *in)
{
    for (covey_moment moment; (moment = covey_get(&in->bytes, 8));)
        (moment <= COVEY_STORED_HELD ? get_of_mesh : get_entry)(in, moment);
    for (uint64_t left = covey_get(&in->bytes, 8); left && in->bytes.status == COVEY_OK; left--)
        get_errand(in);
}
