/* Writes each actor's state as CSV, which is the trajectory of a scenario that has no boids. There
 * is a column for each element of each field. Fields of different roles share a column if they have
 * the same name. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/field.h"
#include "sim/cli/common/csv_writer.h"
#include "sim/cli/run/outputs.h"

typedef struct column {
    const char *name;
    uint32_t index;
    bool is_array;
} column;

typedef struct columns {
    column *items;
    size_t count, capacity;
} columns;

/* ---- Roles and columns ---- */

/* A kind of actor is a role if and only if the world has the metric KIND.count. */
static bool is_role(const covey_world *world, covey_id kind)
{
    char metric[COVEY_NAME_ROOM + sizeof ".count"];
    size_t index;
    (void)snprintf(metric, sizeof metric, "%s.count",
                   covey_runtime_kind_name(covey_world_runtime(world), kind));
    return covey_world_find_metric(world, metric, &index, NULL) == COVEY_OK;
}

/* Returns the first role at or after kind `*index`, and moves `*index` past it. Returns
 * COVEY_NOBODY after the last. */
static covey_id next_role(const covey_world *world, size_t *index)
{
    covey_id kind;
    while ((kind = covey_runtime_kind_at(covey_world_runtime(world), (*index)++)) &&
           !is_role(world, kind))
        continue;
    return kind;
}

static uint32_t element_count(const covey_field *field)
{
    return field->type == COVEY_TEXT ? 1 : field->size / covey_field_width(field->type);
}

/* Returns the field that fills a column, or NULL if the layout has none. */
static const covey_field *field_for(const covey_layout *layout, column column)
{
    const covey_field *field = covey_field_called(layout, column.name);
    uint32_t count = field ? element_count(field) : 0;
    return column.index < count && column.is_array == (count > 1) ? field : NULL;
}

static bool add_field(columns *columns, const covey_field *field)
{
    uint32_t count = element_count(field), known = 0;
    for (size_t i = 0; i < columns->count; i++)
        known += columns->items[i].is_array == (count > 1) &&
                 strcmp(columns->items[i].name, field->name) == 0;
    if (!covey_reserve(NULL, &columns->items, &columns->capacity, columns->count + count,
                       sizeof(column)))
        return false;
    for (uint32_t index = known; index < count; index++)
        columns->items[columns->count++] = (column){field->name, index, count > 1};
    return true;
}

/* Lists the columns of all roles. The caller frees the items with covey_release(). Running out of
 * memory makes the output fail. */
static columns columns_of(const covey_world *world, output *output)
{
    columns columns = {0};
    covey_id role;
    for (size_t next = 0; (role = next_role(world, &next));) {
        const covey_layout *layout = covey_runtime_layout(covey_world_runtime(world), role);
        for (uint32_t i = 0; i < layout->field_count && !output->failure; i++)
            if (!add_field(&columns, &layout->fields[i]))
                output->failure = ENOMEM;
    }
    return columns;
}

static void write_header(output *output, const covey_world *world, const metric_set *metrics)
{
    (void)metrics;
    static const char *const first[] = {"tick", "id", "role"};
    for (size_t i = 0; i < COVEY_COUNT(first); i++)
        csv_write_text(output, first[i]);
    columns columns = columns_of(world, output);
    for (size_t i = 0; i < columns.count; i++) {
        column column = columns.items[i];
        char ending[sizeof ".4294967295"] = "";
        for (size_t j = 0; j < COVEY_COUNT(first); j++)
            if (strcmp(column.name, first[j]) == 0)
                (void)snprintf(ending, sizeof ending, ".state");
        if (column.is_array)
            (void)snprintf(ending, sizeof ending, ".%" PRIu32, column.index);
        csv_write_name(output, column.name, ending);
    }
    csv_end_row(output);
    covey_release(NULL, columns.items);
}

/* ---- Values ---- */

/* An empty cell means that the role has no such field, so NaN is spelt out. */
static void write_real(output *output, covey_field_type type, uint64_t bits)
{
    double number = covey_bits_to_double(type, bits);
    if (isnan(number))
        csv_write_text(output, "NaN");
    else if (type == COVEY_F32 && isfinite(number))
        csv_write_text(output, covey_bits_to_text(type, bits).text);
    else
        csv_write_number(output, number);
}

static void write_text(output *output, const covey_field *field, const char *state)
{
    char text[COVEY_MAX_LAYOUT_SIZE + 1];
    *(char *)mempcpy(text, state + field->offset, field->size) = '\0';
    csv_write_text(output, text);
}

static void write_value(output *output, covey_runtime *runtime, const covey_field *field,
                        const char *state, uint32_t index)
{
    char name[COVEY_NAME_ROOM] = "";
    uint64_t bits = covey_field_bits(field, state, index);
    if (covey_type_is_signed(field->type)) {
        csv_write_text(output, covey_bits_to_text(field->type, bits).text);
    } else if (covey_type_is_real(field->type)) {
        write_real(output, field->type, bits);
    } else if (field->type == COVEY_ID) {
        csv_write_text(output, bits ? covey_runtime_name(runtime, bits, name, sizeof name) : "");
    } else if (field->type == COVEY_BLOB) {
        if (bits)
            (void)snprintf(name, sizeof name, "%016" PRIx64,
                           covey_blob_digest(covey_runtime_blobs(runtime), bits));
        csv_write_text(output, name);
    } else if (field->type == COVEY_TEXT) {
        write_text(output, field, state);
    } else {
        csv_write_whole(output, bits);
    }
}

/* ---- Rows ---- */

/* Writes a row for each actor of a role. `fields` is scratch space with an item for each column. */
static void write_role(output *output, covey_runtime *runtime, covey_id role, columns columns,
                       const covey_field **fields)
{
    const covey_layout *layout = covey_runtime_layout(runtime, role);
    for (size_t i = 0; i < columns.count; i++)
        fields[i] = field_for(layout, columns.items[i]);
    for (covey_span span = {0}; !output->failure && covey_runtime_view(runtime, role, &span);) {
        for (size_t actor = 0; actor < span.count; actor++) {
            csv_write_whole(output, covey_runtime_tick(runtime));
            csv_write_whole(output, covey_number_of(span.first + actor));
            csv_write_name(output, covey_runtime_kind_name(runtime, role), "");
            for (size_t i = 0; i < columns.count; i++)
                if (fields[i])
                    write_value(output, runtime, fields[i],
                                (const char *)span.records + actor * layout->size,
                                columns.items[i].index);
                else
                    csv_write_text(output, "");
            csv_end_row(output);
        }
    }
}

static covey_status write_rows(output *output, const covey_world *world, metric_set *metrics,
                               covey_error *error)
{
    (void)metrics, (void)error;
    columns columns = columns_of(world, output);
    const covey_field **fields = calloc(columns.count + 1, sizeof(const covey_field *));
    if (!fields)
        output->failure = ENOMEM;
    covey_id role;
    for (size_t next = 0; fields && (role = next_role(world, &next));)
        write_role(output, covey_world_runtime(world), role, columns, fields);
    free(fields);
    covey_release(NULL, columns.items);
    return COVEY_OK;
}

const table state_table = {write_header, write_rows};
