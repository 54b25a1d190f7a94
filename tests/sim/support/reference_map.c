#include "tests/sim/support/reference_map.h"

#include <stdio.h>

#define ROOM 9

void ground_paint(ground *ground, patch patch, char cell)
{
    for (int y = patch.y; y < patch.y + patch.height; y++)
        memset(&ground->cells[y][patch.x], cell, (size_t)patch.width);
}

patch draw_patch(uint64_t *seed, uint32_t longest_side)
{
    uint32_t width = 1 + draw_below(seed, longest_side);
    uint32_t height = 1 + draw_below(seed, longest_side);
    uint32_t x = draw_below(seed, GROUND_WIDTH - width + 1);
    uint32_t y = draw_below(seed, GROUND_HEIGHT - height + 1);
    return (patch){(int)x, (int)y, (int)width, (int)height};
}

void ground_write(const ground *ground, const char *path)
{
    char text[GROUND_HEIGHT][GROUND_WIDTH + 1];
    for (int y = 0; y < GROUND_HEIGHT; y++) {
        memcpy(text[y], ground->cells[y], GROUND_WIDTH);
        text[y][GROUND_WIDTH] = '\n';
    }
    write_bytes(path, text, sizeof text);
}

bool ground_is_wall(const ground *ground, int x, int y)
{
    return x < 0 || y < 0 || x >= GROUND_WIDTH || y >= GROUND_HEIGHT || ground->cells[y][x] == '#';
}

bool ground_joins(const ground *ground, int from_x, int from_y, int to_x, int to_y)
{
    if (ground_is_wall(ground, from_x, from_y))
        return false;
    if (from_x == to_x && from_y == to_y)
        return true;
    int next_x = from_x + (to_x > from_x ? 1 : -1), next_y = from_y + (to_y > from_y ? 1 : -1);
    return (from_x != to_x && ground_joins(ground, next_x, from_y, to_x, to_y)) ||
           (from_y != to_y && ground_joins(ground, from_x, next_y, to_x, to_y));
}

ground draw_rubble(uint64_t *seed)
{
    ground rubble;
    memset(&rubble, '.', sizeof rubble);
    for (int i = 0; i < 12; i++)
        ground_paint(&rubble, draw_patch(seed, 8), i % 3 ? '#' : '4');
    for (uint32_t i = draw_below(seed, 900); i > 0; i--)
        ground_paint(&rubble, draw_patch(seed, 1), '#');
    return rubble;
}

/* Each room but the first has a door to its west or north, which makes a tree of them. */
ground draw_rooms(uint64_t *seed, int door)
{
    ground rooms;
    memset(&rooms, '#', sizeof rooms);
    for (int y = 0; y < GROUND_HEIGHT; y += ROOM) {
        for (int x = 0; x < GROUND_WIDTH; x += ROOM) {
            ground_paint(&rooms, (patch){x, y, ROOM - 1, ROOM - 1}, '.');
            int along = (int)draw_below(seed, (uint32_t)(ROOM - door));
            if (x > 0 && (y == 0 || draw_below(seed, 2)))
                ground_paint(&rooms, (patch){x - 1, y + along, 1, door}, '.');
            else if (y > 0)
                ground_paint(&rooms, (patch){x + along, y - 1, door, 1}, '.');
        }
    }
    return rooms;
}
