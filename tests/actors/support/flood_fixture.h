/* A runtime with a keeper, the flood service and some clients. A client passes on to the flood any
 * question or request that the host gives it, and remembers the replies. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_FLOOD_FIXTURE_H
#define COVEY_TESTS_ACTORS_SUPPORT_FLOOD_FIXTURE_H

#include "actors/flood/flood.h"
#include "tests/actors/support/reference_dijkstra.h"

/* This many clients lie on three pages, and so on different shards. */
#define CLIENTS 600

typedef struct client {
    double distance;
    uint64_t version;
    uint32_t next, parents, reached; /* from the latest way */
    uint32_t ways;
    uint64_t flooded_at, flooded_version; /* from the latest covey_flooded, sent only to client 0 */
    uint32_t flooded_field, floodeds;
} client;

typedef struct flood_fixture {
    covey_runtime *runtime;
    covey_flood_settings settings;
    covey_id flood, clients;
} flood_fixture;

/* The fixture takes ownership of `runtime`. It must not be moved once it is set up. */
covey_status flood_fixture_try_init(flood_fixture *world, covey_runtime *runtime,
                                    const plain_map *plain, uint64_t cells_per_tick);
/* Sets up a fixture in which a flood takes `delay` ticks. */
void flood_fixture_init(flood_fixture *world, uint32_t threads, const plain_map *plain,
                        uint32_t delay);
void flood_fixture_clear(flood_fixture *world);

covey_flood_request request_of(const flood_fixture *world, uint32_t field, const field_spec *spec);
/* The messages that these two send arrive in the next tick. A NULL `spec` drops the field. An edit
 * is applied to `plain` too. */
void request_field(const flood_fixture *world, uint32_t field, const field_spec *spec);
void make_edit(const flood_fixture *world, plain_map *plain, covey_edit edit);

void step(const flood_fixture *world, uint32_t ticks);
/* Runs at least one tick, and goes on until no flood of that field is under way. */
void step_until_flooded(const flood_fixture *world, uint32_t field);

covey_flood_progress progress_of(const flood_fixture *world, uint32_t field);
covey_way way_at(const flood_fixture *world, uint32_t field, uint32_t x, uint32_t y);
const client *client_of(const flood_fixture *world, uint32_t number);
/* Checks every cell of the field, and its totals, against Dijkstra's algorithm. */
void assert_field(const flood_fixture *world, uint32_t field, const plain_map *plain,
                  const field_spec *spec);

#endif
