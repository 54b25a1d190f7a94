/* The private side of a covey_chart, which is a map and its queries as read from files. */
#ifndef COVEY_SIM_MAP_CHART_H
#define COVEY_SIM_MAP_CHART_H

#include <covey/atlas.h>

#include "sim/map/read.h"

typedef struct covey_stored_chart {
    covey_chart chart; /* first, so that a pointer to it is also one to this struct */
    covey_read_arena arena;
    covey_map_options options; /* its pointers are valid only during reading */
    covey_map_grid grid;       /* `cells` is NULL if the whole map is open */
    const char *map_name;      /* NULL until a map has been read */
    covey_trip *trips;
    double *lengths;
    covey_change *changes;
    size_t trip_capacity, length_capacity, change_capacity;
    /* A length agrees if it is within absolute_tolerance + relative_tolerance * max(length, 1). */
    double absolute_tolerance, relative_tolerance;
} covey_stored_chart;

/* `named_at` is where a .scen file names the map, or NULL. */
bool covey_chart_read_map(covey_reader *reader, covey_stored_chart *chart, const char *path,
                          const covey_location *named_at);

/* Reads a .scen file, and also the map that it names unless the chart already has one. */
bool covey_chart_read_queries(covey_reader *reader, covey_stored_chart *chart, const char *path);

#endif
