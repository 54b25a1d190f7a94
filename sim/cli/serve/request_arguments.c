/* Reads a request's arguments, trusting none of them. */
#include "sim/cli/serve/request.h"

#include <inttypes.h>
#include <stdarg.h>

argument argument_of(call *call, const char *name)
{
    return (argument){call, name, json_object_get(call->body, name)};
}

argument item_of(argument list, size_t index)
{
    return (argument){list.call, list.name, json_array_get(list.value, index)};
}

void argument_refuse(argument argument, const char *format, ...)
{
    char wanted[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    char *given = json_dumps(argument.value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    call_fail(argument.call, "argument", "'%s' needs %s, not %.60s", argument.name, wanted,
              given ? given : "nothing");
    free(given);
}

/* Many languages have only floats, and JSON parsers stop at 63 bits or fewer, so 3.0 and "3" do. */
static bool read_whole(const json_t *value, uint64_t *whole)
{
    const char *digits = json_string_value(value);
    double real = json_real_value(value);
    if (json_is_integer(value) && json_integer_value(value) >= 0) {
        *whole = (uint64_t)json_integer_value(value);
        return true;
    }
    if (json_is_real(value) && real >= 0 && real <= 0x1p53) {
        *whole = (uint64_t)real;
        return (double)*whole == real;
    }
    if (!digits || !*digits || digits[strspn(digits, "0123456789")])
        return false;
    errno = 0;
    *whole = strtoull(digits, NULL, 10);
    return !errno;
}

uint64_t whole_in(argument argument, uint64_t low, uint64_t high, uint64_t fallback)
{
    uint64_t whole;
    if (read_whole(argument.value, &whole) && whole >= low && whole <= high)
        return whole;
    if (argument.value)
        argument_refuse(argument, "a whole number from %" PRIu64 " to %" PRIu64, low, high);
    return fallback;
}

double number_in(argument argument, double fallback)
{
    if (json_is_number(argument.value))
        return json_number_value(argument.value);
    if (argument.value)
        argument_refuse(argument, "a number");
    return fallback;
}

bool flag_in(argument argument)
{
    if (argument.value && !json_is_boolean(argument.value))
        argument_refuse(argument, "true or false");
    return json_is_true(argument.value);
}

const char *string_in(argument argument)
{
    if (argument.value && !json_is_string(argument.value))
        argument_refuse(argument, "a string");
    return json_string_value(argument.value);
}

size_t length_of(argument list)
{
    if (list.value && !json_is_array(list.value))
        argument_refuse(list, "a list");
    return json_array_size(list.value);
}

static bool is_list_like(argument argument, size_t length, const char *shape)
{
    bool fits = json_array_size(argument.value) == length;
    if (argument.value && !fits)
        argument_refuse(argument, "%s", shape);
    return fits;
}

const double *vector_in(argument argument, double *vector)
{
    uint32_t dimensions = covey_world_dimensions(argument.call->world);
    if (!is_list_like(argument, dimensions, dimensions == 3 ? "[x, y, z]" : "[x, y]"))
        return NULL;
    for (size_t i = 0; i < dimensions; i++)
        vector[i] = number_in(item_of(argument, i), 0);
    return vector;
}

static uint32_t cells_in(argument list, size_t index)
{
    return (uint32_t)whole_in(item_of(list, index), 0, COVEY_MAX_MAP_SIDE, 0);
}

void cell_in(argument argument, uint32_t *x, uint32_t *y)
{
    is_list_like(argument, 2, "a cell's [column, row]");
    *x = cells_in(argument, 0);
    *y = cells_in(argument, 1);
}

covey_rectangle rectangle_in(argument argument)
{
    is_list_like(argument, 4, "[column, row, width, height]");
    covey_rectangle area = {.x = cells_in(argument, 0)};
    area.y = cells_in(argument, 1);
    area.width = cells_in(argument, 2);
    area.height = cells_in(argument, 3);
    return area;
}

uint32_t group_in(argument argument)
{
    uint32_t group = COVEY_EVERY_GROUP;
    call *call = argument.call;
    if (!json_is_string(argument.value))
        return (uint32_t)whole_in(argument, 0, COVEY_EVERY_GROUP - 1, group);
    call_did(call, covey_world_find_group(call->world, string_in(argument), &group));
    return group;
}

covey_id actor_in(argument argument)
{
    covey_world *world = argument.call->world;
    covey_id id = COVEY_NOBODY;
    covey_error error;
    if (json_is_string(argument.value))
        call_check(argument.call,
                   covey_runtime_find(covey_world_runtime(world), string_in(argument), &id, &error),
                   &error);
    else if (json_is_number(argument.value))
        id = covey_actor_id(covey_world_boids(world),
                            (uint32_t)whole_in(argument, 0, UINT32_MAX, 0));
    else if (argument.value)
        argument_refuse(argument, "an actor's name or a boid's number");
    return id;
}
