#include "actors/path/worker.h"

#include "actors/map/clearance.h"
#include "actors/path/search.h"
#include "actors/path/smooth.h"

#define KNOWN_FLAGS                                                                                \
    (COVEY_PATH_FOUR_NEIGHBOURS | COVEY_PATH_PARTIAL | COVEY_PATH_SMOOTH | COVEY_PATH_LENGTH_ONLY)

static const covey_field request_fields[] = {
    COVEY_FIELD(covey_path_request, map, COVEY_BLOB),
    COVEY_FIELD(covey_path_request, from, COVEY_U32),
    COVEY_FIELD(covey_path_request, to, COVEY_U32),
    COVEY_FIELD(covey_path_request, flags, COVEY_U32),
    COVEY_FIELD(covey_path_request, clearance, COVEY_U32),
    COVEY_FIELD(covey_path_request, tag, COVEY_U64),
};
const covey_layout covey_path_request_type =
    COVEY_LAYOUT("path request", covey_path_request, request_fields);

static const covey_field answer_fields[] = {
    COVEY_FIELD(covey_path_answer, tag, COVEY_U64),
    COVEY_FIELD(covey_path_answer, version, COVEY_U64),
    COVEY_FIELD(covey_path_answer, length, COVEY_F64),
    COVEY_FIELD(covey_path_answer, cells, COVEY_BLOB),
    COVEY_FIELD(covey_path_answer, found, COVEY_U32),
};
const covey_layout covey_path_answer_type =
    COVEY_LAYOUT("path answer", covey_path_answer, answer_fields);

/* ---- One worker ---- */

static void release_cells(covey_path_worker *finder, const covey_allocator *allocator)
{
    for (size_t i = 0; i < COVEY_PATH_WORKER_GRIDS; i++)
        covey_bit_grid_clear(&finder->mirrors[i], allocator);
    covey_node_pool_clear(&finder->quest.trail, allocator);
    covey_release(allocator, finder->reach.plane);
    finder->reach = (covey_reachable){0};
}

void covey_path_worker_clear(covey_path_worker *finder, const covey_allocator *allocator)
{
    release_cells(finder, allocator);
    covey_open_list_clear(&finder->quest.frontier, allocator);
}

static bool fit_to(covey_path_worker *finder, const covey_map *map,
                   const covey_allocator *allocator)
{
    const covey_map *last = finder->mirrors[0].map;
    if (last && last->width == map->width && last->height == map->height)
        return true;
    release_cells(finder, allocator);
    size_t size = covey_reachable_size(map);
    finder->reach = (covey_reachable){covey_allocate(allocator, size, 1), 0, (int32_t)size};
    return finder->reach.plane && covey_node_pool_init(&finder->quest.trail, map, allocator);
}

/* The borders of a small or thin map's planes leave room for fewer mirrors. */
static bool has_room_for(const covey_map *map, size_t mirrors)
{
    size_t rounding = (2 + mirrors) * 64; /* of each allocation, to a cache line */
    size_t fixed = sizeof(covey_path_worker) - sizeof(covey_open_list) + rounding;
    return fixed + covey_node_pool_size(map) + covey_reachable_size(map) +
               mirrors * covey_bit_grid_size(map) <=
           (size_t)map->width * map->height * COVEY_PATH_WORKER_BYTES_PER_CELL;
}

/* Brings to the front the mirror with that clearance, or else a new one, or else the stalest. */
static bool choose_mirror(covey_path_worker *finder, const covey_map *map, uint32_t clearance,
                          const covey_allocator *allocator)
{
    covey_bit_grid *mirrors = finder->mirrors;
    size_t i = 0;
    while (mirrors[i].map && mirrors[i].clearance != clearance && i + 1 < COVEY_PATH_WORKER_GRIDS &&
           has_room_for(map, i + 2))
        i++;
    if (!covey_bit_grid_update(&mirrors[i], map, clearance, allocator))
        return false;
    covey_bit_grid chosen = mirrors[i];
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
static void describe(covey_path_search *quest, uint32_t flags, covey_path_result *finding)
{
    bool smooth = flags & COVEY_PATH_SMOOTH, listed = !(flags & COVEY_PATH_LENGTH_ONLY);
    size_t count = 0;
    if (!smooth)
        finding->length = covey_path_search_length(quest);
    uint32_t *cells = smooth || listed ? covey_path_search_cells(quest, &count) : NULL;
    if (smooth)
        finding->length = covey_path_search_smooth(quest, cells, &count);
    if (listed) {
        finding->cells = cells;
        finding->count = count;
    }
}

covey_status covey_path_worker_find(covey_path_worker *finder, const covey_map *map,
                                    const covey_path_request *request, covey_cancel_check recall,
                                    const covey_allocator *allocator, covey_path_result *finding)
{
    *finding = (covey_path_result){0};
    uint32_t region = region_of(map, request->from, request->clearance);
    bool hopeful = region == region_of(map, request->to, request->clearance);
    bool partial = request->flags & COVEY_PATH_PARTIAL;
    if (!region || !(hopeful || partial))
        return COVEY_OK;
    if (!fit_to(finder, map, allocator) ||
        !choose_mirror(finder, map, request->clearance, allocator))
        return COVEY_ERROR_MEMORY;

    covey_path_search *quest = &finder->quest;
    quest->mirror = &finder->mirrors[0];
    quest->allocator = allocator;
    quest->recall = recall;
    quest->diagonals = !(request->flags & COVEY_PATH_FOUR_NEIGHBOURS);
    quest->abandoned = false;
    finding->found = hopeful && covey_path_search_run(quest, request->from, request->to);
    if (finding->found ||
        (partial && !quest->abandoned &&
         covey_path_search_partial(quest, &finder->reach, request->from, request->to)))
        describe(quest, request->flags, finding);
    if (quest->abandoned)
        *finding = (covey_path_result){0};
    return quest->frontier.starved ? COVEY_ERROR_MEMORY : COVEY_OK;
}

/* ---- The pool ---- */

static bool is_cancelled(const void *errand)
{
    return covey_errand_cancelled(errand);
}

static covey_status work(covey_errand *errand, void *finder, const void *question, void *reply)
{
    const covey_path_request *request = question;
    covey_blobs *blobs = covey_errand_blobs(errand);
    const covey_map *map = covey_blob_object(blobs, request->map, &covey_map_blob);
    if (!map || request->clearance > COVEY_MAX_CLEARANCE || request->flags & ~(uint32_t)KNOWN_FLAGS)
        return COVEY_ERROR_ARGUMENT;

    covey_path_result finding;
    covey_status status =
        covey_path_worker_find(finder, map, request, (covey_cancel_check){is_cancelled, errand},
                               covey_blobs_allocator(blobs), &finding);
    if (status != COVEY_OK)
        return status;

    covey_path_answer *answer = reply;
    answer->tag = request->tag;
    answer->version = map->version;
    answer->length = finding.length;
    answer->found = finding.found;
    if (!finding.count)
        return COVEY_OK;
    answer->cells = covey_blob_of_words(blobs, finding.cells, finding.count);
    return answer->cells ? COVEY_OK : COVEY_ERROR_MEMORY;
}

static void release(void *finder, const covey_allocator *allocator)
{
    covey_path_worker_clear(finder, allocator);
}

covey_status covey_paths_register(covey_runtime *runtime, uint32_t delay, covey_id *paths)
{
    covey_pool_options pool = {
        .struct_size = sizeof pool,
        .name = "paths",
        .request = &covey_path_request_type,
        .answer = &covey_path_answer_type,
        .delay = delay,
        .worker_size = sizeof(covey_path_worker),
        .work = work,
        .release = release,
    };
    return covey_runtime_add_pool(runtime, &pool, NULL, paths);
}
