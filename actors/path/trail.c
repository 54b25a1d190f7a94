#include "actors/path/trail.h"

#define START COVEY_HEADING(0, 0)

/* One more than the cells need, since an arrival writes past the last used word. */
static size_t words_for(const covey_map *map)
{
    return ((size_t)map->width * map->height + 63) / 64 + 1;
}

size_t covey_trail_size(const covey_map *map)
{
    return words_for(map) * (sizeof(uint64_t) + sizeof(uint32_t)) +
           (size_t)map->width * map->height * (sizeof(uint32_t) + sizeof(uint8_t));
}

bool covey_trail_make(covey_trail *trail, const covey_map *map, const covey_allocator *allocator)
{
    size_t words = words_for(map);
    *trail = (covey_trail){.width = (int32_t)map->width};
    trail->reached = covey_allocate(allocator, covey_trail_size(map), 1);
    if (!trail->reached)
        return false;
    memset(trail->reached, 0, words * sizeof *trail->reached);
    trail->used_words = (uint32_t *)(trail->reached + words);
    trail->costs = trail->used_words + words;
    trail->headings = (uint8_t *)(trail->costs + (size_t)map->width * map->height);
    return true;
}

void covey_trail_release(covey_trail *trail, const covey_allocator *allocator)
{
    covey_release(allocator, trail->reached);
    *trail = (covey_trail){0};
}

void covey_trail_forget(covey_trail *trail)
{
    for (size_t i = 0; i < trail->used_count; i++)
        trail->reached[trail->used_words[i]] = 0;
    trail->used_count = 0;
}

static uint32_t index_of(const covey_trail *trail, uint32_t cell)
{
    return covey_trail_index(trail, (int32_t)covey_cell_x(cell), (int32_t)covey_cell_y(cell));
}

/* What a step adds, modulo 2^32, to the number of a cell in rows of that length. */
static uint32_t offset_of(uint8_t heading, int32_t row_length)
{
    return (uint32_t)((heading / 3 - 1) * row_length + heading % 3 - 1);
}

/* A jump may be taken to begin at any cell behind it whose own cost accounts for the difference. */
void covey_trail_fill_jumps(covey_trail *trail, uint32_t goal)
{
    uint32_t index = index_of(trail, goal);
    for (uint8_t heading; (heading = trail->headings[index]) != START;) {
        uint32_t step = heading % 2 ? COVEY_STRAIGHT_STEP : COVEY_DIAGONAL_STEP;
        uint32_t offset = offset_of(heading, trail->width), cost = trail->costs[index];
        do {
            trail->headings[index] = heading;
            index -= offset;
            cost -= step;
        } while (!covey_trail_has(trail, index) || trail->costs[index] != cost);
    }
}

uint32_t *covey_trail_cells(covey_trail *trail, uint32_t goal, size_t *count)
{
    uint32_t *end = (uint32_t *)trail->headings, *first = end;
    uint32_t index = index_of(trail, goal);
    *--first = goal;
    for (uint8_t heading; (heading = trail->headings[index]) != START;) {
        index -= offset_of(heading, trail->width);
        goal -= offset_of(heading, (int32_t)covey_cell_word(0, 1));
        *--first = goal;
    }
    *count = (size_t)(end - first);
    return first;
}
