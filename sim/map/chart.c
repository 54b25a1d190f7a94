/* Implements covey_chart, which holds a map and its path queries, with no world around them. */
#include "sim/map/chart.h"

#include <math.h>
#include <string.h>

#include "runtime/base/base.h"
#include "runtime/base/os_locale.h"

bool covey_chart_read_map(covey_reader *reader, covey_stored_chart *chart, const char *path,
                          const covey_location *named_at)
{
    return covey_map_grid_read(reader, path, named_at, &chart->options, &chart->grid,
                               &chart->map_name);
}

static bool fill_public_fields(covey_reader *reader, covey_stored_chart *stored)
{
    size_t count = 0;
    for (const covey_input_file *input = reader->inputs; input; input = input->next)
        count++;
    const char **paths = covey_reader_alloc(reader, (count + 1) * sizeof *paths);
    if (!paths)
        return false;
    covey_chart *chart = &stored->chart;
    chart->inputs = paths;
    for (const covey_input_file *input = reader->inputs; input; input = input->next)
        *paths++ = input->path;
    chart->width = stored->grid.width;
    chart->height = stored->grid.height;
    chart->cells = stored->grid.cells;
    chart->cell_size = stored->grid.cell_size;
    chart->trips = stored->trips;
    chart->lengths = stored->lengths;
    chart->changes = stored->changes;
    return true;
}

typedef struct read_task {
    covey_stored_chart *chart;
    const char *map_path, *queries_path;
} read_task;

static covey_status read_files(void *task, covey_error *error)
{
    const read_task *files = task;
    covey_error failure = {0};
    covey_reader reader = {.arena = &files->chart->arena, .error = &failure};
    if ((!files->map_path || covey_chart_read_map(&reader, files->chart, files->map_path, NULL)) &&
        (!files->queries_path ||
         covey_chart_read_queries(&reader, files->chart, files->queries_path)) &&
        fill_public_fields(&reader, files->chart))
        return COVEY_OK;
    return covey_error_set(error, failure.status, "%s", failure.message);
}

static covey_status copy_options(covey_map_options *options, const covey_map_options *given,
                                 covey_error *error)
{
    *options = (covey_map_options){0};
    covey_status status = given ? covey_copy_sized_checked(options, sizeof *options, given,
                                                           "covey_map_options", error)
                                : COVEY_OK;
    if (status != COVEY_OK)
        return status;
    if (options->open_above && !(*options->open_above >= 0 && *options->open_above <= UINT8_MAX))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT, "open_above must be from 0 to 255");
    if (options->open_value_count > (options->open_values ? COVEY_MAX_OPEN_VALUES : 0))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "open_values must point to open_value_count numbers, at most %d",
                               COVEY_MAX_OPEN_VALUES);
    return COVEY_OK;
}

covey_status covey_chart_read(covey_chart **chart, const char *map_path, const char *queries_path,
                              const covey_allocator *allocator, covey_error *error)
{
    return covey_chart_read_with(chart, map_path, queries_path, NULL, allocator, error);
}

covey_status covey_chart_read_with(covey_chart **chart, const char *map_path,
                                   const char *queries_path, const covey_map_options *options,
                                   const covey_allocator *allocator, covey_error *error)
{
    if (chart)
        *chart = NULL;
    covey_map_options copied;
    covey_status status = copy_options(&copied, options, error);
    if (status != COVEY_OK)
        return status;
    if (!chart || (!map_path && !queries_path))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a chart needs a place to go, and a map or queries to read");
    if (map_path && queries_path && !strcmp(map_path, "-") && !strcmp(queries_path, "-"))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "the map and the queries cannot both come from standard input");
    covey_stored_chart *stored = covey_allocate_zeroed(allocator, 1, sizeof *stored);
    if (!stored)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    if (allocator)
        stored->arena.allocator = *allocator;
    stored->options = copied;
    status = covey_with_c_locale(read_files, &(read_task){stored, map_path, queries_path}, error);
    if (status == COVEY_OK)
        *chart = &stored->chart;
    else
        covey_chart_close(&stored->chart);
    return status;
}

void covey_chart_close(covey_chart *chart)
{
    if (!chart)
        return;
    covey_stored_chart *stored = (covey_stored_chart *)chart;
    covey_allocator allocator = stored->arena.allocator;
    covey_release(&allocator, stored->grid.cells);
    covey_release(&allocator, stored->trips);
    covey_release(&allocator, stored->lengths);
    covey_release(&allocator, stored->changes);
    covey_read_arena_clear(&stored->arena);
    covey_release(&allocator, stored);
}

bool covey_chart_agrees(const covey_chart *chart, size_t trip, double length)
{
    if (trip >= chart->trip_count)
        return false;
    const covey_stored_chart *stored = (const covey_stored_chart *)chart;
    double given = chart->lengths[trip];
    if (given < 0 || length < 0)
        return given < 0 && length < 0;
    return fabs(length - given) <=
           stored->absolute_tolerance + stored->relative_tolerance * (given > 1 ? given : 1);
}
