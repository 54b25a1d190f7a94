/* Smoothing: fewer cells, joined by straight lines between their centres. */
#ifndef COVEY_ACTORS_PATH_SMOOTH_H
#define COVEY_ACTORS_PATH_SMOOTH_H

#include "actors/path/search.h"

/* Replaces a path's cells by its corners, in place, and returns their cost. A
 * line costs each cell's cost for the distance that it runs within that cell. It touches only clear
 * cells, even at a corner, and costs no more than what it replaces. */
double covey_path_search_smooth(covey_path_search *quest, uint32_t *cells, size_t *count);

#endif
