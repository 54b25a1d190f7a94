/* A map as a plain array, and a textbook Dijkstra over it in doubles. It shares no code with the
 * flood or the map. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_DIJKSTRA_H
#define COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_DIJKSTRA_H

#include "tests/actors/support/plain_map.h"

#include <covey/flood.h>

#define MOST_GOALS 40

typedef struct quest {
    uint32_t neighbours, clearance;
    size_t goal_count;
    uint32_t goals[MOST_GOALS];
} quest;

/* With scattered and long walls, and with no, patchy or scattered costs by `kind` modulo 3. */
plain_map draw_ground(uint64_t *seed, int width, int height, int kind);

quest quest_for(uint32_t x, uint32_t y);
/* Some of its goals may be in walls or off the map. */
quest draw_quest(uint64_t *seed, const plain_map *land);
covey_edit draw_edit(uint64_t *seed, const plain_map *land, const quest *aim);

/* What each cell should answer, row by row, but for the version. The caller frees it. */
covey_way *expected_ways(const plain_map *land, const quest *aim);

#endif
