/* A snapshot's states, ledgers and members of groups. */
#include "runtime/snapshot/restore_restorer.h"

#include <string.h>

static void get_annexes(covey_restorer *in, const covey_stored_layout *stored,
                        const covey_table *table, covey_id first, uint32_t count)
{
    if (!covey_require(&in->bytes, stored->field_count) || !stored->layout)
        return;
    size_t size = stored->layout->size;
    unsigned char *annexes = NULL;
    if (in->applying) {
        annexes = covey_page_annexes(covey_table_page(table, first),
                                     &in->runtime->options.allocator, size);
        covey_require_memory(&in->bytes, annexes);
    }
    covey_get_records(&in->bytes, stored, annexes ? annexes + covey_id_lane(first) * size : NULL,
                      count);
}

static void check_records(covey_restorer *in, const covey_stored_layout *stored, covey_id first,
                          uint32_t count)
{
    const covey_layout *layout = stored->layout;
    if (!in->customs || !layout->size) {
        covey_get_records(&in->bytes, stored, NULL, count);
        return;
    }
    const uint32_t room = (uint32_t)(sizeof in->record / layout->size);
    for (uint32_t done = 0; done < count; done += room) {
        uint32_t some = count - done < room ? count - done : room;
        memset(in->record, 0, (size_t)some * layout->size);
        covey_get_records(&in->bytes, stored, in->record, some);
        covey_require(&in->bytes,
                      covey_admits_records(in->customs, first + done, layout, in->record, some));
    }
}

static void get_stretch(covey_restorer *in, uint32_t stored_kind, covey_id first, uint32_t count)
{
    covey_runtime *runtime = in->runtime;
    const covey_allocator *allocator = &runtime->options.allocator;
    covey_kind *kind = in->kinds[stored_kind];
    covey_table *table =
        &runtime->shards[covey_shard_of(runtime, first)].shares[covey_id_kind(kind->first)].table;
    uint64_t streams = covey_get(&in->bytes, 1);
    if (in->applying &&
        !covey_require_memory(&in->bytes, covey_table_put(table, allocator, first, count, NULL)))
        return;
    if (in->applying)
        covey_get_records(&in->bytes, &in->records[stored_kind], covey_table_record(table, first),
                          count);
    else
        check_records(in, &in->records[stored_kind], first, count);
    if (in->applying && !kind->service.name)
        kind->population += count;
    if (covey_get(&in->bytes, 1))
        get_annexes(in, &in->annexes[stored_kind], table, first, count);
    while (streams) {
        uint32_t stream = covey_take_lowest(&streams);
        uint64_t unused[COVEY_PAGE_SIZE], *draws = unused;
        if (in->applying)
            draws = covey_page_draws(covey_table_page(table, first), allocator, stream);
        covey_require_memory(&in->bytes, draws);
        for (uint32_t i = 0; draws && i < count; i++)
            draws[covey_id_lane(first) + i] = covey_get(&in->bytes, 8);
    }
}

/* How many actors the snapshot has spawned of the kind that a kind's records are about. */
static uint64_t numbers_given(const covey_restorer *in, const covey_kind *kind)
{
    for (uint32_t other = 1; other < in->kind_count; other++)
        if (in->kinds[other]->first == kind->first_record)
            return in->spawned[other];
    return 0;
}

static void get_records(covey_restorer *in, uint32_t stored_kind)
{
    const covey_kind *kind = in->kinds[stored_kind];
    uint64_t next = 0, end = numbers_given(in, kind);
    for (uint32_t count; (count = (uint32_t)covey_get(&in->bytes, 2));) {
        uint64_t number = covey_get(&in->bytes, 4);
        if (!covey_require(&in->bytes, number >= next && number + count <= end &&
                                           covey_id_lane(number) + count <= COVEY_PAGE_SIZE))
            return;
        get_stretch(in, stored_kind, kind->first_record + number, count);
        next = number + count;
    }
}

static void get_members(covey_restorer *in, covey_id group)
{
    for (uint64_t left = covey_get(&in->bytes, 8); left && in->bytes.status == COVEY_OK; left--) {
        covey_id actor = covey_get_stored_id(in);
        if (in->applying && covey_runtime_state(in->runtime, actor))
            covey_decoder_stop(&in->bytes, covey_runtime_join(in->runtime, group, actor));
    }
}

void covey_restore_actors(covey_restorer *in)
{
    for (uint32_t kind = 1; kind < in->kind_count; kind++)
        get_records(in, kind);
    for (size_t group = 0; group < in->group_count; group++)
        get_members(in, in->groups[group]);
}
