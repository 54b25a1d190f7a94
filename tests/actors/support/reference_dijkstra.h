/* A textbook Dijkstra's algorithm in doubles, with random maps, goals and edits to try it on. It
 * shares no code with the flood or the map. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_DIJKSTRA_H
#define COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_DIJKSTRA_H

#include "tests/actors/support/plain_map.h"

#include <covey/flood.h>

#define MOST_GOALS 40

/* What a field is asked to lead to, and under which rules. */
typedef struct field_spec {
    uint32_t neighbours, clearance;
    size_t goal_count;
    uint32_t goals[MOST_GOALS];
} field_spec;

/* Draws a map with scattered walls and long ones. Its costs are uniform, patchy or scattered,
 * according to `kind` modulo 3. */
plain_map draw_flood_map(uint64_t *seed, int width, int height, int kind);

field_spec spec_for_goal(uint32_t x, uint32_t y);
/* Some of the goals may be in walls or off the map. */
field_spec draw_field_spec(uint64_t *seed, const plain_map *plain);
covey_edit draw_edit(uint64_t *seed, const plain_map *plain, const field_spec *spec);

/* Returns what each cell should answer, row by row, except for the version. The caller frees the
 * array. */
covey_way *expected_ways(const plain_map *plain, const field_spec *spec);

#endif
