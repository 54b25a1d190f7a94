/* Finds the nearest cached boid that each asker can see, for `flee`, `chase` and `catch`. The
 * tile's cached boids are all of one group. A boid that is found beyond the search's reach may not
 * be the nearest, and the caller ignores it. */
#include "actors/kernel/k_nearest.h"

INLINE void find_for_vector(const covey_tile_view *tile, uint32_t first, variant mode)
{
    asker_lanes askers;
    range rows[MAX_ROWS];
    load_askers(tile, first, &askers, mode);
    find_rows(tile, &askers, rows, mode);

    rank best = last_rank();
    floats offset[COVEY_MAX_AXES] = {all(0), all(0), all(0)};
    EACH_OTHER (other, rows, mode) {
        pair_lanes pair;
        pair_offset(tile, &askers, other, &pair, mode);
        mask nearer = unless(is_before(rank_of(&pair), best), pair.is_self);
        nearer = unless(nearer, behind_walls(tile, &askers, &pair, nearer, mode));
        best = choose_rank(nearer, rank_of(&pair), best);
        EACH_AXIS (axis, mode.axes)
            offset[axis] = choose(nearer, pair.offset[axis], offset[axis]);
    }

    columns targets = {0};
    targets.word[WORD(covey_nearest_boid, number)] = best.number + all_words(NUMBER_BIAS);
    targets.word[WORD(covey_nearest_boid, squared)] = as_words(best.squared);
    /* Offsets are whole quanta, so the lower bound of 1 only avoids dividing zero by zero. */
    floats distance = larger(root(best.squared), all(1));
    EACH_AXIS (axis, mode.axes)
        targets.word[WORD(covey_nearest_boid, direction) + axis] =
            as_words(offset[axis] / distance);
    store_results(&askers, 0, targets);
}

void KERNEL(covey_find_nearest)(const covey_tile_view *tile)
{
    for (uint32_t first = 0; first < tile->asker_count; first += LANES) {
        if (tile->axes == 3)
            find_for_vector(tile, first, (variant){3, .geometry = tile->geometry});
        else if (tile->walls)
            find_for_vector(tile, first, (variant){2, COVEY_GEOMETRY_DIRECT, .has_walls = true});
        else
            find_for_vector(tile, first, (variant){2, .geometry = tile->geometry});
    }
}
