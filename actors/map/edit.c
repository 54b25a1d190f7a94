/* Edits are applied to private copies of the chunks that they touch. The new version shares all
 * other chunks with the old one. */
#include "actors/map/edit.h"

#include <string.h>

#include "actors/map/version.h"
#include "runtime/base/min_max.h"

#define SIDE COVEY_CHUNK_SIDE

/* A rectangle of cells. `right` and `bottom` are exclusive. */
typedef struct bounds {
    uint32_t left, top, right, bottom;
} bounds;

const char *covey_edit_fault(const covey_edit *edit, const uint32_t *cells, size_t count)
{
    if (edit->action > COVEY_EDIT_PASTE)
        return "its action is none of covey_edit_action";
    if (edit->action == COVEY_EDIT_COST && (edit->cost < 1 || edit->cost > COVEY_MAX_COST))
        return "its cost is not from 1 to COVEY_MAX_COST";
    if (edit->action != COVEY_EDIT_PASTE)
        return NULL;
    if ((uint64_t)edit->width * edit->height != count)
        return "it needs a word to paste for each cell of its rectangle";
    for (size_t i = 0; i < count; i++)
        if (!covey_is_cell(cells[i]))
            return "a word to paste is not a cost, with or without COVEY_WALL";
    return NULL;
}

/* Returns a writable copy of a chunk's cells, or NULL if memory runs out. */
static covey_chunk_cells *touch(covey_map_edits *edits, uint32_t chunk)
{
    if (!edits->touched)
        edits->touched =
            covey_allocate_zeroed(edits->allocator, covey_chunk_count(edits->base), sizeof(void *));
    covey_chunk_cells *cells = edits->touched ? edits->touched[chunk] : NULL;
    if (edits->touched && !cells) {
        cells = edits->touched[chunk] = covey_allocate(edits->allocator, 1, sizeof *cells);
        if (cells)
            memcpy(cells->at, edits->base->chunks[chunk]->cells, sizeof cells->at);
    }
    edits->out_of_memory |= !cells;
    return cells;
}

static void edit_cells(uint8_t *cells, uint32_t count, const covey_edit *edit)
{
    uint8_t kept = edit->action == COVEY_EDIT_COST ? COVEY_WALL : COVEY_MAX_COST;
    uint8_t added = edit->action == COVEY_EDIT_COST    ? (uint8_t)edit->cost
                    : edit->action == COVEY_EDIT_BLOCK ? COVEY_WALL
                                                       : 0;
    for (uint32_t i = 0; i < count; i++)
        cells[i] = (cells[i] & kept) | added;
}

void covey_map_edits_add(covey_map_edits *edits, const covey_edit *edit, const uint32_t *cells)
{
    const covey_map *base = edits->base;
    uint32_t right = (uint32_t)covey_min_u64((uint64_t)edit->x + edit->width, base->width);
    uint32_t bottom = (uint32_t)covey_min_u64((uint64_t)edit->y + edit->height, base->height);
    for (uint32_t y = edit->y; y < bottom; y++)
        for (uint32_t x = edit->x, count; x < right; x += count) {
            count = covey_min_u32(right - x, SIDE - x % SIDE);
            covey_chunk_cells *chunk = touch(edits, y / SIDE * base->chunks_across + x / SIDE);
            if (!chunk)
                return;
            uint8_t *first = &chunk->at[y % SIDE][x % SIDE];
            if (edit->action == COVEY_EDIT_PASTE) {
                const uint32_t *words = cells + (size_t)(y - edit->y) * edit->width + (x - edit->x);
                for (uint32_t i = 0; i < count; i++)
                    first[i] = (uint8_t)words[i];
            } else {
                edit_cells(first, count, edit);
            }
        }
}

const char *covey_map_edits_add_checked(covey_map_edits *edits, const covey_edit *edit,
                                        const covey_blobs *blobs)
{
    size_t count = 0;
    const uint32_t *cells = covey_blob_words(blobs, edit->cells, &count);
    const char *fault = covey_edit_fault(edit, cells, count);
    if (!fault)
        covey_map_edits_add(edits, edit, cells);
    return fault;
}

void covey_map_edits_copy(covey_map_edits *edits, const covey_map *other)
{
    for (uint32_t i = 0; i < covey_chunk_count(other); i++) {
        covey_chunk_cells *cells =
            other->chunks[i] == edits->base->chunks[i] ? NULL : touch(edits, i);
        if (cells)
            memcpy(cells->at, other->chunks[i]->cells, sizeof cells->at);
    }
}

/* Returns whether a touched chunk differs from the base's, and grows `changed` to hold the
 * differences. */
static bool find_changes(const covey_map_edits *edits, uint32_t chunk, bounds *changed)
{
    uint32_t left = chunk % edits->base->chunks_across * SIDE;
    uint32_t top = chunk / edits->base->chunks_across * SIDE;
    bool differs = false;
    for (uint32_t y = 0; y < SIDE; y++) {
        const uint8_t *before = edits->base->chunks[chunk]->cells[y];
        const uint8_t *after = edits->touched[chunk]->at[y];
        if (memcmp(before, after, SIDE) == 0)
            continue;
        uint32_t first = 0, last = SIDE - 1;
        while (before[first] == after[first])
            first++;
        while (before[last] == after[last])
            last--;
        *changed = (bounds){covey_min_u32(left + first, changed->left),
                            covey_min_u32(top + y, changed->top),
                            covey_max_u32(left + last + 1, changed->right),
                            covey_max_u32(top + y + 1, changed->bottom)};
        differs = true;
    }
    return differs;
}

/* Gives the version the chunks that differ. Returns false if memory runs out. */
static bool make_fresh_chunks(const covey_map_edits *edits, covey_map_version *version)
{
    bounds changed = {UINT32_MAX, UINT32_MAX, 0, 0};
    for (uint32_t i = 0; i < covey_chunk_count(edits->base); i++) {
        if (!edits->touched[i] || !find_changes(edits, i, &changed))
            continue;
        version->chunks[i] = covey_chunk_new(edits->allocator, edits->touched[i]);
        if (!version->chunks[i])
            return false;
        version->fresh_chunks++;
    }
    version->map.changed = (covey_rectangle){
        changed.left, changed.top, changed.right - changed.left, changed.bottom - changed.top};
    return true;
}

static bool make_version(const covey_map_edits *edits, covey_map **map)
{
    const covey_map *base = edits->base;
    covey_map_version *version = covey_map_version_new(edits->allocator, base->width, base->height);
    if (!version)
        return false;
    bool made = make_fresh_chunks(edits, version);
    if (!made || !version->fresh_chunks) {
        covey_map_release(&version->map, edits->allocator);
        return made;
    }
    for (uint32_t i = 0; i < covey_chunk_count(base); i++)
        if (!version->chunks[i])
            version->chunks[i] = covey_chunk_retain(base->chunks[i]);
    version->map.version = base->version + 1;
    *map = covey_map_version_finish(version, edits->allocator);
    return *map != NULL;
}

bool covey_map_edits_finish(covey_map_edits *edits, covey_map **map)
{
    *map = NULL;
    if (!edits->touched)
        return !edits->out_of_memory;
    bool made = !edits->out_of_memory && make_version(edits, map);
    for (uint32_t i = 0; i < covey_chunk_count(edits->base); i++)
        covey_release(edits->allocator, edits->touched[i]);
    covey_release(edits->allocator, edits->touched);
    edits->touched = NULL;
    return made;
}
