/* A run's usual metrics, at evenly spaced ticks and its last, no more than a chart can show. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_SERIES_H
#define COVEY_SIM_CLI_VIEW_HTML_SERIES_H

#include "sim/cli/view/html/frames.h"
#include "sim/io/json_writer.h"

typedef struct series {
    size_t width; /* of a row: the ticks since the first, and then each metric */
    double *rows;
    size_t count, most;
    uint64_t first, every;
} series;

/* These two are false if there is no memory. */
bool series_init(series *series, const covey_world *world, uint64_t first, uint64_t budget);
bool series_on_tick(series *series, const covey_world *world, bool is_last);
void series_clear(series *series);

/* Adds the metrics of the reel's frames, so that each frame is shown with those of its own tick. */
void series_write(const series *series, const frame_store *frame_store, covey_json *json);

#endif
