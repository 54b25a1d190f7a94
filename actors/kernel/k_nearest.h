/* Ranks boids by distance and then by number, for groups that count only their k nearest
 * neighbours. */
#ifndef COVEY_ACTORS_KERNEL_K_NEAREST_H
#define COVEY_ACTORS_KERNEL_K_NEAREST_H

#include "actors/kernel/neighbour_scan.h"

#include <math.h>

#define NUMBER_BIAS 0x80000000U

typedef struct rank {
    floats squared;
    words number; /* minus 2^31, so that it compares as signed */
} rank;

/* This rank comes after that of every boid. */
INLINE rank last_rank(void) { return (rank){all(INFINITY), all_words(NUMBER_BIAS)}; }

INLINE rank rank_of(const pair_lanes *pair)
{
    return (rank){pair->squared, all_words(pair->other->number - NUMBER_BIAS)};
}

INLINE mask is_before(rank a, rank b)
{
    return either(less(a.squared, b.squared),
                  not_less_where(greater_signed(b.number, a.number), b.squared, a.squared));
}

INLINE rank choose_rank(mask where, rank yes, rank no)
{
    return (rank){choose(where, yes.squared, no.squared),
                  as_words(choose(where, as_floats(yes.number), as_floats(no.number)))};
}

/* Sets `cut` to the rank of each asker's kth nearest neighbour, or to last_rank() if it has fewer.
 * For askers that have no radius, it also sets the `offset_rounder` of their perception. */
void KERNEL(covey_find_kth_nearest)(const covey_tile_view *tile, asker_lanes *askers,
                                    const range rows[], rank *cut);

#endif
