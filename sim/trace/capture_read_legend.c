#include "sim/trace/capture_read_legend.h"

#include <covey/service.h>

#include <string.h>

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
    covey_store_release(&legend->store);
    *legend = (covey_legend){.store.allocator = legend->store.allocator};
}

static bool spells(covey_mcap_span text, const char *name)
{
    return text.size == strlen(name) && memcmp(text.at, name, text.size) == 0;
}

static covey_status keep_name(covey_legend *legend, covey_mcap_span text, const char **name)
{
    if (!text.size || text.size > LONGEST_NAME || memchr(text.at, 0, text.size))
        return COVEY_ERROR_INPUT;
    char *copy = covey_store_take(&legend->store, text.size + 1);
    *name = copy ? memcpy(copy, text.at, text.size) : NULL;
    return copy ? COVEY_OK : COVEY_ERROR_MEMORY;
}

/* ---- Names ---- */

/* Registering in the recorded order gives the recorded ids. */
static covey_status read_names(covey_legend *legend, covey_mcap_span list)
{
    covey_status status = COVEY_OK;
    while (status == COVEY_OK && list.size) {
        uint64_t nature = covey_mcap_take(&list, 1);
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

static covey_status read_field(covey_legend *legend, covey_mcap_span *span, covey_layout *type,
                               covey_field *field)
{
    covey_status status = keep_name(legend, covey_mcap_take_list(span), &field->name);
    field->type = (covey_field_type)covey_mcap_take(span, 1);
    field->size = (uint32_t)covey_mcap_take(span, 4);
    field->offset = type->size;
    uint32_t width = covey_field_width(field->type);
    if (!width || !field->size || field->size % width ||
        field->size > COVEY_MAX_LAYOUT_SIZE - type->size)
        return COVEY_ERROR_INPUT;
    type->size += field->size;
    return status;
}

static covey_status read_type(covey_legend *legend, covey_mcap_span *span, covey_layout *type)
{
    covey_status status = keep_name(legend, covey_mcap_take_list(span), &type->name);
    type->field_count = (uint32_t)covey_mcap_take(span, 4);
    if (type->field_count > span->size / LEAST_FIELD_SIZE)
        return COVEY_ERROR_INPUT;
    covey_field *fields = covey_store_take(&legend->store, type->field_count * sizeof *fields);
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

static covey_status read_types(covey_legend *legend, covey_mcap_span *span)
{
    size_t count = covey_mcap_take(span, 4);
    if (count > span->size / LEAST_TYPE_SIZE)
        return COVEY_ERROR_INPUT;
    legend->types = covey_store_take(&legend->store, count * sizeof *legend->types);
    covey_status status = legend->types ? COVEY_OK : COVEY_ERROR_MEMORY;
    while (status == COVEY_OK && legend->type_count < count)
        status = read_type(legend, span, &legend->types[legend->type_count++]);
    return status;
}

covey_status covey_legend_read(covey_legend *legend, covey_mcap_span source)
{
    if (legend->runtime && source.size == legend->source.size &&
        memcmp(source.at, legend->source.at, source.size) == 0)
        return COVEY_OK;
    covey_legend_release(legend);
    covey_runtime_options options = {sizeof options, .threads = 1,
                                     .allocator = legend->store.allocator};
    unsigned char *copy = covey_store_take(&legend->store, source.size);
    covey_status status =
        copy ? covey_runtime_new(&legend->runtime, &options, NULL) : COVEY_ERROR_MEMORY;
    if (status == COVEY_OK)
        legend->source =
            (covey_mcap_span){memcpy(copy, source.at, source.size), .size = source.size};
    for (int list = 0; status == COVEY_OK && list < 2; list++)
        status = read_names(legend, covey_mcap_take_list(&source));
    if (status == COVEY_OK)
        status = read_types(legend, &source);
    if (status == COVEY_OK && (source.size || source.overrun))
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
static covey_status stand_in_for(covey_legend *legend, covey_mcap_span name,
                                 const covey_blob_type **type)
{
    covey_blob_stand_in *known = legend->blob_types;
    while (known && !spells(name, known->type.name))
        known = known->next;
    if (!known) {
        if (!(known = covey_store_take(&legend->store, sizeof *known)))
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

static covey_status take_words(covey_legend *legend, covey_mcap_span *span, covey_blob *blob)
{
    uint64_t count = covey_mcap_take(span, 8);
    if (count > span->size / sizeof(uint32_t))
        return COVEY_ERROR_INPUT;
    uint32_t *words = covey_allocate(&legend->store.allocator, count + 1, sizeof *words);
    for (size_t i = 0; words && i < count; i++)
        words[i] = (uint32_t)covey_mcap_take(span, sizeof *words);
    *blob = words ? covey_blob_of_words(covey_runtime_blobs(legend->runtime), words, count) : 0;
    covey_release(&legend->store.allocator, words);
    return *blob ? COVEY_OK : COVEY_ERROR_MEMORY;
}

covey_status covey_legend_take_blob(covey_legend *legend, covey_mcap_span *span, covey_blob *blob)
{
    covey_mcap_span name = covey_mcap_take_list(span);
    *blob = 0;
    if (!name.size)
        return COVEY_OK;
    if (spells(name, "words"))
        return take_words(legend, span, blob);
    const covey_blob_type *type = NULL;
    covey_status status = stand_in_for(legend, name, &type);
    if (status != COVEY_OK)
        return status;
    uint64_t *digest = covey_allocate(&legend->store.allocator, 1, sizeof *digest);
    if (digest)
        *digest = covey_mcap_take(span, sizeof *digest);
    *blob = covey_blob_new(covey_runtime_blobs(legend->runtime), type, digest, sizeof *digest);
    return *blob ? COVEY_OK : COVEY_ERROR_MEMORY;
}
