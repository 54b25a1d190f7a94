/* A chart while it is read, and what it owns afterwards. */
#ifndef COVEY_SIM_MAP_CHART_H
#define COVEY_SIM_MAP_CHART_H

#include <covey/atlas.h>

#include "sim/map/read.h"

typedef struct covey_stored_chart {
    covey_chart chart;
    covey_read_arena store;
    covey_map_options options; /* whose pointers last only while it is read */
    covey_map_grid grid;       /* without cells if it is all open */
    const char *map_name;      /* NULL until a map has been read */
    covey_trip *trips;
    double *lengths;
    covey_change *changes;
    size_t trip_capacity, length_capacity, change_capacity;
    /* A length may be out by the sum of the first, and the second times the length or 1. */
    double absolute_slack, relative_slack;
} covey_stored_chart;

/* `named_at` is where a .scen file names it, or NULL. */
bool covey_chart_read_map(covey_reader *reader, covey_stored_chart *chart, const char *path,
                          const covey_location *named_at);

/* Reads the queries, and the map too unless the chart has one. */
bool covey_chart_read_queries(covey_reader *reader, covey_stored_chart *chart, const char *path);

#endif
