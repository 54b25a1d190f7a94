/* What the versions of a .scen file share. docs/maps.md describes them. */
#ifndef COVEY_SIM_MAP_SCEN_H
#define COVEY_SIM_MAP_SCEN_H

#include "sim/map/chart.h"

typedef struct covey_queries {
    covey_lines lines;
    covey_stored_chart *chart;
    const char *path;
} covey_queries;

/* The words of one query. */
typedef struct covey_query_words {
    covey_stretch start_x, start_y, goal_x, goal_y, length;
} covey_query_words;

/* `cells` is the map as it is for this query, or NULL if all of it is open. */
bool covey_queries_add(covey_queries *queries, const covey_query_words *words,
                       const uint8_t *cells);

/* Refuses what is not a whole number below `bound`. `what` names it. */
bool covey_queries_whole(covey_queries *queries, covey_stretch word, const char *what,
                         uint32_t bound, uint32_t *whole);

/* Refuses a size that is not that of the chart's map. */
bool covey_queries_check_size(covey_queries *queries, const char *place, uint32_t width,
                              uint32_t height);

/* A name without the folders before it, whichever way their slashes lean. */
covey_stretch covey_bare_name(covey_stretch name);

/* Looks for a file that the queries name: beside them by its bare name, and then by its path from
 * there. `*path` becomes NULL if it is in neither place. */
bool covey_queries_find(covey_queries *queries, covey_stretch name, const char **path);
/* Likewise for a file that has the queries' own name, with `ending` in place of theirs. */
bool covey_queries_find_namesake(covey_queries *queries, const char *ending, const char **path);

/* These read what follows the version's line. */
bool covey_queries_read_static(covey_queries *queries);
bool covey_queries_read_live(covey_queries *queries);

#endif
