/* Maps as plain arrays. */
#include "tests/actors/support/plain_map.h"

#include "actors/map/edit.h"

#include <stdlib.h>

size_t plain_area(const plain_map *plain)
{
    return (size_t)plain->width * (size_t)plain->height;
}

plain_map plain_filled(int width, int height, uint8_t cell)
{
    plain_map plain = {width, height, malloc((size_t)width * height)};
    ck_assert_ptr_nonnull(plain.cells);
    memset(plain.cells, cell, (size_t)width * height);
    return plain;
}

plain_map plain_copy(const plain_map *plain)
{
    plain_map copy = plain_filled(plain->width, plain->height, OPEN_CELL);
    memcpy(copy.cells, plain->cells, (size_t)plain->width * plain->height);
    return copy;
}

plain_map plain_drawn(const char *rows)
{
    int width = (int)strcspn(rows, "/");
    plain_map plain = plain_filled(width, ((int)strlen(rows) + 1) / (width + 1), OPEN_CELL);
    for (int i = 0; i < width * plain.height; i++) {
        char letter = rows[i + i / width];
        if (letter == '#')
            plain.cells[i] = WALL_CELL;
        else if (letter >= '1' && letter <= '9')
            plain.cells[i] = (uint8_t)(letter - '0');
    }
    return plain;
}

void plain_edit(plain_map *plain, const covey_edit *edit)
{
    for (uint32_t y = edit->y; y < edit->y + edit->height && (int)y < plain->height; y++)
        for (uint32_t x = edit->x; x < edit->x + edit->width && (int)x < plain->width; x++) {
            uint8_t *cell = &plain->cells[y * plain->width + x];
            if (edit->action == COVEY_EDIT_BLOCK)
                *cell |= COVEY_WALL;
            else if (edit->action == COVEY_EDIT_OPEN)
                *cell %= COVEY_WALL;
            else
                *cell = (uint8_t)((*cell & COVEY_WALL) + edit->cost);
        }
}

covey_map *plain_to_map(const plain_map *plain, const covey_allocator *allocator)
{
    covey_map *map = covey_map_new(allocator, plain->width, plain->height, plain->cells);
    ck_assert_ptr_nonnull(map);
    return map;
}

plain_map scatter_walls(uint64_t *seed, int32_t width, int32_t height, uint32_t percent)
{
    plain_map plain = {width, height, calloc((size_t)width, (size_t)height)};
    for (size_t i = 0; i < plain_area(&plain); i++) {
        uint32_t cost = draw_below(seed, 1000) ? 1 : 1 + draw_below(seed, COVEY_MAX_COST);
        plain.cells[i] = (uint8_t)(cost + (draw_below(seed, 100) < percent ? COVEY_WALL : 0));
    }
    return plain;
}

bool plain_is_open(const plain_map *plain, int32_t x, int32_t y)
{
    return x >= 0 && y >= 0 && x < plain->width && y < plain->height &&
           plain->cells[y * plain->width + x] < COVEY_WALL;
}

bool plain_is_clear(const plain_map *plain, int32_t x, int32_t y, int32_t clearance)
{
    for (int32_t row = y - clearance; row <= y + clearance; row++)
        for (int32_t column = x - clearance; column <= x + clearance; column++)
            if (!plain_is_open(plain, column, row))
                return false;
    return true;
}

covey_map *map_after_edit(const covey_map *map, covey_edit edit)
{
    covey_map_edits draft = {.base = map};
    covey_map *next;
    covey_map_edits_add(&draft, &edit, NULL);
    ck_assert(covey_map_edits_finish(&draft, &next));
    return next;
}
