/* Following a path that has just been found back to its start. */
#ifndef COVEY_ACTORS_PATH_SEARCH_RETRACE_H
#define COVEY_ACTORS_PATH_SEARCH_RETRACE_H

#include "actors/path/search.h"

/* Its length, with the true square root of two in place of the fraction that the search used. */
double covey_quest_length(const covey_quest *quest);

/* Its cells, the start first. They overwrite the trail's costs, so ask last and only once. */
uint32_t *covey_quest_cells(covey_quest *quest, size_t *count);

#endif
