/* Encodes the mail that a tap sees as records of a trace. capture_read.c decodes them. */
#include "sim/trace/mcap/mcap.h"
#include "sim/trace/recorder.h"

struct covey_capture_writer {
    covey_runtime *runtime;
    covey_recorder *recorder;
    covey_tap *tap;
    covey_buffer record;
    /* The types in the latest legend: the registered ones, and any others seen in this tick. */
    const covey_layout **types;
    size_t type_count, type_capacity;
    uint64_t tick; /* the tick of the latest legend */
};

static void write_record(covey_capture_writer *writer)
{
    covey_buffer *record = &writer->record;
    if (record->failed)
        covey_recorder_fail(writer->recorder, &(covey_error){COVEY_ERROR_MEMORY, "out of memory"});
    else
        covey_recorder_write(writer->recorder, COVEY_TOPIC_MESSAGES, writer->tick,
                             &(covey_mcap_bytes){record->bytes, record->size}, 1);
    record->size = 0;
}

/* ---- The legend ---- */

static void add_type(covey_capture_writer *writer, const covey_layout *type)
{
    if (covey_reserve(writer->record.allocator, &writer->types, &writer->type_capacity,
                      writer->type_count + 1, sizeof(const covey_layout *)))
        writer->types[writer->type_count++] = type;
    else
        writer->record.failed = true;
}

static void put_names(covey_capture_writer *writer,
                      covey_id (*listed)(const covey_runtime *, size_t))
{
    covey_mcap_length list = covey_mcap_begin_list(&writer->record);
    covey_id id;
    for (size_t i = 0; (id = listed(writer->runtime, i)); i++) {
        char name[COVEY_NAME_ROOM];
        const char *kind = covey_runtime_kind_name(writer->runtime, id);
        covey_buffer_put(&writer->record, 1, covey_runtime_nature(writer->runtime, id));
        covey_buffer_put_string(&writer->record,
                                kind ? kind
                                     : covey_runtime_name(writer->runtime, id, name, sizeof name));
    }
    covey_mcap_end(&writer->record, list, 0);
}

static void put_type(covey_buffer *record, const covey_layout *type)
{
    covey_buffer_put_string(record, type->name);
    covey_buffer_put(record, 4, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        covey_buffer_put_string(record, type->fields[i].name);
        covey_buffer_put(record, 1, type->fields[i].type);
        covey_buffer_put(record, 4, type->fields[i].size);
    }
}

static void write_legend(covey_capture_writer *writer)
{
    covey_buffer_put(&writer->record, 1, COVEY_CAPTURED_LEGEND);
    put_names(writer, covey_runtime_kind_at);
    put_names(writer, covey_runtime_group_at);
    covey_buffer_put(&writer->record, 4, writer->type_count);
    for (size_t i = 0; i < writer->type_count; i++)
        put_type(&writer->record, writer->types[i]);
    write_record(writer);
}

/* Returns the number of the mail's type in the legend. It first writes a new legend if the tick or
 * the type is new. */
static size_t type_number(covey_capture_writer *writer, const covey_mail *mail)
{
    bool is_new_tick = mail->mark.tick != writer->tick;
    if (is_new_tick) {
        writer->tick = mail->mark.tick;
        writer->type_count = 0;
        const covey_layout *type;
        for (size_t i = 0; (type = covey_runtime_type_at(writer->runtime, i)); i++)
            add_type(writer, type);
    }
    size_t number = 0;
    while (number < writer->type_count && writer->types[number] != mail->type)
        number++;
    bool is_new_type = number == writer->type_count;
    if (is_new_type)
        add_type(writer, mail->type);
    if (is_new_tick || is_new_type)
        write_legend(writer);
    return number;
}

/* ---- Mail ---- */

static void put_ids(covey_buffer *record, const covey_id *ids, uint32_t count)
{
    uint64_t unequal = 0, gaps = 0;
    for (uint32_t i = 0; i < count; i++) {
        unequal |= ids[i] ^ ids[0];
        gaps |= ids[i] ^ (ids[0] + i);
    }
    unsigned form = !unequal ? COVEY_IDS_SAME : !gaps ? COVEY_IDS_CONSECUTIVE : COVEY_IDS_LISTED;
    covey_buffer_put(record, 1, form);
    for (uint32_t i = 0; i < (form == COVEY_IDS_LISTED ? count : 1); i++)
        covey_buffer_put(record, 8, ids[i]);
}

static void gather_plane(unsigned char *restrict out, const unsigned char *in, size_t count,
                         size_t stride)
{
    size_t lane = 0;
    /* Eight bytes are collected for each store. */
    for (; lane + 8 <= count; lane += 8, in += 8 * stride) {
        uint64_t eight = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            eight |= (uint64_t)in[i * stride] << (8 * i);
        covey_pack(out + lane, 8, eight);
    }
    for (size_t i = 0; lane + i < count; i++)
        out[lane + i] = in[i * stride];
}

/* Many planes repeat a single byte, and a flag that says so is cheaper than compressing them. */
static void put_planes(covey_buffer *record, const covey_mail *mail, const covey_field *field)
{
    const unsigned char *messages = mail->messages;
    const size_t count = mail->count, flags_size = (field->size + 7) / 8;
    uint32_t width = covey_field_width(field->type);
    if (!covey_buffer_reserve(record, flags_size + count * field->size))
        return;
    unsigned char *flags = memset(record->bytes + record->size, 0, flags_size);
    record->size += flags_size;
    for (uint32_t plane = 0; plane < field->size; plane++) {
        unsigned char *out = record->bytes + record->size;
        gather_plane(out, messages + covey_plane_offset(field, width, plane), count,
                     mail->type->size);
        bool varies = memcmp(out, out + 1, count - 1) != 0;
        flags[plane / 8] |= (unsigned char)(varies << plane % 8);
        record->size += varies ? count : 1;
    }
}

static void put_blob(covey_capture_writer *writer, covey_blob blob)
{
    const covey_blobs *blobs = covey_runtime_blobs(writer->runtime);
    const char *type = covey_blob_type_name(blobs, blob);
    covey_buffer_put_string(&writer->record, type ? type : "");
    size_t count;
    const uint32_t *words = covey_blob_words(blobs, blob, &count);
    if (words) {
        covey_buffer_put(&writer->record, 8, count);
        for (size_t i = 0; i < count; i++)
            covey_buffer_put(&writer->record, 4, words[i]);
    } else if (type) {
        covey_buffer_put(&writer->record, 8, covey_blob_digest(blobs, blob));
    }
}

static void put_blobs(covey_capture_writer *writer, const covey_mail *mail,
                      const covey_field *field)
{
    for (size_t lane = 0; lane < mail->count; lane++) {
        const char *message = (const char *)mail->messages + lane * mail->type->size;
        for (uint32_t i = 0; i < field->size / sizeof(covey_blob); i++)
            put_blob(writer, covey_field_bits(field, message, i));
    }
}

static void write_mail(void *user, const covey_mail *mail)
{
    covey_capture_writer *writer = user;
    covey_buffer *record = &writer->record;
    size_t type = type_number(writer, mail);
    covey_buffer_put(record, 1, COVEY_CAPTURED_MAIL);
    covey_buffer_put(record, 1, mail->mark.phase);
    covey_buffer_put(record, 8, mail->mark.round);
    covey_buffer_put(record, 8, mail->mark.index);
    covey_buffer_put(record, 1, mail->outcome);
    covey_buffer_put(record, 4, type);
    covey_buffer_put(record, 2, mail->count);
    put_ids(record, mail->from, mail->count);
    put_ids(record, mail->to, mail->count);
    for (uint32_t i = 0; i < mail->type->field_count; i++) {
        const covey_field *field = &mail->type->fields[i];
        if (field->type == COVEY_BLOB)
            put_blobs(writer, mail, field);
        else
            put_planes(record, mail, field);
    }
    write_record(writer);
}

covey_capture_writer *covey_capture_writer_new(covey_runtime *runtime, covey_recorder *recorder)
{
    const covey_allocator *allocator = covey_runtime_allocator(runtime);
    covey_capture_writer *writer = covey_allocate(allocator, 1, sizeof *writer);
    if (!writer)
        return NULL;
    *writer = (covey_capture_writer){runtime, recorder, .record.allocator = allocator};
    covey_tap_options options = {sizeof options, write_mail, .user = writer};
    if (covey_runtime_add_tap(runtime, &options, &writer->tap) == COVEY_OK)
        return writer;
    covey_release(allocator, writer);
    return NULL;
}

void covey_capture_writer_destroy(covey_capture_writer *writer)
{
    if (!writer)
        return;
    const covey_allocator *allocator = writer->record.allocator;
    covey_runtime_remove_tap(writer->runtime, writer->tap);
    covey_buffer_clear(&writer->record);
    covey_release(allocator, writer->types);
    covey_release(allocator, writer);
}
