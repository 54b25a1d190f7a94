/* What the versions of a .scen file share. docs/maps.md describes them. */
#ifndef COVEY_SIM_MAP_SCEN_H
#define COVEY_SIM_MAP_SCEN_H

#include "sim/map/chart.h"

typedef struct covey_scen_file {
    covey_lines lines;
    covey_stored_chart *chart;
    const char *path;
} covey_scen_file;

/* The words of one query. */
typedef struct covey_scen_query {
    covey_string_view start_x, start_y, goal_x, goal_y, length;
} covey_scen_query;

/* `cells` is the map as it is for this query, or NULL if all of it is open. */
bool covey_scen_add_query(covey_scen_file *queries, const covey_scen_query *words,
                          const uint8_t *cells);

/* Refuses what is not a whole number below `bound`. `what` names it. */
bool covey_scen_read_whole(covey_scen_file *queries, covey_string_view word, const char *what,
                           uint32_t bound, uint32_t *whole);

/* Refuses a size that is not that of the chart's map. */
bool covey_scen_check_size(covey_scen_file *queries, const char *place, uint32_t width,
                           uint32_t height);

/* A name without the folders before it, whichever way their slashes lean. */
covey_string_view covey_base_name(covey_string_view name);

/* Looks for a file that the queries name: beside them by its bare name, and then by its path from
 * there. `*path` becomes NULL if it is in neither place. */
bool covey_scen_find_file(covey_scen_file *queries, covey_string_view name, const char **path);
/* Likewise for a file that has the queries' own name, with `ending` in place of theirs. */
bool covey_scen_find_same_stem(covey_scen_file *queries, const char *ending, const char **path);

/* These read what follows the version's line. */
bool covey_scen_read_v1(covey_scen_file *queries);
bool covey_scen_read_v2(covey_scen_file *queries);

#endif
