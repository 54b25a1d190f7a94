/* A host's actors that do everything at random: send, delay, broadcast, spawn, stop, fail, crash
 * others, monitor and link. They come with a service, a pool and a tree of supervisors.
 *
 * Each actor keeps a digest of all its mail, in order, so any difference in delivery reaches the
 * hash. The behaviour "trapper" handles exit messages, and "imp" does not. */
#ifndef COVEY_TESTS_SIM_SUPPORT_RANDOM_HOST_ACTORS_H
#define COVEY_TESTS_SIM_SUPPORT_RANDOM_HOST_ACTORS_H

#include <covey/covey.h>

/* The `actors` section of a scenario. It has `many` actors each of "mortal", which are never
 * restarted, and "phoenix", which are. The five of "pack" are restarted together. */
#define RANDOM_ACTOR_ROLES(many)                                                                   \
    "actors:\n"                                                                                    \
    "  mortal: {behaviour: imp, count: " #many "}\n"                                               \
    "  phoenix: {behaviour: trapper, count: " #many "}\n"                                          \
    "  pack: {behaviour: imp, count: 5}\n"

/* Returns options that offer the two behaviours. */
covey_options random_actor_options(uint32_t threads);

#endif
