/* Random maps as plain grids of characters. */
#include "tests/sim/support/reference_map.h"

#include <stdio.h>

#define ROOM 9

void grid_paint(grid *grid, patch patch, char cell)
{
    for (int y = patch.y; y < patch.y + patch.height; y++)
        memset(&grid->cells[y][patch.x], cell, (size_t)patch.width);
}

patch draw_patch(uint64_t *seed, uint32_t longest_side)
{
    uint32_t width = 1 + draw_below(seed, longest_side);
    uint32_t height = 1 + draw_below(seed, longest_side);
    uint32_t x = draw_below(seed, GRID_WIDTH - width + 1);
    uint32_t y = draw_below(seed, GRID_HEIGHT - height + 1);
    return (patch){(int)x, (int)y, (int)width, (int)height};
}

void grid_write(const grid *grid, const char *path)
{
    char text[GRID_HEIGHT][GRID_WIDTH + 1];
    for (int y = 0; y < GRID_HEIGHT; y++) {
        memcpy(text[y], grid->cells[y], GRID_WIDTH);
        text[y][GRID_WIDTH] = '\n';
    }
    write_bytes(path, text, sizeof text);
}

bool grid_is_wall(const grid *grid, int x, int y)
{
    return x < 0 || y < 0 || x >= GRID_WIDTH || y >= GRID_HEIGHT || grid->cells[y][x] == '#';
}

bool grid_joins(const grid *grid, int from_x, int from_y, int to_x, int to_y)
{
    if (grid_is_wall(grid, from_x, from_y))
        return false;
    if (from_x == to_x && from_y == to_y)
        return true;
    int next_x = from_x + (to_x > from_x ? 1 : -1), next_y = from_y + (to_y > from_y ? 1 : -1);
    return (from_x != to_x && grid_joins(grid, next_x, from_y, to_x, to_y)) ||
           (from_y != to_y && grid_joins(grid, from_x, next_y, to_x, to_y));
}

grid draw_rubble(uint64_t *seed)
{
    grid rubble;
    memset(&rubble, '.', sizeof rubble);
    for (int i = 0; i < 12; i++)
        grid_paint(&rubble, draw_patch(seed, 8), i % 3 ? '#' : '4');
    for (uint32_t i = draw_below(seed, 900); i > 0; i--)
        grid_paint(&rubble, draw_patch(seed, 1), '#');
    return rubble;
}

/* Each room but the first has a door to its west or its north, so the rooms form a tree. */
grid draw_rooms(uint64_t *seed, int door)
{
    grid rooms;
    memset(&rooms, '#', sizeof rooms);
    for (int y = 0; y < GRID_HEIGHT; y += ROOM) {
        for (int x = 0; x < GRID_WIDTH; x += ROOM) {
            grid_paint(&rooms, (patch){x, y, ROOM - 1, ROOM - 1}, '.');
            int along = (int)draw_below(seed, (uint32_t)(ROOM - door));
            if (x > 0 && (y == 0 || draw_below(seed, 2)))
                grid_paint(&rooms, (patch){x - 1, y + along, 1, door}, '.');
            else if (y > 0)
                grid_paint(&rooms, (patch){x + along, y - 1, door, 1}, '.');
        }
    }
    return rooms;
}
