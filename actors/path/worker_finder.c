#include "actors/path/worker_finder.h"

#include "actors/map/clearance.h"
#include "actors/path/search_retrace.h"
#include "actors/path/smooth.h"

static void release_cells(covey_finder *finder, const covey_allocator *allocator)
{
    for (size_t i = 0; i < COVEY_FINDER_MIRRORS; i++)
        covey_mirror_release(&finder->mirrors[i], allocator);
    covey_trail_release(&finder->quest.trail, allocator);
    covey_release(allocator, finder->reach.plane);
    finder->reach = (covey_reach){0};
}

void covey_finder_release(covey_finder *finder, const covey_allocator *allocator)
{
    release_cells(finder, allocator);
    covey_frontier_release(&finder->quest.frontier, allocator);
}

static bool fit_to(covey_finder *finder, const covey_map *map, const covey_allocator *allocator)
{
    const covey_map *last = finder->mirrors[0].map;
    if (last && last->width == map->width && last->height == map->height)
        return true;
    release_cells(finder, allocator);
    size_t size = covey_reach_size(map);
    finder->reach = (covey_reach){covey_allocate(allocator, size, 1), 0, (int32_t)size};
    return finder->reach.plane && covey_trail_make(&finder->quest.trail, map, allocator);
}

/* The borders of a small or thin map's planes leave room for fewer mirrors. */
static bool has_room_for(const covey_map *map, size_t mirrors)
{
    size_t rounding = (2 + mirrors) * 64; /* of each allocation, to a cache line */
    size_t fixed = sizeof(covey_finder) - sizeof(covey_frontier) + rounding;
    return fixed + covey_trail_size(map) + covey_reach_size(map) +
               mirrors * covey_mirror_size(map) <=
           (size_t)map->width * map->height * COVEY_FINDER_BYTES_A_CELL;
}

/* Brings to the front the mirror with that clearance, or else a new one, or else the stalest. */
static bool choose_mirror(covey_finder *finder, const covey_map *map, uint32_t clearance,
                          const covey_allocator *allocator)
{
    covey_mirror *mirrors = finder->mirrors;
    size_t i = 0;
    while (mirrors[i].map && mirrors[i].clearance != clearance && i + 1 < COVEY_FINDER_MIRRORS &&
           has_room_for(map, i + 2))
        i++;
    if (!covey_mirror_show(&mirrors[i], map, clearance, allocator))
        return false;
    covey_mirror chosen = mirrors[i];
    memmove(mirrors + 1, mirrors, i * sizeof *mirrors);
    mirrors[0] = chosen;
    return true;
}

/* 0 for a cell that cannot be used. */
static uint32_t region_of(const covey_map *map, uint32_t cell, uint32_t clearance)
{
    int32_t x = (int32_t)covey_cell_x(cell), y = (int32_t)covey_cell_y(cell);
    return covey_map_is_clear(map, x, y, clearance) ? covey_map_region(map, x, y) : 0;
}

/* Of the path that the quest has just found. */
static void describe(covey_quest *quest, uint32_t flags, covey_finding *finding)
{
    bool smooth = flags & COVEY_PATH_SMOOTH, listed = !(flags & COVEY_PATH_LENGTH_ONLY);
    size_t count = 0;
    if (!smooth)
        finding->length = covey_quest_length(quest);
    uint32_t *cells = smooth || listed ? covey_quest_cells(quest, &count) : NULL;
    if (smooth)
        finding->length = covey_quest_smooth(quest, cells, &count);
    if (listed) {
        finding->cells = cells;
        finding->count = count;
    }
}

covey_status covey_finder_find(covey_finder *finder, const covey_map *map,
                               const covey_path_request *request, covey_recall recall,
                               const covey_allocator *allocator, covey_finding *finding)
{
    *finding = (covey_finding){0};
    uint32_t region = region_of(map, request->from, request->clearance);
    bool hopeful = region == region_of(map, request->to, request->clearance);
    bool partial = request->flags & COVEY_PATH_PARTIAL;
    if (!region || !(hopeful || partial))
        return COVEY_OK;
    if (!fit_to(finder, map, allocator) ||
        !choose_mirror(finder, map, request->clearance, allocator))
        return COVEY_ERROR_MEMORY;

    covey_quest *quest = &finder->quest;
    quest->mirror = &finder->mirrors[0];
    quest->allocator = allocator;
    quest->recall = recall;
    quest->diagonals = !(request->flags & COVEY_PATH_FOUR_NEIGHBOURS);
    quest->abandoned = false;
    finding->found = hopeful && covey_quest_search(quest, request->from, request->to);
    if (finding->found || (partial && !quest->abandoned &&
                           covey_quest_approach(quest, &finder->reach, request->from, request->to)))
        describe(quest, request->flags, finding);
    if (quest->abandoned)
        *finding = (covey_finding){0};
    return quest->frontier.starved ? COVEY_ERROR_MEMORY : COVEY_OK;
}
