/* Smoothing replaces a path by fewer cells, joined by straight lines between their centres. */
#ifndef COVEY_ACTORS_PATH_SMOOTH_H
#define COVEY_ACTORS_PATH_SMOOTH_H

#include "actors/path/search.h"

/* Replaces a path's cells by its corners, in place, and returns the new cost. A line costs each
 * cell's cost times the distance that it runs within that cell. A line touches only clear cells,
 * even at a corner, and costs no more than the steps that it replaces. */
double covey_path_search_smooth(covey_path_search *search, uint32_t *cells, size_t *count);

#endif
