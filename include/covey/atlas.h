/* Distance fields and paths on a map, without a world.
 *
 * A *chart* is a map file that has been read, with the queries of a pathfinding benchmark if there
 * are any. Each query is a *trip* from one cell to another.
 *
 * An *atlas* is a runtime that has only a map's keeper, flood and path workers, and whose functions
 * block until the answer is ready. Only one thread at a time may use each atlas.
 *
 * Cells are given as cell words; see covey_cell_word. */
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

/* An edit to the map in the middle of a list of trips. It applies to trip number `before` and to
 * all that follow. */
typedef struct covey_change {
    size_t before;
    covey_edit edit;       /* its `cells` blob is ignored */
    const uint32_t *cells; /* for COVEY_EDIT_PASTE */
} covey_change;

/* ---- Charts ---- */

/* Only the library makes charts, and later versions may add fields at the end. */
typedef struct covey_chart {
    uint32_t width, height;
    const uint8_t *cells; /* row by row, as <covey/map.h> describes them; NULL if all cost 1 */
    size_t trip_count;
    const covey_trip *trips;
    const double *lengths; /* each trip's length according to the file; -1 for no path */
    size_t change_count;
    const covey_change *changes;
    const char *const *inputs; /* the paths of the files that were read; ends in NULL */
    double cell_size;          /* a ROS map's resolution; 0 if the file gives none */
} covey_chart;

#define COVEY_MAX_OPEN_VALUES 4096

/* Says which values in a map file are open ground, as a scenario's keys of the same names do. Start
 * from {.struct_size = sizeof(covey_map_options)}. */
typedef struct covey_map_options {
    size_t struct_size;
    /* In an image, the pixels that are lighter than this are open. It runs from 0 for black to 255
     * for white. NULL means the format's default. */
    const double *open_above;
    /* If any of these are given, a text file is read as a grid of numbers. Cells that hold one of
     * these values are open, and all others are walls. */
    const double *open_values;
    size_t open_value_count;
} covey_map_options;

/* Reads a map, a .scen file of queries, or both. Pass NULL for a path that is not wanted, or "-"
 * for standard input. If only queries are given, the map that they name is read too.
 *
 * An invalid file gives COVEY_ERROR_INPUT, with a message of the form "FILE:LINE:COLUMN: what is
 * wrong; what would be right". After any failure `*chart` is NULL. */
COVEY_API covey_status covey_chart_read(covey_chart **chart, const char *map_path,
                                        const char *queries_path, const covey_allocator *allocator,
                                        covey_error *error);
/* Like covey_chart_read, with options that may be NULL. An option that does not suit the file gives
 * COVEY_ERROR_INPUT. */
COVEY_API covey_status covey_chart_read_with(covey_chart **chart, const char *map_path,
                                             const char *queries_path,
                                             const covey_map_options *options,
                                             const covey_allocator *allocator, covey_error *error);
/* Frees a chart. NULL is allowed. */
COVEY_API void covey_chart_close(covey_chart *chart);

/* Returns whether a length, or -1 for no path, matches the file's length for that trip, to the
 * precision that the file uses. */
COVEY_API bool covey_chart_agrees(const covey_chart *chart, size_t trip, double length);

/* ---- Atlases ---- */

typedef struct covey_atlas covey_atlas;

/* Opens an atlas on a copy of `cells`, which are laid out as a chart's are. `options` may be NULL,
 * and must not set `realtime`. After any failure `*atlas` is NULL. */
COVEY_API covey_status covey_atlas_open(covey_atlas **atlas, uint32_t width, uint32_t height,
                                        const uint8_t *cells, const covey_runtime_options *options,
                                        covey_error *error);
/* Stops the atlas's threads and frees it. NULL is allowed. */
COVEY_API void covey_atlas_close(covey_atlas *atlas);
COVEY_API const covey_runtime *covey_atlas_runtime(const covey_atlas *atlas);

/* Start from {.struct_size = sizeof(covey_flood_order)}. */
typedef struct covey_flood_order {
    size_t struct_size;
    const uint32_t *goals; /* cell words; a goal that cannot be used is ignored */
    size_t goal_count;
    uint32_t neighbours; /* 4 or 8 */
    uint32_t clearance;
    covey_flood_observer *observe; /* or NULL */
    void *user;
} covey_flood_order;

/* Floods the map, and returns once the new field has replaced any earlier one. */
COVEY_API covey_status covey_atlas_flood(covey_atlas *atlas, const covey_flood_order *order,
                                         covey_error *error);
/* These describe the field, as the functions with similar names in <covey/flood.h> do. */
COVEY_API covey_flood_progress covey_atlas_progress(covey_atlas *atlas);
COVEY_API covey_flood_totals covey_atlas_totals(covey_atlas *atlas);
COVEY_API covey_way covey_atlas_way(covey_atlas *atlas, uint32_t cell);

/* The answer for one trip, with fields as in covey_path_answer. It is valid until the callback
 * returns. Later versions add fields at the end. */
typedef struct covey_route {
    size_t trip; /* the trip's index */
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
    /* Called with each answer, in the order of the trips and on the calling thread. Returning false
     * cancels the remaining trips, and any changes that have not been made yet. It must not use the
     * atlas. */
    bool (*take)(void *user, const covey_route *route);
    void *user;
} covey_search_order;

/* Finds paths for many trips in parallel, and applies each change when it reaches that trip.
 * Applying a change never pauses a search. */
COVEY_API covey_status covey_atlas_search(covey_atlas *atlas, const covey_search_order *order,
                                          covey_error *error);

#ifdef __cplusplus
}
#endif
#endif
