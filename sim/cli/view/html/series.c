/* Measures a world as it runs, and halves the rows whenever there are too many. */
#include "sim/cli/view/html/series.h"

#include <stdlib.h>
#include <string.h>

#include "sim/cli/view/html/page.h"

#define MAX_ROWS 1200
#define MIN_ROWS 16
/* The series may take one part in this many of the page's budget. */
#define PARTS_OF_THE_BUDGET 10

bool series_init(series *series, const covey_world *world, uint64_t first, uint64_t budget)
{
    size_t width = 1 + covey_world_usual_metrics(world);
    size_t max_count = (size_t)(budget / PARTS_OF_THE_BUDGET / METRIC_BYTES / width);
    max_count = max_count > MAX_ROWS ? MAX_ROWS : max_count < MIN_ROWS ? MIN_ROWS : max_count;
    *series =
        (struct series){width, calloc(max_count, width * sizeof(double)), 0, max_count, first, 1};
    return series->rows;
}

void series_clear(series *series)
{
    free(series->rows);
}

static double *row_of(const series *series, size_t index)
{
    return &series->rows[index * series->width];
}

static void thin(series *series)
{
    size_t kept = 0;
    series->every *= 2;
    for (size_t i = 0; i < series->count; i++)
        if ((uint64_t)*row_of(series, i) % series->every == 0)
            memmove(row_of(series, kept++), row_of(series, i), series->width * sizeof(double));
    series->count = kept;
}

bool series_on_tick(series *series, const covey_world *world, bool is_last)
{
    uint64_t since = covey_world_tick(world) - series->first;
    while (series->count && *row_of(series, series->count - 1) >= (double)since)
        series->count--; /* a trace has rolled back */
    while (series->count == series->max_count)
        thin(series);
    if (!is_last && since % series->every)
        return true;
    double *row = row_of(series, series->count++);
    row[0] = (double)since;
    return covey_world_measure_many(world, NULL, series->width - 1, row + 1, NULL) == COVEY_OK;
}

/* Writes the ticks if `column` is 0, and otherwise a metric. The rows and the frames are merged in
 * order of tick. */
static void write_column(const series *series, const frame_store *store, size_t column,
                         covey_json *json)
{
    for (size_t row = 0, shown = 0; row < series->count || shown < store->count;) {
        uint64_t row_tick =
            row < series->count ? series->first + (uint64_t)*row_of(series, row) : UINT64_MAX;
        uint64_t frame_tick = shown < store->count ? store->frames[shown].tick : UINT64_MAX;
        bool is_frame = frame_tick <= row_tick;
        if (column == 0)
            covey_json_whole(json, NULL, (is_frame ? frame_tick : row_tick));
        else
            write_chart_number(json, is_frame ? store->frames[shown].metrics[column - 1]
                                              : row_of(series, row)[column]);
        shown += is_frame;
        row += row_tick <= frame_tick;
    }
}

void series_write(const series *series, const frame_store *store, covey_json *json)
{
    covey_json_begin_object(json, NULL);
    covey_json_begin_array(json, "ticks");
    write_column(series, store, 0, json);
    covey_json_end(json);
    covey_json_begin_array(json, "series");
    for (size_t metric = 1; metric < series->width; metric++) {
        covey_json_begin_object(json, NULL);
        covey_json_string(json, "name", covey_world_metric_name(store->world, metric - 1));
        covey_json_begin_array(json, "values");
        write_column(series, store, metric, json);
        covey_json_end(json);
        covey_json_end(json);
    }
    covey_json_end(json);
    covey_json_end(json);
}
