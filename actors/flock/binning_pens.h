/* Writing located spots on the sheets of their jobs. */
#ifndef COVEY_ACTORS_FLOCK_BINNING_PENS_H
#define COVEY_ACTORS_FLOCK_BINNING_PENS_H

#include "actors/inline.h"
#include "actors/flock/neighbours.h"

INLINE covey_pen *covey_pen_for(covey_pen *pens, uint32_t job, uint32_t roles)
{
    return &pens[(size_t)job * COVEY_EVERY_ROLE + roles - 1];
}

/* False after a failure. */
bool covey_pen_start_sheet(covey_pen *pen, covey_search *search, covey_context *context);

/* Returns where the spot went, with a NULL `next` after a failure. */
INLINE covey_pen covey_pen_write(covey_pen *pen, covey_search *search, covey_context *context,
                                 uint32_t lane, size_t size)
{
    if (__builtin_expect(pen->ticket % COVEY_SHEET_SPOTS == 0, 0) &&
        !covey_pen_start_sheet(pen, search, context))
        return (covey_pen){0};
    covey_pen here = *pen;
    covey_claim_beyond(here.next, COVEY_SHEET_AHEAD);
    pen->next = here.next + size;
    pen->ticket = here.ticket + 1;
    memcpy(here.next, &search->located.spots[lane], sizeof(covey_spot));
    if (size > sizeof(covey_spot))
        memcpy(here.next + sizeof(covey_spot), &search->located.depths[lane], sizeof(covey_depth));
    return here;
}

/* Posts the images of the located spots that are in other tiles' borders. `roles` is by group.
 * False after a failure. */
bool covey_pens_write_borders(covey_search *search, covey_context *context,
                              const covey_search_plan *plan, const uint8_t roles[]);

#endif
