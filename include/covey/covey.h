/* covey: simulations in which every agent is an actor. This header brings in all the others.
 *
 *     covey_world *world;
 *     covey_error error;
 *     if (covey_world_open(&world, "flock.yaml", NULL, &error) != COVEY_OK)
 *         return complain(error.message);
 *     if (covey_world_step(world, 100) != COVEY_OK)
 *         complain(covey_world_error(world)->message);
 *     printf("%016" PRIx64 "\n", covey_world_hash(world));
 *     covey_world_close(world);
 *
 * Worlds share nothing, so any number can run at once; one thread at a time may use each. No result
 * depends on the threads, the kernel, the host's locale or its floating-point mode. A string that a
 * world returns lasts until the world is closed.
 *
 * A function that takes a covey_error says there why it failed, and the rest leave that for
 * covey_world_error. To those that return a status, a NULL world is COVEY_ERROR_ARGUMENT, or one
 * with no recording to flush or end. Those that return anything else need a world. */
#ifndef COVEY_COVEY_H
#define COVEY_COVEY_H

#include <covey/actor.h>
#include <covey/atlas.h>
#include <covey/base.h>
#include <covey/blob.h>
#include <covey/boids.h>
#include <covey/bytes.h>
#include <covey/capture.h>
#include <covey/events.h>
#include <covey/flock.h>
#include <covey/flood.h>
#include <covey/map.h>
#include <covey/metrics.h>
#include <covey/network.h>
#include <covey/path.h>
#include <covey/plugin.h>
#include <covey/pool.h>
#include <covey/reflect.h>
#include <covey/runtime.h>
#include <covey/scene.h>
#include <covey/score.h>
#include <covey/service.h>
#include <covey/session.h>
#include <covey/stats.h>
#include <covey/supervision.h>
#include <covey/sweep.h>
#include <covey/system.h>
#include <covey/tap.h>
#include <covey/terrain.h>
#include <covey/trace.h>
#include <covey/version.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Opening a world ---- */

typedef struct covey_world covey_world;

/* Start from {.struct_size = sizeof(covey_options)}. A field left 0 takes its default, and NULL in
 * place of the options means all the defaults. Nothing that they point to is kept, but for the
 * allocator's `user` and the offers themselves. */
typedef struct covey_options {
    size_t struct_size;
    /* The caller's included, up to COVEY_MAX_THREADS. Default: the processors available. */
    uint32_t threads;
    /* "scalar", "avx2" or "avx512". Default: the environment variable COVEY_SIMD, or else the
     * widest that the processor has. One that it lacks is COVEY_ERROR_ARGUMENT. */
    const char *kernel;
    /* Changes to the scenario, made in order. Each is KEY=VALUE, with a dotted path and a YAML
     * value, as for the command's --set: "groups.birds.radius=5". */
    const char *const *overrides;
    size_t override_count;
    covey_allocator allocator;
    /* A step never waits for a path that is late, so results depend on the machine's speed. The
     * host does the pacing. */
    bool realtime;
    /* As in covey_runtime_options. The default for mail is the runtime's, or 128 bytes for each
     * boid at the start if that is more. */
    uint64_t max_rounds, max_mail_bytes;
    /* The behaviours that the scenario's `actors` may name; see <covey/plugin.h>. */
    const covey_offer *const *offers;
    size_t offer_count;
    /* A map from the host's own array, in place of any `world.map`: a byte for each cell, row by
     * row. It is a cost from 1 to COVEY_MAX_COST, or for a wall 0, or COVEY_WALL plus the cost. */
    const uint8_t *cells;
    uint32_t map_width, map_height;
    /* Hears of warnings, dead letters and whatever ends a step. Its `user` is kept. */
    covey_log log;
    /* The plugins that the offers came from, if any; see <covey/plugin.h>. */
    const covey_plugin_info *plugins;
    size_t plugin_count;
} covey_options;

/* Reads a scenario, from standard input if the path is "-", and makes its world at tick 0. A wrong
 * scenario is COVEY_ERROR_INPUT, with "FILE:LINE:COLUMN: what is wrong; what would be right". After
 * any failure `*world` is NULL. */
COVEY_API covey_status covey_world_open(covey_world **world, const char *scenario_path,
                                        const covey_options *options, covey_error *error);

/* The same from `size` bytes of text, which stand in for a file at the path `name`: errors cite it,
 * and relative paths start from its folder. With NULL they start from the working directory. */
COVEY_API covey_status covey_world_open_text(covey_world **world, const char *text, size_t size,
                                             const char *name, const covey_options *options,
                                             covey_error *error);

/* Stops its threads and frees it. NULL is allowed. */
COVEY_API void covey_world_close(covey_world *world);

/* ---- Running it ---- */

/* Runs that many ticks with their events, whatever the scenario's `ticks` says; stepping the
 * runtime itself would pass the events by. After a failure every later step fails in the same way,
 * until a snapshot is restored. */
COVEY_API covey_status covey_world_step(covey_world *world, uint32_t ticks);

/* Why the latest step or other call that failed did so. For a NULL world it says that. */
COVEY_API const covey_error *covey_world_error(const covey_world *world);

/* The last tick that ran; 0 at the start. */
COVEY_API uint64_t covey_world_tick(const covey_world *world);

/* Of the whole state. Equal scenarios give equal hashes at every tick, on every machine. */
COVEY_API uint64_t covey_world_hash(const covey_world *world);

/* ---- Its actors ---- */

/* The runtime that the world owns: for reading states, counting messages and adding the host's own
 * actors. Step, save and restore through the world, which knows of its events and its scenario. */
COVEY_API covey_runtime *covey_world_runtime(const covey_world *world);

/* The boids' kind. covey_runtime_view on it gives covey_boid records, by number. */
COVEY_API covey_id covey_world_boids(const covey_world *world);

/* The flock. covey_runtime_view on it gives its cache, as covey_sighting records. */
COVEY_API covey_id covey_world_flock(const covey_world *world);

/* The keeper of the map, the flood and the path workers, which take the messages of <covey/map.h>,
 * <covey/flood.h> and <covey/path.h>. Each is COVEY_NOBODY in a world with no map. */
COVEY_API covey_id covey_world_keeper(const covey_world *world);
COVEY_API covey_id covey_world_flood(const covey_world *world);
COVEY_API covey_id covey_world_paths(const covey_world *world);

/* The supervisor of all these, and of the scenario's `actors`. The host's own actors may be made
 * its children too; see <covey/supervision.h>. */
COVEY_API covey_id covey_world_supervisor(const covey_world *world);

/* The entry of the scenario's `actors` that has this name, or NULL. */
COVEY_API const covey_role *covey_world_role(const covey_world *world, const char *name);

/* ---- What it was made from ---- */

/* The scenario's `ticks`: the tick at which it asks to stop. */
COVEY_API uint64_t covey_world_final_tick(const covey_world *world);

/* The name of each group, counted from 0 as in covey_boid; NULL after the last. */
COVEY_API const char *covey_world_group_name(const covey_world *world, size_t index);

/* The path of each file that was read, counted from 0; NULL after the last. */
COVEY_API const char *covey_world_input_path(const covey_world *world, size_t index);

/* 2 or 3. A 3-D world's states and messages are those of <covey/flock.h> that end in 3. */
COVEY_API uint32_t covey_world_dimensions(const covey_world *world);

/* The power of two that every position is a multiple of. */
COVEY_API double covey_world_resolution(const covey_world *world);

/* The kernel in use: "scalar", "avx2" or "avx512". */
COVEY_API const char *covey_world_kernel(const covey_world *world);

/* ---- Scenarios without a world ----
 *
 * These give text that ends in a NUL. Free it with covey_release and the options' allocator. */

typedef enum covey_format {
    COVEY_FORMAT_YAML = 0,
    COVEY_FORMAT_JSON = 1
} covey_format;

/* Checks a scenario and its files as covey_world_open does, but creates no actors. The text is the
 * scenario with its overrides and defaults filled in, and gives the same run. */
COVEY_API covey_status covey_scenario_check(char **text, const char *scenario_path,
                                            covey_format format, const covey_options *options,
                                            covey_error *error);

/* Every key that a scenario may have, with its range, default and meaning, as Markdown tables. The
 * parameters of the options' offers come last. */
COVEY_API covey_status covey_scenario_keys(char **text, const covey_options *options,
                                           covey_error *error);

#ifdef __cplusplus
}
#endif
#endif
