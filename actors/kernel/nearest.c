/* Finds the nearest cached boid that each asker can see, for `flee`, `chase` and `catch`. The scene
 * holds one group only. A boid that is found beyond the search's reach may not be the nearest, and
 * the caller ignores it. */
#include "actors/kernel/k_nearest.h"

INLINE void aim_vector(const covey_scene *scene, uint32_t first, manner how)
{
    eyes eyes;
    range rows[MOST_ROWS];
    open_eyes(scene, first, &eyes, how);
    find_rows(scene, &eyes, rows, how);

    rank best = last_rank();
    floats offset[COVEY_MAX_AXES] = {all(0), all(0), all(0)};
    EACH_OTHER (other, rows, how) {
        glimpse it;
        measure_up(scene, &eyes, other, &it, how);
        mask nearer = unless(is_before(rank_of(&it), best), it.is_self);
        nearer = unless(nearer, behind_walls(scene, &eyes, &it, nearer, how));
        best = choose_rank(nearer, rank_of(&it), best);
        EACH_AXIS (axis, how.axes)
            offset[axis] = choose(nearer, it.offset[axis], offset[axis]);
    }

    columns targets = {0};
    targets.word[WORD(covey_target, number)] = best.number + all_words(NUMBER_BIAS);
    targets.word[WORD(covey_target, squared)] = as_words(best.squared);
    /* Offsets are whole numbers, so one that is shorter than 1 is zero. */
    floats distance = larger(root(best.squared), all(1));
    EACH_AXIS (axis, how.axes)
        targets.word[WORD(covey_target, direction) + axis] = as_words(offset[axis] / distance);
    hand_over(&eyes, 0, targets);
}

void KERNEL(covey_aim)(const covey_scene *scene)
{
    for (uint32_t first = 0; first < scene->asker_count; first += LANES) {
        if (scene->axes == 3)
            aim_vector(scene, first, (manner){3, .geometry = scene->geometry});
        else if (scene->walls)
            aim_vector(scene, first, (manner){2, COVEY_NEAR, .has_walls = true});
        else
            aim_vector(scene, first, (manner){2, .geometry = scene->geometry});
    }
}
