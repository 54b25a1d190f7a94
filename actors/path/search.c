#include "actors/path/search.h"

static uint32_t short_side_of(const covey_quest *quest)
{
    return quest->diagonals ? COVEY_DIAGONAL_STEP - COVEY_STRAIGHT_STEP : COVEY_STRAIGHT_STEP;
}

/* In steps' lengths, were there no walls. */
static uint64_t open_distance(const covey_quest *quest, uint32_t from, uint32_t to)
{
    uint64_t across = (uint64_t)abs((int32_t)covey_cell_x(from) - (int32_t)covey_cell_x(to));
    uint64_t down = (uint64_t)abs((int32_t)covey_cell_y(from) - (int32_t)covey_cell_y(to));
    uint64_t longer = across > down ? across : down;
    return longer * COVEY_STRAIGHT_STEP + (across + down - longer) * short_side_of(quest);
}

uint64_t covey_quest_least_cost(const covey_quest *quest, uint32_t from, uint32_t to)
{
    return open_distance(quest, from, to) * 2 * quest->mirror->map->least_cost;
}

/* No step will cost less than `scale` times its length. */
static void begin(covey_quest *quest, uint32_t from, uint32_t to, uint32_t scale)
{
    quest->goal = to;
    quest->found = false;
    quest->long_side = scale * COVEY_STRAIGHT_STEP;
    quest->short_side = scale * short_side_of(quest);
    covey_trail_forget(&quest->trail);
    covey_frontier_begin(&quest->frontier, scale * open_distance(quest, from, to),
                         quest->allocator);
    covey_quest_offer(quest, (int32_t)covey_cell_x(from), (int32_t)covey_cell_y(from), 0,
                      COVEY_HEADING(0, 0));
}

bool covey_quest_search(covey_quest *quest, uint32_t from, uint32_t to)
{
    const covey_map *map = quest->mirror->map;
    uint32_t scale = 2U * map->least_cost;
    bool is_even = map->least_cost == map->most_cost;
    quest->jumped = false;
    if (!map->is_mottled) {
        begin(quest, from, to, is_even ? 1 : scale);
        quest->jumped = covey_quest_jump(quest);
    }
    if (quest->jumped) {
        quest->cost *= is_even ? scale : 1;
    } else {
        begin(quest, from, to, scale);
        covey_quest_walk(quest);
    }
    quest->abandoned |= quest->frontier.starved;
    return quest->found && !quest->abandoned;
}
