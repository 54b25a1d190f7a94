/* Keeps all the arrays of boids in one block of memory, and writes them as JSON or as binary
 * parts. */
#include "sim/cli/serve/boid_buffer.h"

#include "runtime/base/field.h"

bool boid_buffer_reserve(boid_buffer *boid_buffer, const covey_world *world, size_t count)
{
    boid_buffer->count = 0;
    boid_buffer->dimensions = covey_world_dimensions(world);
    size_t numbers = count * boid_buffer->dimensions;
    /* A boid takes 20 bytes for its id, tag and group, and 12 for each axis. The arrays of
     * eight-byte items come first, so that all the arrays are aligned. */
    if (!covey_reserve(NULL, &boid_buffer->memory, &boid_buffer->capacity,
                       20 * count + 12 * numbers + 1, 1))
        return false;
    covey_boid_arrays *arrays = &boid_buffer->arrays;
    *arrays = (covey_boid_arrays){sizeof *arrays, count, .ids = (covey_id *)boid_buffer->memory};
    arrays->tags = arrays->ids + count;
    arrays->positions = (double *)(arrays->tags + count);
    arrays->velocities = (float *)(arrays->positions + numbers);
    arrays->groups = (uint32_t *)(arrays->velocities + numbers);
    return true;
}

bool boid_buffer_read_all(boid_buffer *boid_buffer, covey_world *world)
{
    size_t count;
    return covey_world_count_boids(world, &count) == COVEY_OK &&
           boid_buffer_reserve(boid_buffer, world, count) &&
           covey_world_read_boids(world, COVEY_NOBODY, &boid_buffer->arrays, &boid_buffer->count) ==
               COVEY_OK;
}

void boid_buffer_clear(boid_buffer *boid_buffer)
{
    covey_release(NULL, boid_buffer->memory);
}

typedef struct column {
    const char *name;
    const void *items;
    covey_field_type type;
    size_t width; /* items for each boid */
} column;

/* A velocity that has overflowed, which a message can cause, is written as null. */
static void write_item(covey_json *json, const column *column, size_t index)
{
    if (column->type == COVEY_F64)
        covey_json_double(json, NULL, ((const double *)column->items)[index]);
    else if (column->type == COVEY_F32)
        covey_json_float(json, NULL, ((const float *)column->items)[index]);
    else if (column->type == COVEY_U32)
        covey_json_whole(json, NULL, ((const uint32_t *)column->items)[index]);
    else
        covey_json_whole(json, NULL, ((const uint64_t *)column->items)[index]);
}

static void write_column(reply *reply, const column *column, size_t count)
{
    covey_json *json = &reply->json;
    covey_json_begin_array(json, column->name);
    for (size_t boid = 0; boid < count; boid++) {
        if (column->width > 1)
            covey_json_begin_array(json, NULL);
        for (size_t i = 0; i < column->width; i++)
            write_item(json, column, boid * column->width + i);
        if (column->width > 1)
            covey_json_end(json);
    }
    covey_json_end(json);
}

/* The type is written as NumPy writes a dtype, such as "<f8". */
static void attach_column(reply *reply, const column *column, size_t count)
{
    size_t size = covey_field_width(column->type);
    bool is_float = covey_type_is_real(column->type);
    char type[] = {COVEY_LITTLE_ENDIAN ? '<' : '>', is_float ? 'f' : 'u', (char)('0' + size), 0};
    double shape[] = {(double)count, (double)column->width};
    covey_json_begin_object(&reply->json, NULL);
    covey_json_string(&reply->json, "name", column->name);
    covey_json_string(&reply->json, "type", type);
    json_write_vector(&reply->json, "shape", shape, column->width > 1 ? 2 : 1);
    covey_json_end(&reply->json);
    reply_attach(reply, column->items, count * column->width * size);
}

void boid_buffer_write(const boid_buffer *boid_buffer, bool as_binary, reply *reply)
{
    const covey_boid_arrays *arrays = &boid_buffer->arrays;
    uint32_t *numbers = malloc((boid_buffer->count + 1) * sizeof *numbers);
    if (!numbers) {
        reply->json.text.failed = true;
        return;
    }
    for (size_t i = 0; i < boid_buffer->count; i++)
        numbers[i] = covey_number_of(arrays->ids[i]);
    const column columns[] = {
        {"boids", numbers, COVEY_U32, 1},
        {"groups", arrays->groups, COVEY_U32, 1},
        {"positions", arrays->positions, COVEY_F64, boid_buffer->dimensions},
        {"velocities", arrays->velocities, COVEY_F32, boid_buffer->dimensions},
        {"tags", arrays->tags, COVEY_U64, 1},
    };
    covey_json_whole(&reply->json, "count", boid_buffer->count);
    if (as_binary)
        covey_json_begin_array(&reply->json, "arrays");
    for (size_t i = 0; i < COVEY_COUNT(columns); i++)
        (as_binary ? attach_column : write_column)(reply, &columns[i], boid_buffer->count);
    if (as_binary)
        covey_json_end(&reply->json);
    free(numbers);
}
