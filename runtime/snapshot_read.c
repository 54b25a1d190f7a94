#include "runtime/collector.h"
#include "runtime/decoder.h"
#include "runtime/effects.h"
#include "runtime/journal.h"
#include "runtime/key.h"
#include "runtime/registry.h"
#include "runtime/snapshot.h"

/* So that a moment, and any delay added to it, fits its 64 bits. */
#define MAX_TICK ((uint64_t)1 << 58)

typedef struct listed_type {
    covey_stored_layout stored; /* with no layout if this runtime lacks it, or has it otherwise */
    const unsigned char *entry; /* its name and fields in the snapshot */
} listed_type;

/* A snapshot is read twice: once to check it, and only then to apply it. */
typedef struct reader {
    covey_decoder bytes; /* first, so that its callback can find the rest */
    covey_runtime *runtime;
    bool applying;
    uint64_t tick;

    /* What the snapshot's names mean in this runtime. */
    uint32_t kind_count; /* kind 0 included */
    covey_kind *kinds[COVEY_KINDS];
    uint64_t spawned[COVEY_KINDS];
    covey_stored_layout records[COVEY_KINDS], annexes[COVEY_KINDS];
    covey_id *groups;
    size_t group_count, group_capacity;
    listed_type *types;
    size_t type_count, type_capacity;
    covey_blob *blobs; /* made while checking, and garbage if that fails */
    size_t blob_count, blob_capacity;

    alignas(16) unsigned char record[COVEY_MAX_LAYOUT_SIZE];
} reader;

static inline uint64_t get(reader *in, uint32_t width)
{
    return covey_get(&in->bytes, width);
}

static inline bool require(reader *in, bool sound)
{
    return covey_require(&in->bytes, sound);
}

/* An id that meant nothing when it was saved is left as it is. */
static covey_id get_id(reader *in)
{
    covey_id id = get(in, 8);
    uint32_t kind = covey_id_kind(id);
    if ((id ^ COVEY_ID_GROUP) < in->group_count)
        return in->groups[id ^ COVEY_ID_GROUP];
    if (kind == 0 || kind >= in->kind_count)
        return id;
    return covey_id_with_kind(id, covey_id_kind(in->kinds[kind]->first));
}

static covey_blob get_handle(reader *in)
{
    uint64_t place = get(in, 8);
    return require(in, place <= in->blob_count) && place ? in->blobs[place - 1] : 0;
}

static uint64_t get_reference(covey_decoder *bytes, covey_field_type type)
{
    return (type == COVEY_ID ? get_id : get_handle)((reader *)bytes);
}

static void get_blob(reader *in)
{
    covey_blob blob = covey_get_blob(&in->bytes, &in->runtime->blobs, !in->applying);
    if (blob && covey_decoder_reserve(&in->bytes, &in->blobs, &in->blob_capacity,
                                      in->blob_count + 1, sizeof *in->blobs))
        in->blobs[in->blob_count++] = blob;
}

/* Into `in->record`. */
static void get_record(reader *in, const covey_stored_layout *stored)
{
    memset(in->record, 0, stored->layout->size);
    covey_get_records(&in->bytes, stored, in->record, 1);
}

static void get_kind(reader *in)
{
    covey_name name = covey_get_name(&in->bytes);
    covey_kind *kind = covey_kind_called(in->runtime, name.text);
    bool is_service = get(in, 1);
    uint64_t spawned = get(in, 8);
    covey_blob bulletin = get_handle(in);
    if (!kind || is_service != (kind->service.name != NULL)) {
        covey_decoder_lacks(&in->bytes, is_service ? "a service" : "a behaviour", name.text);
        return;
    }
    /* With no kind twice, there cannot be more of them than the runtime has room for. */
    for (uint32_t earlier = 1; earlier < in->kind_count; earlier++)
        require(in, in->kinds[earlier] != kind);
    if (!require(in, spawned <= (is_service ? 0 : UINT32_MAX)))
        return;
    in->kinds[in->kind_count] = kind;
    in->spawned[in->kind_count] = spawned;
    in->records[in->kind_count] = covey_get_fields(&in->bytes, kind->record);
    in->annexes[in->kind_count++] = covey_get_fields(&in->bytes, kind->annex);
    if (in->applying) {
        kind->spawned = spawned;
        kind->bulletin = bulletin;
    }
}

static void get_group(reader *in)
{
    covey_name name = covey_get_name(&in->bytes);
    if (!covey_decoder_reserve(&in->bytes, &in->groups, &in->group_capacity, in->group_count + 1,
                               sizeof *in->groups))
        return;
    covey_id *group = &in->groups[in->group_count++];
    *group = COVEY_ID_GROUP;
    if (in->applying)
        covey_decoder_stop(&in->bytes, covey_runtime_group(in->runtime, name.text, group));
}

/* Every type is listed, but few are in use between ticks. The others may since have changed or
 * gone. */
static void get_type(reader *in)
{
    listed_type listed = {.entry = in->bytes.at};
    const covey_layout *type = covey_type_called(in->runtime, covey_get_name(&in->bytes).text);
    if (!covey_skip_unfit_fields(&in->bytes, type))
        listed.stored = covey_get_fields(&in->bytes, type);
    if (covey_decoder_reserve(&in->bytes, &in->types, &in->type_capacity, in->type_count + 1,
                              sizeof *in->types))
        in->types[in->type_count++] = listed;
}

/* NULL after a fault. */
static const covey_stored_layout *use_type(reader *in, uint64_t index)
{
    if (!require(in, index < in->type_count))
        return NULL;
    if (in->types[index].stored.layout)
        return &in->types[index].stored;
    in->bytes.at = in->types[index].entry;
    covey_decoder_lacks(&in->bytes, "a message type", covey_get_name(&in->bytes).text);
    return NULL;
}

static void get_list(reader *in, void (*get_item)(reader *))
{
    for (uint64_t left = get(in, 4); left && in->bytes.status == COVEY_OK; left--)
        get_item(in);
}

static void get_annexes(reader *in, const covey_stored_layout *stored, const covey_table *table,
                        covey_id first, uint32_t count)
{
    if (!require(in, stored->field_count) || !stored->layout)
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

static void get_stretch(reader *in, uint32_t stored_kind, covey_id first, uint32_t count)
{
    covey_runtime *runtime = in->runtime;
    const covey_allocator *allocator = &runtime->options.allocator;
    covey_kind *kind = in->kinds[stored_kind];
    covey_table *table =
        &runtime->shards[covey_shard_of(runtime, first)].shares[covey_id_kind(kind->first)].table;
    uint64_t streams = get(in, 1);
    if (in->applying &&
        !covey_require_memory(&in->bytes, covey_table_put(table, allocator, first, count, NULL)))
        return;
    covey_get_records(&in->bytes, &in->records[stored_kind],
                      in->applying ? covey_table_record(table, first) : NULL, count);
    if (in->applying && !kind->service.name)
        kind->population += count;
    if (get(in, 1))
        get_annexes(in, &in->annexes[stored_kind], table, first, count);
    while (streams) {
        uint32_t stream = covey_take_lowest(&streams);
        uint64_t unused[COVEY_PAGE_SIZE], *draws = unused;
        if (in->applying)
            draws = covey_page_draws(covey_table_page(table, first), allocator, stream);
        covey_require_memory(&in->bytes, draws);
        for (uint32_t i = 0; draws && i < count; i++)
            draws[covey_id_lane(first) + i] = get(in, 8);
    }
}

/* How many actors the snapshot has spawned of the kind that a kind's records are about. */
static uint64_t numbers_given(const reader *in, const covey_kind *kind)
{
    for (uint32_t other = 1; other < in->kind_count; other++)
        if (in->kinds[other]->first == kind->first_record)
            return in->spawned[other];
    return 0;
}

static void get_records(reader *in, uint32_t stored_kind)
{
    const covey_kind *kind = in->kinds[stored_kind];
    uint64_t next = 0, end = numbers_given(in, kind);
    for (uint32_t count; (count = (uint32_t)get(in, 2));) {
        uint64_t number = get(in, 4);
        if (!require(in, number >= next && number + count <= end &&
                             covey_id_lane(number) + count <= COVEY_PAGE_SIZE))
            return;
        get_stretch(in, stored_kind, kind->first_record + number, count);
        next = number + count;
    }
}

static void get_members(reader *in, covey_id group)
{
    for (uint64_t left = get(in, 8); left && in->bytes.status == COVEY_OK; left--) {
        covey_id actor = get_id(in);
        if (in->applying && covey_runtime_state(in->runtime, actor))
            covey_decoder_stop(&in->bytes, covey_runtime_join(in->runtime, group, actor));
    }
}

static void get_entry(reader *in, covey_moment moment)
{
    covey_id from = get_id(in);
    covey_id to = get_id(in);
    const covey_stored_layout *stored = use_type(in, get(in, 4));
    if (!stored || !require(in, moment >= covey_moment_of(in->tick + 1, 0)))
        return;
    const covey_layout *type = stored->layout;
    if (from == COVEY_CLOCK) {
        uint32_t every = (uint32_t)get(in, 4);
        if (require(in, type->size == 0) && in->applying)
            covey_decoder_stop(&in->bytes, covey_file_timer(in->runtime, moment, to, type, every));
        return;
    }
    get_record(in, stored);
    if (in->applying)
        covey_decoder_stop(
            &in->bytes,
            covey_file_message(in->runtime, moment, &(covey_message){from, to, type, in->record}));
}

static void get_network(reader *in, covey_network network)
{
    covey_get_conditions(&in->bytes, &network);
    if (require(in, !covey_network_fault(in->runtime, &network)) && in->applying)
        covey_decoder_stop(&in->bytes, covey_mesh_set(in->runtime, &network));
}

static void get_partition(reader *in, covey_partition partition)
{
    partition.until = get(in, 8);
    if (require(in, !covey_partition_fault(in->runtime, &partition)) && in->applying)
        covey_decoder_stop(&in->bytes, covey_mesh_partition(in->runtime, &partition));
}

static void get_held(reader *in, covey_id from, covey_id to, const covey_stored_layout *stored)
{
    const covey_runtime *runtime = in->runtime;
    covey_held held = {.due = get(in, 8)};
    held.serial = get(in, 8);
    bool is_sound = stored && held.due >= covey_moment_of(in->tick + 1, 0) &&
                    (covey_table_of(runtime, from) || covey_service_named_by(runtime, from)) &&
                    (covey_table_of(runtime, to) || covey_service_named_by(runtime, to));
    if (!require(in, is_sound) || !is_sound)
        return;
    get_record(in, stored);
    held.message = (covey_message){from, to, stored->layout, in->record};
    if (in->applying)
        covey_require_memory(&in->bytes, covey_mesh_hold(in->runtime, &held));
}

static void get_of_mesh(reader *in, uint64_t sort)
{
    covey_id one = get_id(in);
    covey_id other = get_id(in);
    uint64_t place = get(in, 4);
    const covey_stored_layout *stored = place ? use_type(in, place - 1) : NULL;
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

static void get_errand(reader *in)
{
    const covey_kind *kind = covey_service_named_by(in->runtime, get_id(in));
    const covey_pool *pool = kind ? kind->pool : NULL;
    covey_id sender = get_id(in);
    uint64_t due = get(in, 8);
    const covey_stored_layout *stored = use_type(in, get(in, 4));
    bool sound = pool && stored && stored->layout == pool->options.request;
    if (!require(in, sound) || !sound)
        return;
    get_record(in, stored);
    if (in->applying)
        covey_decoder_stop(&in->bytes,
                           covey_errands_add(in->runtime, pool, sender, due, in->record));
}

static void get_tie(reader *in)
{
    covey_runtime *runtime = in->runtime;
    covey_tie tie = {.owner = get_id(in)};
    tie.sort = (uint32_t)get(in, 1);
    tie.other = tie.sort == COVEY_RESTARTED_AT ? get(in, 8) : get_id(in);
    tie.count = get(in, 8);
    if (require(in, tie.sort < COVEY_TIE_SORTS) && in->applying)
        covey_require_memory(&in->bytes, covey_ties_add(&runtime->supervision.ties,
                                                        &runtime->options.allocator, tie));
}

static void get_score(reader *in)
{
    covey_name name = covey_get_name(&in->bytes);
    uint64_t total = get(in, 8);
    covey_scorecard *card = covey_scorecard_called(&in->runtime->scores, name.text);
    if (card && in->applying)
        card->total = total;
}

static void get_runtime(reader *in)
{
    covey_runtime *runtime = in->runtime;
    uint64_t seed = get(in, 8), counters[COVEY_STORED_COUNTERS];
    in->tick = get(in, 8);
    require(in, in->tick < MAX_TICK);
    for (int counter = 0; counter < COVEY_STORED_COUNTERS; counter++)
        counters[counter] = get(in, 8);
    if (in->applying) {
        covey_runtime_empty(runtime);
        runtime->options.seed = seed;
        runtime->tick = in->tick;
        runtime->now = covey_moment_of(in->tick, COVEY_PHASES - 1);
        memcpy(runtime->shards[0].counters, counters, sizeof counters);
    }

    in->kind_count = 1;
    in->group_count = in->type_count = in->bytes.field_count = 0;
    get_list(in, get_blob);
    get_list(in, get_kind);
    get_list(in, get_group);
    get_list(in, get_type);
    for (uint32_t kind = 1; kind < in->kind_count; kind++)
        get_records(in, kind);
    for (size_t group = 0; group < in->group_count; group++)
        get_members(in, in->groups[group]);
    for (covey_moment moment; (moment = get(in, 8));)
        (moment <= COVEY_STORED_HELD ? get_of_mesh : get_entry)(in, moment);
    for (uint64_t left = get(in, 8); left && in->bytes.status == COVEY_OK; left--)
        get_errand(in);
    get_list(in, get_score);
    while (in->bytes.at < in->bytes.end)
        get_tie(in);
}

/* Leaves the reader between the version and the checksum. */
static covey_status open_snapshot(reader *in, const unsigned char *bytes, size_t size)
{
    covey_error *error = &in->runtime->error;
    if (!bytes || size < COVEY_SNAPSHOT_MAGIC_SIZE + 4 + 8 ||
        memcmp(bytes, COVEY_SNAPSHOT_MAGIC, COVEY_SNAPSHOT_MAGIC_SIZE) != 0)
        return covey_error_set(error, COVEY_ERROR_INPUT, "these bytes are not a covey snapshot");
    in->bytes.end = bytes + size;
    in->bytes.at = in->bytes.end - 8;
    uint64_t checksum = get(in, 8);
    in->bytes.at = bytes + COVEY_SNAPSHOT_MAGIC_SIZE;
    in->bytes.end -= 8;
    uint32_t version = (uint32_t)get(in, 4);
    if (version != COVEY_SNAPSHOT_VERSION)
        return covey_error_set(error, COVEY_ERROR_INPUT,
                               "the snapshot has format %u and this covey reads %d; upgrade covey",
                               version, COVEY_SNAPSHOT_VERSION);
    if (checksum != XXH3_64bits(bytes, size - 8))
        return covey_error_set(error, COVEY_ERROR_INPUT,
                               "the snapshot is damaged or cut short; its checksum is wrong");
    return COVEY_OK;
}

covey_status covey_runtime_restore(covey_runtime *runtime, const void *bytes, size_t size)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    reader *in = covey_allocate_zeroed(allocator, 1, sizeof *in);
    if (!in)
        return covey_runtime_out_of_memory(runtime);
    in->bytes = (covey_decoder){.subject = "snapshot",
                                .error = &runtime->error,
                                .allocator = allocator,
                                .get_reference = get_reference};
    in->runtime = runtime;
    bool was_deaf = covey_journal_deafen(runtime, true);
    in->bytes.status = open_snapshot(in, bytes, size);
    const unsigned char *body = in->bytes.at;
    for (int pass = 0; pass < 2 && in->bytes.status == COVEY_OK; pass++) {
        in->applying = pass == 1;
        in->bytes.at = body;
        get_runtime(in);
    }
    covey_status status = in->bytes.status;
    if (status != COVEY_OK && in->applying) {
        runtime->broken = true;
        runtime->breakage = runtime->error;
    }
    covey_journal_deafen(runtime, was_deaf);
    if (status == COVEY_OK) {
        covey_collect_blobs(runtime);
        covey_journal_restored(runtime, bytes, size);
    }
    covey_release(allocator, in->blobs);
    covey_release(allocator, in->groups);
    covey_release(allocator, in->types);
    covey_decoder_release(&in->bytes);
    covey_release(allocator, in);
    return status;
}
