/* The eight directions, in the order that breaks ties: E, S, W, N, SE, SW, NW, NE. Diagonal 4 + i
 * lies between straight directions i and i + 1. A set of them is a byte with a bit for each. */
#ifndef COVEY_ACTORS_FLOOD_MOVES_COMPASS_H
#define COVEY_ACTORS_FLOOD_MOVES_COMPASS_H

#include "actors/map/map.h"

enum {
    COVEY_EAST,
    COVEY_SOUTH,
    COVEY_WEST,
    COVEY_NORTH,
    COVEY_SOUTH_EAST,
    COVEY_SOUTH_WEST,
    COVEY_NORTH_WEST,
    COVEY_NORTH_EAST,
    COVEY_DIRECTIONS,
    COVEY_NO_DIRECTION = COVEY_DIRECTIONS
};

static inline int32_t covey_compass_x(uint32_t direction)
{
    static const int32_t steps[] = {1, 0, -1, 0, 1, -1, -1, 1, 0};
    return steps[direction];
}

static inline int32_t covey_compass_y(uint32_t direction)
{
    static const int32_t steps[] = {0, 1, 0, -1, 1, 1, -1, -1, 0};
    return steps[direction];
}

/* The cell word one step away. */
static inline uint32_t covey_compass_step(uint32_t cell, uint32_t direction)
{
    return cell + (uint32_t)(covey_compass_y(direction) * 65536 + covey_compass_x(direction));
}

/* What a step costs between two cells whose own costs add up to `costs`. */
static inline uint32_t covey_compass_cost(uint32_t direction, uint32_t costs)
{
    return costs * (direction < COVEY_SOUTH_EAST ? COVEY_STRAIGHT_STEP : COVEY_DIAGONAL_STEP);
}

/* Removes the first direction from a set that is not empty, and returns it. */
static inline uint32_t covey_compass_take(uint32_t *directions)
{
    uint32_t first = (uint32_t)__builtin_ctz(*directions);
    *directions &= *directions - 1;
    return first;
}

#endif
