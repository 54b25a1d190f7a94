#include "actors/kernel/k_nearest.h"

/* More than this many are ranked in several passes. */
#define MOST_RANKED 32

/* Each asker's first `count` neighbours after `passed`, in order. */
INLINE void rank_next(const covey_scene *scene, const eyes *eyes, const range rows[], rank passed,
                      rank ranks[], uint32_t count, manner how)
{
    for (uint32_t place = 0; place < count; place++)
        ranks[place] = last_rank();
    EACH_OTHER (other, rows, how) {
        glimpse it;
        glance(scene, eyes, other, &it, how);
        rank next = rank_of(&it);
        mask enters = both(it.seen, is_before(next, ranks[count - 1]));
        if (!lanes_of(enters))
            continue;
        next = choose_rank(both(enters, is_before(passed, next)), next, last_rank());
        for (uint32_t place = 0; place < count; place++) {
            rank held = ranks[place];
            mask displaces = is_before(next, held);
            ranks[place] = choose_rank(displaces, next, held);
            next = choose_rank(displaces, held, next);
        }
    }
}

/* With no radius to scale offsets by, the distance of the furthest neighbour serves as one. */
INLINE void scale_offsets(eyes *eyes, floats furthest)
{
    floats power = as_floats(as_words(root(furthest)) & all_words(EXPONENT_BITS));
    eyes->sight.word[WORD(covey_sight, offset_rounder)] =
        as_words(choose(less(SIGHT(radius_squared), all(INFINITY)), SIGHT(offset_rounder),
                        all(1.5F) * larger(power * all(4), all(0x1p23F))));
}

INLINE rank find_cut(const covey_scene *scene, eyes *eyes, const range rows[], manner how)
{
    rank cut = {all(-1), all_words(0)}, ranks[MOST_RANKED];
    floats furthest = all(0);
    for (uint32_t left = scene->nearest; left && lanes_of(less(cut.squared, all(INFINITY)));) {
        uint32_t count = left < MOST_RANKED ? left : MOST_RANKED;
        rank_next(scene, eyes, rows, cut, ranks, count, how);
        for (uint32_t place = 0; place < count; place++)
            furthest =
                choose(less(ranks[place].squared, all(INFINITY)), ranks[place].squared, furthest);
        cut = ranks[count - 1];
        left -= count;
    }
    scale_offsets(eyes, furthest);
    return cut;
}

void KERNEL(covey_find_cut)(const covey_scene *scene, eyes *eyes, const range rows[], rank *cut)
{
    if (scene->axes == 3)
        *cut = find_cut(scene, eyes, rows, manner_of(scene, 3));
    else if (scene->walls)
        *cut = find_cut(scene, eyes, rows, manner_among_walls(scene));
    else
        *cut = find_cut(scene, eyes, rows, manner_of(scene, 2));
}
