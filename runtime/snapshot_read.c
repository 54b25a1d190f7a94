#include "runtime/collector.h"
#include "runtime/effects.h"
#include "runtime/key.h"
#include "runtime/layout.h"
#include "runtime/registry.h"
#include "runtime/snapshot.h"

/* So that a moment, and any delay added to it, fits its 64 bits. */
#define MAX_TICK ((uint64_t)1 << 58)

/* A stored layout's fields, as a stretch of the reader's. */
typedef struct stored_layout {
    const covey_layout *layout;
    size_t first_field, field_count;
} stored_layout;

/* A snapshot is read twice: once to check it, and only then to apply it. After the first fault,
 * reads give zeros, which end every loop. */
typedef struct reader {
    covey_runtime *runtime;
    const unsigned char *at, *end;
    bool applying;
    covey_status status;
    uint64_t tick;

    /* What the snapshot's names mean in this runtime. */
    uint32_t kind_count; /* kind 0 included */
    covey_kind *kinds[COVEY_KINDS];
    uint64_t spawned[COVEY_KINDS];
    stored_layout records[COVEY_KINDS], annexes[COVEY_KINDS];
    covey_id *groups;
    size_t group_count, group_capacity;
    stored_layout *types;
    size_t type_count, type_capacity;
    const covey_field **fields;
    size_t field_count, field_capacity;
    covey_blob *blobs; /* made while checking, and garbage if that fails */
    size_t blob_count, blob_capacity;

    alignas(16) unsigned char record[COVEY_MAX_LAYOUT_SIZE];
} reader;

static void stop(reader *in, covey_status status)
{
    if (status != COVEY_OK && in->status == COVEY_OK) {
        in->status = status;
        in->at = in->end;
    }
}

static bool require(reader *in, bool sound)
{
    if (!sound && in->status == COVEY_OK)
        stop(in, covey_error_set(&in->runtime->error, COVEY_ERROR_INPUT,
                                 "the snapshot contradicts itself; it was not written by covey"));
    return in->status == COVEY_OK;
}

static void refuse(reader *in, const char *what, const char *name)
{
    if (in->status == COVEY_OK)
        stop(in, covey_error_set(&in->runtime->error, COVEY_ERROR_INPUT,
                                 "the snapshot has %s '%s' that is missing or different here; "
                                 "restore it where the same behaviours are registered",
                                 what, name));
}

static bool have_memory(reader *in, bool have)
{
    if (!have && in->status == COVEY_OK)
        stop(in, covey_runtime_out_of_memory(in->runtime));
    return in->status == COVEY_OK;
}

static bool reserve(reader *in, void *array, size_t *capacity, size_t count, size_t size)
{
    return have_memory(
        in, covey_reserve(&in->runtime->options.allocator, array, capacity, count, size));
}

static inline uint64_t get(reader *in, uint32_t width)
{
    uint64_t value = 0;
    if ((size_t)(in->end - in->at) < width) {
        require(in, false);
        return 0;
    }
    for (uint32_t i = 0; i < width; i++)
        value |= (uint64_t)in->at[i] << (8 * i);
    in->at += width;
    return value;
}

static void get_name(reader *in, char name[COVEY_MAX_NAME + 1])
{
    size_t length = (size_t)get(in, 1);
    for (size_t i = 0; i < length; i++)
        name[i] = (char)get(in, 1);
    name[length] = '\0';
    require(in, length && strlen(name) == length);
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
    return (id & ~((covey_id)COVEY_MAX_BEHAVIOURS << 32)) |
           covey_actor_id(in->kinds[kind]->first, 0);
}

static covey_blob get_handle(reader *in)
{
    uint64_t place = get(in, 8);
    return require(in, place <= in->blob_count) && place ? in->blobs[place - 1] : 0;
}

static void get_blob(reader *in)
{
    covey_blobs *blobs = &in->runtime->blobs;
    char name[COVEY_MAX_NAME + 1];
    get_name(in, name);
    uint64_t size = get(in, 8);
    const covey_blob_class *known = covey_blob_class_called(blobs, name);
    if (!known) {
        refuse(in, "a blob type", name);
        return;
    }
    if (!require(in, size <= (size_t)(in->end - in->at)))
        return;
    const unsigned char *bytes = in->at;
    in->at += size;
    if (in->applying ||
        !reserve(in, &in->blobs, &in->blob_capacity, in->blob_count + 1, sizeof *in->blobs))
        return;
    void *object = NULL;
    covey_status status =
        known->type->load(&object, bytes, size, known->settings, blobs->allocator);
    if (have_memory(in, status != COVEY_ERROR_MEMORY) && require(in, status == COVEY_OK)) {
        in->blobs[in->blob_count] = covey_blob_new(blobs, known->type, object, size);
        have_memory(in, in->blobs[in->blob_count++]);
    }
}

static uint64_t get_element(reader *in, covey_field_type type)
{
    if (type == COVEY_BLOB)
        return get_handle(in);
    return type == COVEY_ID ? get_id(in) : get(in, covey_field_width(type));
}

static stored_layout get_fields(reader *in, const covey_layout *layout)
{
    stored_layout stored = {layout, in->field_count, 0};
    for (uint64_t left = get(in, 4); left && in->status == COVEY_OK; left--) {
        char name[COVEY_MAX_NAME + 1];
        get_name(in, name);
        uint64_t type = get(in, 1);
        uint64_t elements = get(in, 4);
        const covey_field *field = layout ? covey_field_called(layout, name) : NULL;
        if (!field || type != field->type ||
            elements != field->size / covey_field_width(field->type)) {
            refuse(in, "a field", name);
        } else if (reserve(in, &in->fields, &in->field_capacity, in->field_count + 1,
                           sizeof(const covey_field *))) {
            in->fields[in->field_count++] = field;
            stored.field_count++;
        }
    }
    return stored;
}

/* Into `in->record`. A field that the snapshot does not have is zero. */
static void get_record(reader *in, const stored_layout *stored)
{
    memset(in->record, 0, stored->layout->size);
    for (size_t i = 0; i < stored->field_count; i++) {
        const covey_field *field = in->fields[stored->first_field + i];
        uint32_t width = covey_field_width(field->type);
        for (uint32_t at = field->offset; at < field->offset + field->size; at += width)
            covey_element_store(in->record + at, width, get_element(in, field->type));
    }
}

static void get_kind(reader *in)
{
    char name[COVEY_MAX_NAME + 1];
    get_name(in, name);
    covey_kind *kind = covey_kind_called(in->runtime, name);
    bool is_service = get(in, 1);
    uint64_t spawned = get(in, 8);
    covey_blob bulletin = get_handle(in);
    if (!kind || is_service != (kind->service.name != NULL)) {
        refuse(in, is_service ? "a service" : "a behaviour", name);
        return;
    }
    /* With no kind twice, there cannot be more of them than the runtime has room for. */
    for (uint32_t earlier = 1; earlier < in->kind_count; earlier++)
        require(in, in->kinds[earlier] != kind);
    if (!require(in, spawned <= (is_service ? 0 : UINT32_MAX)))
        return;
    in->kinds[in->kind_count] = kind;
    in->spawned[in->kind_count] = spawned;
    in->records[in->kind_count] = get_fields(in, kind->record);
    in->annexes[in->kind_count++] = get_fields(in, kind->annex);
    if (in->applying) {
        kind->spawned = spawned;
        kind->bulletin = bulletin;
    }
}

static void get_group(reader *in)
{
    char name[COVEY_MAX_NAME + 1];
    get_name(in, name);
    if (!reserve(in, &in->groups, &in->group_capacity, in->group_count + 1, sizeof *in->groups))
        return;
    covey_id *group = &in->groups[in->group_count++];
    *group = COVEY_ID_GROUP;
    if (in->applying)
        stop(in, covey_runtime_group(in->runtime, name, group));
}

static void get_type(reader *in)
{
    char name[COVEY_MAX_NAME + 1];
    get_name(in, name);
    const covey_layout *type = covey_type_called(in->runtime, name);
    if (!type)
        refuse(in, "a message type", name);
    else if (reserve(in, &in->types, &in->type_capacity, in->type_count + 1, sizeof *in->types))
        in->types[in->type_count++] = get_fields(in, type);
}

static void get_list(reader *in, void (*get_item)(reader *))
{
    for (uint64_t left = get(in, 4); left && in->status == COVEY_OK; left--)
        get_item(in);
}

static void get_annexes(reader *in, const stored_layout *stored, const covey_table *table,
                        covey_id first, uint32_t count)
{
    if (!require(in, stored->field_count) || !stored->layout)
        return;
    size_t size = stored->layout->size;
    unsigned char *annexes = NULL;
    if (in->applying) {
        annexes = covey_page_annexes(covey_table_page(table, first),
                                     &in->runtime->options.allocator, size);
        have_memory(in, annexes);
    }
    for (size_t lane = covey_id_lane(first), end = lane + count; lane < end; lane++) {
        get_record(in, stored);
        if (annexes)
            memcpy(annexes + lane * size, in->record, size);
    }
}

static void get_stretch(reader *in, uint32_t stored_kind, covey_id first, uint32_t count)
{
    covey_runtime *runtime = in->runtime;
    const covey_allocator *allocator = &runtime->options.allocator;
    covey_kind *kind = in->kinds[stored_kind];
    covey_table *table =
        &runtime->shards[covey_shard_of(runtime, first)].shares[covey_id_kind(kind->first)].table;
    uint64_t streams = get(in, 1);
    for (uint32_t i = 0; i < count; i++) {
        get_record(in, &in->records[stored_kind]);
        if (in->applying &&
            !have_memory(in, covey_table_put(table, allocator, first + i, 1, in->record)))
            return;
    }
    if (in->applying && !kind->service.name)
        kind->population += count;
    if (get(in, 1))
        get_annexes(in, &in->annexes[stored_kind], table, first, count);
    while (streams) {
        uint32_t stream = covey_take_lowest(&streams);
        uint64_t unused[COVEY_PAGE_SIZE], *draws = unused;
        if (in->applying)
            draws = covey_page_draws(covey_table_page(table, first), allocator, stream);
        have_memory(in, draws);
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
    for (uint64_t left = get(in, 8); left && in->status == COVEY_OK; left--) {
        covey_id actor = get_id(in);
        if (in->applying && covey_runtime_state(in->runtime, actor))
            stop(in, covey_runtime_join(in->runtime, group, actor));
    }
}

static void get_entry(reader *in, covey_moment moment)
{
    covey_id from = get_id(in);
    covey_id to = get_id(in);
    uint64_t index = get(in, 4);
    if (!require(in, index < in->type_count && moment >= covey_moment_of(in->tick + 1, 0)))
        return;
    const covey_layout *type = in->types[index].layout;
    if (from == COVEY_CLOCK) {
        uint32_t every = (uint32_t)get(in, 4);
        if (require(in, type->size == 0) && in->applying)
            stop(in, covey_file_timer(in->runtime, moment, to, type, every));
        return;
    }
    get_record(in, &in->types[index]);
    if (in->applying)
        stop(in,
             covey_file_message(in->runtime, moment, &(covey_message){from, to, type, in->record}));
}

static void get_errand(reader *in)
{
    const covey_kind *kind = covey_service_named_by(in->runtime, get_id(in));
    const covey_pool *pool = kind ? kind->pool : NULL;
    covey_id sender = get_id(in);
    uint64_t due = get(in, 8);
    uint64_t index = get(in, 4);
    bool sound = pool && index < in->type_count && in->types[index].layout == pool->options.request;
    if (!require(in, sound) || !sound)
        return;
    get_record(in, &in->types[index]);
    if (in->applying)
        stop(in, covey_errands_add(in->runtime, pool, sender, due, in->record));
}

static void get_tie(reader *in)
{
    covey_runtime *runtime = in->runtime;
    covey_tie tie = {.owner = get_id(in)};
    tie.sort = (uint32_t)get(in, 1);
    tie.other = tie.sort == COVEY_RESTARTED_AT ? get(in, 8) : get_id(in);
    tie.count = get(in, 8);
    if (require(in, tie.sort < COVEY_TIE_SORTS) && in->applying)
        have_memory(in,
                    covey_ties_add(&runtime->supervision.ties, &runtime->options.allocator, tie));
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
    in->group_count = in->type_count = in->field_count = 0;
    get_list(in, get_blob);
    get_list(in, get_kind);
    get_list(in, get_group);
    get_list(in, get_type);
    for (uint32_t kind = 1; kind < in->kind_count; kind++)
        get_records(in, kind);
    for (size_t group = 0; group < in->group_count; group++)
        get_members(in, in->groups[group]);
    for (covey_moment moment; (moment = get(in, 8));)
        get_entry(in, moment);
    for (uint64_t left = get(in, 8); left && in->status == COVEY_OK; left--)
        get_errand(in);
    while (in->at < in->end)
        get_tie(in);
}

/* Leaves the reader between the version and the checksum. */
static covey_status open_snapshot(reader *in, const unsigned char *bytes, size_t size)
{
    covey_error *error = &in->runtime->error;
    if (!bytes || size < COVEY_SNAPSHOT_MAGIC_SIZE + 4 + 8 ||
        memcmp(bytes, COVEY_SNAPSHOT_MAGIC, COVEY_SNAPSHOT_MAGIC_SIZE) != 0)
        return covey_error_set(error, COVEY_ERROR_INPUT, "these bytes are not a covey snapshot");
    in->end = bytes + size;
    in->at = in->end - 8;
    uint64_t checksum = get(in, 8);
    in->at = bytes + COVEY_SNAPSHOT_MAGIC_SIZE;
    in->end -= 8;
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
    in->runtime = runtime;
    in->status = open_snapshot(in, bytes, size);
    const unsigned char *body = in->at;
    for (int pass = 0; pass < 2 && in->status == COVEY_OK; pass++) {
        in->applying = pass == 1;
        in->at = body;
        get_runtime(in);
    }
    covey_status status = in->status;
    if (status != COVEY_OK && in->applying) {
        runtime->broken = true;
        runtime->breakage = runtime->error;
    }
    if (status == COVEY_OK)
        covey_collect_blobs(runtime);
    covey_release(allocator, in->blobs);
    covey_release(allocator, in->groups);
    covey_release(allocator, in->types);
    covey_release(allocator, in->fields);
    covey_release(allocator, in);
    return status;
}
