/* The time series of a run's usual metrics, for the page's charts. It has rows for evenly spaced
 * ticks and for the last tick, and no more of them than a chart can show. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_SERIES_H
#define COVEY_SIM_CLI_VIEW_HTML_SERIES_H

#include "sim/cli/view/html/frames.h"
#include "sim/io/json_writer.h"

typedef struct series {
    size_t width; /* the values in a row: the ticks since `first`, and then each metric */
    double *rows;
    size_t count, max_count;
    uint64_t first, every;
} series;

/* These two return false if memory runs out. Call the second after every tick. */
bool series_init(series *series, const covey_world *world, uint64_t first, uint64_t budget);
bool series_on_tick(series *series, const covey_world *world, bool is_last);
void series_clear(series *series);

/* Writes the series merged with the metrics of the store's frames, so that each frame can be shown
 * with the metrics of its own tick. */
void series_write(const series *series, const frame_store *store, covey_json *json);

#endif
