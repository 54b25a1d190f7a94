/* The tests of maps, and what they share. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_MAP_FIXTURE_H
#define COVEY_TESTS_ACTORS_SUPPORT_MAP_FIXTURE_H

#include "actors/map/map.h"
#include "tests/harness.h"

/* A map as a plain array, which the tests work on by brute force. */
typedef struct plain_map {
    int32_t width, height;
    uint8_t *cells;
} plain_map;

/* About `percent` of its cells are walls, and a few of all of them cost more than 1. */
plain_map scatter_walls(uint64_t *seed, int32_t width, int32_t height, uint32_t percent);
bool plain_is_open(const plain_map *plain, int32_t x, int32_t y);
covey_map *map_of_plain(const plain_map *plain);

#endif
