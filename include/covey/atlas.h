/* Fields and paths on a map, without a world.
 *
 * A chart is a map as it was read, with the queries of a benchmark if there are any. An atlas is a
 * runtime in which a map's keeper, its flood and its path workers are ready to be asked. One thread
 * at a time may use each atlas. Cells are words, as covey_cell_word gives them. */
#ifndef COVEY_ATLAS_H
#define COVEY_ATLAS_H

#include <covey/flood.h>
#include <covey/path.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct covey_trip {
    uint32_t from, to;
} covey_trip;

/* An edit among trips. It holds for trip number `before` and all that follow. */
typedef struct covey_change {
    size_t before;
    covey_edit edit;       /* whose blob is ignored */
    const uint32_t *cells; /* for COVEY_EDIT_PASTE */
} covey_change;

/* ---- Charts ---- */

/* The library makes these, and may add members at the end. */
typedef struct covey_chart {
    uint32_t width, height;
    const uint8_t *cells; /* row by row, as <covey/map.h> describes them; NULL if all cost 1 */
    size_t trip_count;
    const covey_trip *trips;
    const double *lengths; /* that the file gives for the trips; -1 for no path */
    size_t change_count;
    const covey_change *changes;
    const char *const *inputs; /* the paths of the files that were read; ends in NULL */
    double cell_size;          /* a ROS map's resolution; 0 if the file gives none */
} covey_chart;

#define COVEY_MAX_OPEN_VALUES 4096

/* Which of a map file's values are open ground, as a scenario's keys of the same names say. Start
 * from {.struct_size = sizeof(covey_map_options)}. */
typedef struct covey_map_options {
    size_t struct_size;
    /* In an image, pixels lighter than this, from 0 for black to 255 for white. NULL leaves it to
     * the format. */
    const double *open_above;
    /* With any of these, text is a grid of numbers, in which all other numbers are walls. */
    const double *open_values;
    size_t open_value_count;
} covey_map_options;

/* Reads a map, a .scen file of queries, or both; the other path is NULL, and "-" is standard input.
 * Queries alone bring the map that they name. A wrong file is COVEY_ERROR_INPUT, with
 * "FILE:LINE:COLUMN: what is wrong; what would be right". After any failure `*chart` is NULL. */
COVEY_API covey_status covey_chart_read(covey_chart **chart, const char *map_path,
                                        const char *queries_path, const covey_allocator *allocator,
                                        covey_error *error);
/* The same, with options that may be NULL. One that does not suit the file is an input error. */
COVEY_API covey_status covey_chart_read_with(covey_chart **chart, const char *map_path,
                                             const char *queries_path,
                                             const covey_map_options *options,
                                             const covey_allocator *allocator, covey_error *error);
/* NULL is allowed. */
COVEY_API void covey_chart_close(covey_chart *chart);

/* Whether a length, or -1, is the file's for that trip, as closely as the file writes them. */
COVEY_API bool covey_chart_agrees(const covey_chart *chart, size_t trip, double length);

/* ---- Atlases ---- */

typedef struct covey_atlas covey_atlas;

/* Copies the cells, which are as a chart's. `options` may be NULL; `realtime` must not be set.
 * After any failure `*atlas` is NULL. */
COVEY_API covey_status covey_atlas_open(covey_atlas **atlas, uint32_t width, uint32_t height,
                                        const uint8_t *cells, const covey_runtime_options *options,
                                        covey_error *error);
/* Stops its threads and frees it. NULL is allowed. */
COVEY_API void covey_atlas_close(covey_atlas *atlas);
COVEY_API const covey_runtime *covey_atlas_runtime(const covey_atlas *atlas);

/* Start from {.struct_size = sizeof(covey_flood_order)}. */
typedef struct covey_flood_order {
    size_t struct_size;
    const uint32_t *goals; /* any that cannot be used is idle */
    size_t goal_count;
    uint32_t neighbours; /* 4 or 8 */
    uint32_t clearance;
    covey_flood_observer *observe; /* or NULL */
    void *user;
} covey_flood_order;

/* Floods the map, and returns once that field has replaced any earlier one. */
COVEY_API covey_status covey_atlas_flood(covey_atlas *atlas, const covey_flood_order *order,
                                         covey_error *error);
/* These describe the field, as their namesakes in <covey/flood.h> do. */
COVEY_API covey_flood_progress covey_atlas_progress(covey_atlas *atlas);
COVEY_API covey_flood_totals covey_atlas_totals(covey_atlas *atlas);
COVEY_API covey_way covey_atlas_way(covey_atlas *atlas, uint32_t cell);

/* An answer, as in <covey/path.h>. It lasts until the callback returns, and later versions add
 * fields at the end. */
typedef struct covey_route {
    size_t trip; /* its number */
    bool found;
    double length;
    uint64_t version;
    const uint32_t *cells;
    size_t cell_count;
} covey_route;

/* Start from {.struct_size = sizeof(covey_search_order)}. */
typedef struct covey_search_order {
    size_t struct_size;
    const covey_trip *trips;
    size_t trip_count;
    const covey_change *changes; /* in order of `before`, which is at most trip_count */
    size_t change_count;
    uint32_t flags, clearance; /* as for covey_path_request */
    /* Takes each answer, in the trips' order and on the calling thread. False cancels the rest,
     * along with any changes that have not been made yet. It must not use the atlas. */
    bool (*take)(void *user, const covey_route *route);
    void *user;
} covey_search_order;

/* Searches for many trips at a time, making the changes as it goes. No search waits for one. */
COVEY_API covey_status covey_atlas_search(covey_atlas *atlas, const covey_search_order *order,
                                          covey_error *error);

#ifdef __cplusplus
}
#endif
#endif
