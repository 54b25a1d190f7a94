/* What the readers of the two versions of a .scen file share. docs/reference/maps.md describes
 * them. */
#ifndef COVEY_SIM_MAP_SCEN_H
#define COVEY_SIM_MAP_SCEN_H

#include "sim/map/chart.h"

typedef struct covey_scen_file {
    covey_lines lines;
    covey_stored_chart *chart;
    const char *path;
} covey_scen_file;

/* The words of one query, before they are parsed. */
typedef struct covey_scen_query {
    covey_string_view start_x, start_y, goal_x, goal_y, length;
} covey_scen_query;

/* Adds a query to the chart. `cells` is the map as this query sees it, or NULL if all open. */
bool covey_scen_add_query(covey_scen_file *file, const covey_scen_query *words,
                          const uint8_t *cells);

/* Reads a whole number below `bound`, and refuses anything else. `what` names it in the message. */
bool covey_scen_read_whole(covey_scen_file *file, covey_string_view word, const char *what,
                           uint32_t bound, uint32_t *whole);

/* Refuses a size that is not that of the chart's map. */
bool covey_scen_check_size(covey_scen_file *file, const char *place, uint32_t width,
                           uint32_t height);

/* Returns a name without its folders, whether they end in slashes or in backslashes. */
covey_string_view covey_base_name(covey_string_view name);

/* Looks for a file that the .scen file names. It tries the base name in the .scen file's folder,
 * and then the whole path from that folder. `*path` is NULL if neither exists. */
bool covey_scen_find_file(covey_scen_file *file, covey_string_view name, const char **path);
/* Looks for a file that is named like the .scen file, but with `ending` as its extension. */
bool covey_scen_find_same_stem(covey_scen_file *file, const char *ending, const char **path);

/* Reads the rest of a version 2 file, after the line that gives its version. */
bool covey_scen_read_v2(covey_scen_file *file);

#endif
