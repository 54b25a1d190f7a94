/* Turns the records of the messages' channel back into mail. */
#include <covey/capture.h>
#include <covey/reflect.h>
#include <covey/service.h>

#include <string.h>

#include "sim/io/diagnostics.h"
#include "sim/trace/capture_write.h"
#include "sim/trace/mcap/mcap.h"
#include "sim/trace/reader.h"

/* The names and layouts that captured messages refer to, held by a runtime with no actors. */

typedef struct covey_blob_stand_in covey_blob_stand_in;

/* Starts as zeros but for the store's allocator. */
typedef struct covey_legend {
    covey_read_arena store;
    covey_runtime *runtime; /* NULL until a legend has been read */
    covey_cursor source;
    covey_layout *types;
    size_t type_count;
    covey_blob_stand_in *blob_types;
} covey_legend;

/* Each of these is COVEY_OK, COVEY_ERROR_INPUT or COVEY_ERROR_MEMORY. */

/* Replaces the legend, unless it is the same. */
covey_status covey_legend_read(covey_legend *legend, covey_cursor source);
/* Takes a blob's description, and makes one that answers to it. */
covey_status covey_legend_take_blob(covey_legend *legend, covey_cursor *span, covey_blob *blob);

void covey_legend_release(covey_legend *legend);

struct covey_capture {
    covey_trace_cursor walk;
    covey_legend legend;
    covey_mail mail;
    covey_id from[COVEY_MAX_RUN], to[COVEY_MAX_RUN];
    unsigned char *messages;
    size_t capacity;
};

covey_status covey_capture_open(covey_capture **capture, const covey_trace *trace, uint64_t from,
                                uint64_t until, covey_error *error)
{
    if (!capture || !trace)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "reading messages needs a trace, and a place for the capture");
    *capture = NULL;
    const covey_trace_facts *facts = &trace->facts;
    if (!facts->has_messages)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "%s has no captured messages; replay it with a tap instead",
                               facts->path);
    covey_capture *made = covey_allocate_zeroed(&trace->store.allocator, 1, sizeof *made);
    if (!made)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    made->legend.store.allocator = trace->store.allocator;
    /* A recording that was cut short may have part of one more tick. */
    uint64_t last = facts->last_tick + (facts->failure != NULL);
    covey_status status =
        covey_trace_cursor_open(&made->walk, trace, COVEY_TOPIC_BIT(COVEY_TOPIC_MESSAGES), from,
                                until < last ? until : last, error);
    if (status == COVEY_OK)
        *capture = made;
    else
        covey_capture_close(made);
    return status;
}

void covey_capture_close(covey_capture *capture)
{
    if (!capture)
        return;
    const covey_allocator allocator = capture->legend.store.allocator;
    covey_trace_cursor_close(&capture->walk);
    covey_legend_release(&capture->legend);
    covey_release(&allocator, capture->messages);
    covey_release(&allocator, capture);
}

covey_runtime *covey_capture_names(const covey_capture *capture)
{
    return capture->legend.runtime;
}

static bool take_ids(covey_cursor *span, covey_id *ids, uint32_t count)
{
    uint64_t form = covey_cursor_get(span, 1);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = i == 0 || form == COVEY_IDS_LISTED ? covey_cursor_get(span, sizeof *ids)
                                                    : ids[i - 1] + (form == COVEY_IDS_CONSECUTIVE);
    return form <= COVEY_IDS_LISTED;
}

static covey_status take_planes(covey_capture *capture, covey_cursor *span,
                                const covey_field *field)
{
    const size_t count = capture->mail.count, stride = capture->mail.type->size;
    uint32_t width = covey_field_width(field->type);
    const unsigned char *flags = covey_cursor_take(span, (field->size + 7) / 8).at;
    for (uint32_t plane = 0; !span->failed && plane < field->size; plane++) {
        size_t varies = flags[plane / 8] >> plane % 8 & 1;
        const unsigned char *in = covey_cursor_take(span, varies ? count : 1).at;
        unsigned char *out = capture->messages + covey_plane_offset(field, width, plane);
        for (size_t lane = 0; !span->failed && lane < count; lane++)
            out[lane * stride] = in[lane * varies];
    }
    return span->failed ? COVEY_ERROR_INPUT : COVEY_OK;
}

static covey_status take_blobs(covey_capture *capture, covey_cursor *span, const covey_field *field)
{
    covey_status status = COVEY_OK;
    for (size_t lane = 0; lane < capture->mail.count; lane++) {
        unsigned char *out = capture->messages + lane * capture->mail.type->size + field->offset;
        for (size_t at = 0; status == COVEY_OK && at < field->size; at += sizeof(covey_blob)) {
            covey_blob blob = 0;
            status = covey_legend_take_blob(&capture->legend, span, &blob);
            memcpy(out + at, &blob, sizeof blob);
        }
    }
    return status;
}

static covey_status take_messages(covey_capture *capture, covey_cursor *span)
{
    const covey_layout *type = capture->mail.type;
    /* A step of the empty runtime frees the blobs of earlier mail. */
    covey_status status = covey_runtime_step(capture->legend.runtime, 1);
    if (!covey_reserve(&capture->legend.store.allocator, &capture->messages, &capture->capacity,
                       (size_t)capture->mail.count * type->size + 1, 1))
        return COVEY_ERROR_MEMORY;
    capture->mail.messages = capture->messages;
    for (uint32_t i = 0; status == COVEY_OK && i < type->field_count; i++)
        status = (type->fields[i].type == COVEY_BLOB ? take_blobs : take_planes)(capture, span,
                                                                                 &type->fields[i]);
    return status == COVEY_OK && (span->left || span->failed) ? COVEY_ERROR_INPUT : status;
}

static covey_status take_mail(covey_capture *capture, covey_cursor *span, uint64_t tick)
{
    covey_mail *mail = &capture->mail;
    *mail = (covey_mail){.mark.tick = tick, .from = capture->from, .to = capture->to};
    mail->mark.phase = (uint32_t)covey_cursor_get(span, 1);
    mail->mark.round = covey_cursor_get(span, 8);
    mail->mark.index = covey_cursor_get(span, 8);
    uint64_t outcome = covey_cursor_get(span, 1);
    uint64_t type = covey_cursor_get(span, 4);
    mail->count = (uint32_t)covey_cursor_get(span, 2);
    if (mail->mark.phase >= COVEY_PHASES || outcome > COVEY_MAIL_LOST ||
        type >= capture->legend.type_count || !mail->count || mail->count > COVEY_MAX_RUN ||
        !take_ids(span, capture->from, mail->count) || !take_ids(span, capture->to, mail->count))
        return COVEY_ERROR_INPUT;
    mail->outcome = (covey_outcome)outcome;
    mail->type = &capture->legend.types[type];
    return take_messages(capture, span);
}

covey_status covey_capture_next(covey_capture *capture, const covey_mail **mail, covey_error *error)
{
    *mail = NULL;
    for (;;) {
        covey_trace_record record;
        covey_status status = covey_trace_cursor_next(&capture->walk, &record, error);
        if (status != COVEY_OK || record.track == COVEY_TOPIC_COUNT)
            return status;
        covey_cursor span = {record.data, .left = record.size};
        uint64_t sort = covey_cursor_get(&span, 1);
        if (sort == COVEY_CAPTURED_MAIL)
            status = take_mail(capture, &span, record.tick);
        else if (sort == COVEY_CAPTURED_LEGEND && span.left)
            status = covey_legend_read(&capture->legend, span);
        else
            status = COVEY_ERROR_INPUT;
        if (status == COVEY_ERROR_MEMORY)
            return covey_error_set(error, status, "out of memory");
        if (status != COVEY_OK)
            return covey_trace_refuse(capture->walk.trace, COVEY_TOPIC_MESSAGES, error);
        if (sort == COVEY_CAPTURED_MAIL) {
            *mail = &capture->mail;
            return COVEY_OK;
        }
    }
}

#define LONGEST_NAME 255
#define LEAST_TYPE_SIZE 9   /* in a record: a name of one byte, and a count of fields */
#define LEAST_FIELD_SIZE 10 /* a name, a type and a size */

struct covey_blob_stand_in {
    covey_blob_type type;
    covey_blob_stand_in *next;
};

void covey_legend_release(covey_legend *legend)
{
    covey_runtime_destroy(legend->runtime);
    covey_read_arena_clear(&legend->store);
    *legend = (covey_legend){.store.allocator = legend->store.allocator};
}

static bool spells(covey_cursor text, const char *name)
{
    return text.left == strlen(name) && memcmp(text.at, name, text.left) == 0;
}

static covey_status keep_name(covey_legend *legend, covey_cursor text, const char **name)
{
    if (!text.left || text.left > LONGEST_NAME || memchr(text.at, 0, text.left))
        return COVEY_ERROR_INPUT;
    char *copy = covey_read_arena_alloc(&legend->store, text.left + 1);
    *name = copy ? memcpy(copy, text.at, text.left) : NULL;
    return copy ? COVEY_OK : COVEY_ERROR_MEMORY;
}

/* ---- Names ---- */

/* Registering in the recorded order gives the recorded ids. */
static covey_status read_names(covey_legend *legend, covey_cursor list)
{
    covey_status status = COVEY_OK;
    while (status == COVEY_OK && list.left) {
        uint64_t nature = covey_cursor_get(&list, 1);
        const char *name = NULL;
        covey_id id;
        status = keep_name(legend, covey_mcap_take_list(&list), &name);
        if (status != COVEY_OK)
            break;
        covey_behaviour behaviour = {sizeof behaviour, .name = name};
        covey_service service = {sizeof service, .name = name};
        if (nature == COVEY_NATURE_GROUP)
            status = covey_runtime_group(legend->runtime, name, &id);
        else if (nature == COVEY_NATURE_KIND)
            status = covey_runtime_register(legend->runtime, &behaviour, NULL, &id);
        else
            status = covey_runtime_add_service(legend->runtime, &service, NULL, COVEY_NOBODY, &id);
    }
    return status == COVEY_OK || status == COVEY_ERROR_MEMORY ? status : COVEY_ERROR_INPUT;
}

/* ---- Types ---- */

static covey_status read_field(covey_legend *legend, covey_cursor *span, covey_layout *type,
                               covey_field *field)
{
    covey_status status = keep_name(legend, covey_mcap_take_list(span), &field->name);
    field->type = (covey_field_type)covey_cursor_get(span, 1);
    field->size = (uint32_t)covey_cursor_get(span, 4);
    field->offset = type->size;
    uint32_t width = covey_field_width(field->type);
    if (!width || !field->size || field->size % width ||
        field->size > COVEY_MAX_LAYOUT_SIZE - type->size)
        return COVEY_ERROR_INPUT;
    type->size += field->size;
    return status;
}

static covey_status read_type(covey_legend *legend, covey_cursor *span, covey_layout *type)
{
    covey_status status = keep_name(legend, covey_mcap_take_list(span), &type->name);
    type->field_count = (uint32_t)covey_cursor_get(span, 4);
    if (type->field_count > span->left / LEAST_FIELD_SIZE)
        return COVEY_ERROR_INPUT;
    covey_field *fields =
        covey_read_arena_alloc(&legend->store, type->field_count * sizeof *fields);
    type->fields = fields;
    if (!fields)
        return COVEY_ERROR_MEMORY;
    for (uint32_t i = 0; status == COVEY_OK && i < type->field_count; i++)
        status = read_field(legend, span, type, &fields[i]);
    /* This is only so that it can be found by name, which the runtime's own types already can. */
    if (status == COVEY_OK && covey_runtime_add_type(legend->runtime, type) == COVEY_ERROR_MEMORY)
        return COVEY_ERROR_MEMORY;
    return status;
}

static covey_status read_types(covey_legend *legend, covey_cursor *span)
{
    size_t count = covey_cursor_get(span, 4);
    if (count > span->left / LEAST_TYPE_SIZE)
        return COVEY_ERROR_INPUT;
    legend->types = covey_read_arena_alloc(&legend->store, count * sizeof *legend->types);
    covey_status status = legend->types ? COVEY_OK : COVEY_ERROR_MEMORY;
    while (status == COVEY_OK && legend->type_count < count)
        status = read_type(legend, span, &legend->types[legend->type_count++]);
    return status;
}

covey_status covey_legend_read(covey_legend *legend, covey_cursor source)
{
    if (legend->runtime && source.left == legend->source.left &&
        memcmp(source.at, legend->source.at, source.left) == 0)
        return COVEY_OK;
    covey_legend_release(legend);
    covey_runtime_options options = {sizeof options, .threads = 1,
                                     .allocator = legend->store.allocator};
    unsigned char *copy = covey_read_arena_alloc(&legend->store, source.left);
    covey_status status =
        copy ? covey_runtime_new(&legend->runtime, &options, NULL) : COVEY_ERROR_MEMORY;
    if (status == COVEY_OK)
        legend->source = (covey_cursor){memcpy(copy, source.at, source.left), .left = source.left};
    for (int list = 0; status == COVEY_OK && list < 2; list++)
        status = read_names(legend, covey_mcap_take_list(&source));
    if (status == COVEY_OK)
        status = read_types(legend, &source);
    if (status == COVEY_OK && (source.left || source.failed))
        status = COVEY_ERROR_INPUT;
    if (status != COVEY_OK)
        covey_legend_release(legend);
    return status;
}

/* ---- Blobs ---- */

static uint64_t recorded_digest(const void *object)
{
    return *(const uint64_t *)object;
}

static void release_digest(void *object, const covey_allocator *allocator)
{
    covey_release(allocator, object);
}

/* Nothing saves this runtime, so its blobs need only be named, digested and freed. */
static covey_status stand_in_for(covey_legend *legend, covey_cursor name,
                                 const covey_blob_type **type)
{
    covey_blob_stand_in *known = legend->blob_types;
    while (known && !spells(name, known->type.name))
        known = known->next;
    if (!known) {
        if (!(known = covey_read_arena_alloc(&legend->store, sizeof *known)))
            return COVEY_ERROR_MEMORY;
        *known = (covey_blob_stand_in){
            {sizeof known->type, .digest = recorded_digest, .release = release_digest},
            legend->blob_types};
        covey_status status = keep_name(legend, name, &known->type.name);
        if (status != COVEY_OK)
            return status;
        legend->blob_types = known;
    }
    *type = &known->type;
    return COVEY_OK;
}

static covey_status take_words(covey_legend *legend, covey_cursor *span, covey_blob *blob)
{
    uint64_t count = covey_cursor_get(span, 8);
    if (count > span->left / sizeof(uint32_t))
        return COVEY_ERROR_INPUT;
    uint32_t *words = covey_allocate(&legend->store.allocator, count + 1, sizeof *words);
    for (size_t i = 0; words && i < count; i++)
        words[i] = (uint32_t)covey_cursor_get(span, sizeof *words);
    *blob = words ? covey_blob_of_words(covey_runtime_blobs(legend->runtime), words, count) : 0;
    covey_release(&legend->store.allocator, words);
    return *blob ? COVEY_OK : COVEY_ERROR_MEMORY;
}

covey_status covey_legend_take_blob(covey_legend *legend, covey_cursor *span, covey_blob *blob)
{
    covey_cursor name = covey_mcap_take_list(span);
    *blob = 0;
    if (!name.left)
        return COVEY_OK;
    if (spells(name, "words"))
        return take_words(legend, span, blob);
    const covey_blob_type *type = NULL;
    covey_status status = stand_in_for(legend, name, &type);
    if (status != COVEY_OK)
        return status;
    uint64_t *digest = covey_allocate(&legend->store.allocator, 1, sizeof *digest);
    if (digest)
        *digest = covey_cursor_get(span, sizeof *digest);
    *blob = covey_blob_new(covey_runtime_blobs(legend->runtime), type, digest, sizeof *digest);
    return *blob ? COVEY_OK : COVEY_ERROR_MEMORY;
}
