#include "sim/cli/serve/handle_boids_roll.h"

#include <math.h>

#include "sim/cli/format/number.h"

bool roll_prepare(roll *roll, const covey_world *world, size_t count)
{
    roll->count = 0;
    roll->dimensions = covey_world_dimensions(world);
    size_t numbers = count * roll->dimensions;
    /* The arrays of eight-byte items come first, so that all are aligned. */
    if (!covey_reserve(NULL, &roll->memory, &roll->capacity, 20 * count + 12 * numbers + 1, 1))
        return false;
    covey_boid_arrays *arrays = &roll->arrays;
    *arrays = (covey_boid_arrays){sizeof *arrays, count, .ids = (covey_id *)roll->memory};
    arrays->tags = arrays->ids + count;
    arrays->positions = (double *)(arrays->tags + count);
    arrays->velocities = (float *)(arrays->positions + numbers);
    arrays->groups = (uint32_t *)(arrays->velocities + numbers);
    return true;
}

bool roll_take(roll *roll, covey_world *world)
{
    size_t count;
    return covey_world_count_boids(world, &count) == COVEY_OK && roll_prepare(roll, world, count) &&
           covey_world_read_boids(world, COVEY_NOBODY, &roll->arrays, &roll->count) == COVEY_OK;
}

void roll_release(roll *roll)
{
    covey_release(NULL, roll->memory);
}

typedef struct column {
    const char *name;
    const void *items;
    covey_field_type type;
    size_t width; /* items for each boid */
} column;

/* A position is always finite, but mail can make a velocity overflow. */
static void write_item(json_text *text, const column *column, size_t index)
{
    char digits[DECIMAL_ROOM], *end;
    if (column->type == COVEY_F32 && !isfinite(((const float *)column->items)[index]))
        end = stpcpy(digits, "null");
    else if (column->type == COVEY_F64)
        end = decimal_of_double(digits, ((const double *)column->items)[index]);
    else if (column->type == COVEY_F32)
        end = decimal_of_float(digits, ((const float *)column->items)[index]);
    else if (column->type == COVEY_U32)
        end = decimal_of_whole(digits, ((const uint32_t *)column->items)[index]);
    else
        end = decimal_of_whole(digits, ((const uint64_t *)column->items)[index]);
    separate(text);
    json_text_bytes(text, digits, (size_t)(end - digits));
}

static void write_column(parcel *parcel, const column *column, size_t count)
{
    json_text *text = parcel_key(parcel, column->name);
    json_text_raw(text, "[");
    for (size_t boid = 0; boid < count; boid++) {
        if (column->width > 1)
            json_text_raw(text, boid ? ",[" : "[");
        for (size_t i = 0; i < column->width; i++)
            write_item(text, column, boid * column->width + i);
        if (column->width > 1)
            json_text_raw(text, "]");
    }
    json_text_raw(text, "]");
}

static void attach_column(parcel *parcel, const column *column, size_t count)
{
    size_t size = covey_field_width(column->type);
    bool is_float = column->type == COVEY_F32 || column->type == COVEY_F64;
    char type[] = {COVEY_LITTLE_ENDIAN ? '<' : '>', is_float ? 'f' : 'u', (char)('0' + size), 0};
    double shape[] = {(double)count, (double)column->width};
    separate(&parcel->text);
    json_text_raw(&parcel->text, "{");
    json_text_string(parcel_key(parcel, "name"), column->name);
    json_text_string(parcel_key(parcel, "type"), type);
    parcel_vector(parcel, "shape", shape, column->width > 1 ? 2 : 1);
    json_text_raw(&parcel->text, "}");
    parcel_attach(parcel, column->items, count * column->width * size);
}

void roll_tell(const roll *roll, bool as_binary, parcel *parcel)
{
    const covey_boid_arrays *arrays = &roll->arrays;
    uint32_t *numbers = malloc((roll->count + 1) * sizeof *numbers);
    if (!numbers) {
        parcel->text.has_failed = true;
        return;
    }
    for (size_t i = 0; i < roll->count; i++)
        numbers[i] = covey_number_of(arrays->ids[i]);
    const column columns[] = {
        {"boids", numbers, COVEY_U32, 1},
        {"groups", arrays->groups, COVEY_U32, 1},
        {"positions", arrays->positions, COVEY_F64, roll->dimensions},
        {"velocities", arrays->velocities, COVEY_F32, roll->dimensions},
        {"tags", arrays->tags, COVEY_U64, 1},
    };
    json_text_whole(parcel_key(parcel, "count"), roll->count);
    if (as_binary)
        json_text_raw(parcel_key(parcel, "arrays"), "[");
    for (size_t i = 0; i < COVEY_COUNT(columns); i++)
        (as_binary ? attach_column : write_column)(parcel, &columns[i], roll->count);
    if (as_binary)
        json_text_raw(&parcel->text, "]");
    free(numbers);
}
