/* Finds each asker's kth nearest neighbour, by an insertion sort in each lane. */
#include "actors/kernel/k_nearest.h"

/* A larger k takes several passes. */
#define MAX_RANKED 32

/* Finds, in order, each asker's first `count` neighbours that rank after `passed`. */
INLINE void rank_next(const covey_tile_view *tile, const asker_lanes *askers, const range rows[],
                      rank passed, rank ranks[], uint32_t count, variant mode)
{
    for (uint32_t place = 0; place < count; place++)
        ranks[place] = last_rank();
    EACH_OTHER (other, rows, mode) {
        pair_lanes pair;
        test_visibility(tile, askers, other, &pair, mode);
        rank next = rank_of(&pair);
        mask enters = both(pair.seen, is_before(next, ranks[count - 1]));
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

/* An asker with no radius scales its offsets by the distance of its furthest neighbour. */
INLINE void scale_offsets(asker_lanes *askers, floats furthest)
{
    floats power = as_floats(as_words(root(furthest)) & all_words(EXPONENT_BITS));
    askers->perception.word[WORD(covey_perception, offset_rounder)] =
        as_words(choose(less(PERCEPTION(radius_squared), all(INFINITY)), PERCEPTION(offset_rounder),
                        all(1.5F) * larger(power * all(4), all(0x1p23F))));
}

INLINE rank find_cut(const covey_tile_view *tile, asker_lanes *askers, const range rows[],
                     variant mode)
{
    rank cut = {all(-1), all_words(0)}, ranks[MAX_RANKED];
    floats furthest = all(0);
    for (uint32_t left = tile->nearest; left && lanes_of(less(cut.squared, all(INFINITY)));) {
        uint32_t count = left < MAX_RANKED ? left : MAX_RANKED;
        rank_next(tile, askers, rows, cut, ranks, count, mode);
        for (uint32_t place = 0; place < count; place++)
            furthest =
                choose(less(ranks[place].squared, all(INFINITY)), ranks[place].squared, furthest);
        cut = ranks[count - 1];
        left -= count;
    }
    scale_offsets(askers, furthest);
    return cut;
}

void KERNEL(covey_find_kth_nearest)(const covey_tile_view *tile, asker_lanes *askers,
                                    const range rows[], rank *cut)
{
    if (tile->axes == 3)
        *cut = find_cut(tile, askers, rows, variant_of(tile, 3));
    else if (tile->walls)
        *cut = find_cut(tile, askers, rows, variant_with_walls(tile));
    else
        *cut = find_cut(tile, askers, rows, variant_of(tile, 2));
}
