/* A runtime with a keeper, the flood, and scouts: actors that pass on to the flood whatever
 * question or request the host gives them, and remember what they hear. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_FLOOD_FIXTURE_H
#define COVEY_TESTS_ACTORS_SUPPORT_FLOOD_FIXTURE_H

#include "actors/flood/flood.h"
#include "tests/actors/support/reference_dijkstra.h"

/* Enough to lie on three pages, and so on different shards. */
#define SCOUTS 600

typedef struct scout {
    double distance;
    uint64_t version;
    uint32_t next, parents, reached; /* from the latest way */
    uint32_t ways;
    uint64_t flooded_at, flooded_version; /* from the latest covey_flooded; only scout 0 is told */
    uint32_t flooded_field, floodeds;
} scout;

typedef struct basin {
    covey_runtime *runtime;
    covey_flood_settings settings;
    covey_id flood, scouts;
} basin;

/* Takes over `runtime`. A basin must not move once it is set up. */
covey_status set_up_basin(basin *world, covey_runtime *runtime, const plain_map *land,
                          uint64_t cells_per_tick);
/* One in which a flood takes `delay` ticks. */
void open_basin(basin *world, uint32_t threads, const plain_map *land, uint32_t delay);
void close_basin(basin *world);

covey_flood_request request_of(const basin *world, uint32_t field, const quest *aim);
/* These two arrive in the next tick. With NULL, the field is dropped. */
void request_field(const basin *world, uint32_t field, const quest *aim);
void make_edit(const basin *world, plain_map *land, covey_edit edit);

void step(const basin *world, uint32_t ticks);
/* Steps at least once, and until no flood of that field is under way. */
void settle(const basin *world, uint32_t field);

covey_flood_progress progress_of(const basin *world, uint32_t field);
covey_way way_at(const basin *world, uint32_t field, uint32_t x, uint32_t y);
const scout *scout_of(const basin *world, uint32_t number);
/* Checks every cell, and the totals, against Dijkstra. */
void assert_field(const basin *world, uint32_t field, const plain_map *land, const quest *aim);

#endif
