/* A host's actors that do everything at random: send, delay, broadcast, spawn, stop, fail, crash
 * others, monitor and link. With them come a service, a pool and a tree of supervisors.
 *
 * Each remembers all that it has heard, in order, so any difference reaches the hash. */
#ifndef COVEY_TESTS_SIM_SUPPORT_RANDOM_HOST_ACTORS_H
#define COVEY_TESTS_SIM_SUPPORT_RANDOM_HOST_ACTORS_H

#include <covey/covey.h>

/* A scenario's `actors`, with `many` each of mortals and phoenixes. */
#define MAYHEM_ROLES(many)                                                                         \
    "actors:\n"                                                                                    \
    "  mortal: {behaviour: imp, count: " #many "}\n"                                               \
    "  phoenix: {behaviour: trapper, count: " #many "}\n"                                          \
    "  pack: {behaviour: imp, count: 5}\n"

/* Options that offer the behaviours. */
covey_options mayhem_options(uint32_t threads);

#endif
