/* A world's boids, for its host: reading them, adding and directing them, and asking the flock.
 *
 * These rules hold here and in <covey/terrain.h>, <covey/events.h> and <covey/session.h>.
 *
 * When.    Call between steps. A change shows at once in the boids and cells that the host reads
 *          back, and in the hash and snapshots. The actors take it up at the start of the next
 *          tick, before any boid moves, in the order of the calls and ahead of that tick's events
 *          in the scenario. Metrics and the runtime's own views show only what they have taken up.
 * Asking.  A function that only reads or asks changes no hash and is not in a trace, so one peer of
 *          a lockstep game may call it when the others do not.
 * Errors.  covey_world_error says why a call failed. After COVEY_ERROR_ARGUMENT, COVEY_ERROR_STALE
 *          or COVEY_ERROR_INPUT nothing has changed, and the world can go on.
 * Ids.     No id is used twice, so that of a boid that has gone is COVEY_ERROR_STALE for ever. Only
 *          restoring a snapshot turns this back. covey_number_of gives the number in the outputs.
 * Vectors. A pointer to a position or a velocity is to covey_world_dimensions numbers, in world
 *          units. In a struct there are always three, and in a 2-D world the third is 0.
 * Structs. Start one that has a struct_size from {.struct_size = sizeof(...)}, even if it is for
 *          the library to fill in. A field left 0 takes its default. */
#ifndef COVEY_BOIDS_H
#define COVEY_BOIDS_H

#include <covey/flock.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct covey_world covey_world;

/* The number of the group with this name, counted from 0 in the scenario's order. */
COVEY_API covey_status covey_world_find_group(covey_world *world, const char *name,
                                              uint32_t *group);

/* ---- Reading ---- */

/* The host's own arrays, each with room for `capacity` boids. Leave NULL any that is not wanted. */
typedef struct covey_boid_arrays {
    size_t struct_size;
    size_t capacity;
    covey_id *ids;
    uint32_t *groups;
    double *positions; /* x, y, x, y, ..., or in a 3-D world x, y, z, ... */
    float *velocities; /* likewise */
    uint64_t *tags;
} covey_boid_arrays;

/* How many boids covey_world_read_boids has to give. */
COVEY_API covey_status covey_world_count_boids(covey_world *world, size_t *count);

/* Fills the arrays in order of id with as many boids as fit, and sets `*count` to that many.
 * `after` is COVEY_NOBODY to start from the first, or the last id that was read, to go on. */
COVEY_API covey_status covey_world_read_boids(covey_world *world, covey_id after,
                                              const covey_boid_arrays *arrays, size_t *count);

typedef struct covey_boid_info {
    size_t struct_size;
    uint64_t tag;
    double position[3];
    double velocity[3];
    double goal[3]; /* its own, if it has one */
    double speed;   /* likewise */
    uint32_t group;
    bool has_goal, has_speed;
    bool has_arrived; /* at its present goal, in a group with `on_arrival: stay` */
} covey_boid_info;

COVEY_API covey_status covey_world_read_boid(covey_world *world, covey_id boid,
                                             covey_boid_info *info);

/* The corners still ahead on the path that a boid holds, as covey_cell_word gives them, until the
 * next step or restore. One that follows a field, or is waiting for its first path, has none. */
COVEY_API covey_status covey_world_boid_path(covey_world *world, covey_id boid,
                                             const uint32_t **cells, size_t *count);

/* ---- Adding and removing ---- */

typedef struct covey_boid_options {
    size_t struct_size;
    uint64_t tag; /* the host's own word for it, which comes back in arrays and events */
    double position[3];
    double velocity[3];
    uint32_t group;
} covey_boid_options;

/* The position must be inside the world. A boid in a wall goes to the nearest open cell at its
 * first move. `id` may be NULL. */
COVEY_API covey_status covey_world_add_boid(covey_world *world, const covey_boid_options *boid,
                                            covey_id *id);

/* As the scenario's `spawn`: spreads boids over the open ground of an area, at full speed and
 * heading anywhere. With NULL for `corner` and `size` the area is the whole world. Their ids count
 * up from `*first`, which may be NULL. */
COVEY_API covey_status covey_world_scatter_boids(covey_world *world, uint32_t group,
                                                 const double *corner, const double *size,
                                                 size_t count, covey_id *first);

/* Its id is stale from now on, and no later event is about it. */
COVEY_API covey_status covey_world_remove_boid(covey_world *world, covey_id boid);

/* ---- Directing one ---- */

/* Either may be NULL, to leave that as it is. */
COVEY_API covey_status covey_world_move_boid(covey_world *world, covey_id boid,
                                             const double *position, const double *velocity);

COVEY_API covey_status covey_world_set_boid_tag(covey_world *world, covey_id boid, uint64_t tag);

/* Gives it a goal in place of its group's, or with NULL takes that away. It seeks and arrives by
 * its group's keys. On a map it is routed round walls by a path of its own, whatever the group's
 * `navigate` is, and keeps any old path for the `navigation.path_delay` ticks that this takes. A
 * goal in a wall, or too near one, is moved to the nearest usable cell, with a warning in the log.
 */
COVEY_API covey_status covey_world_set_boid_goal(covey_world *world, covey_id boid,
                                                 const double *goal);

#define COVEY_GROUP_SPEED (-1.0)

/* Gives it a speed in place of its group's `max_speed` or `speed`, which also caps its `min_speed`.
 * 0 holds it still, and COVEY_GROUP_SPEED takes its own away. It applies from when the boid next
 * steers, which comes after the next tick's move. */
COVEY_API covey_status covey_world_set_boid_speed(covey_world *world, covey_id boid, double speed);

/* ---- Directing them all ---- */

/* Changes the keys that a scenario's `set` event can, all together or not at all. Each is
 * KEY=VALUE, as in covey_options: "groups.creeps.max_speed=2". A key or a value that is wrong is
 * COVEY_ERROR_INPUT. */
COVEY_API covey_status covey_world_set(covey_world *world, const char *const *assignments,
                                       size_t count);
/* The same for one number, which saves printing it in the right locale. */
COVEY_API covey_status covey_world_set_number(covey_world *world, const char *key, double value);

/* Replaces a group's goals with `count` points, end to end, of which the nearest counts; 0 for
 * none. Its boids keep their old routes until the new ones are ready. Unusable goals are moved, as
 * above. */
COVEY_API covey_status covey_world_set_group_goals(covey_world *world, uint32_t group,
                                                   const double *goals, size_t count);

/* ---- Asking the flock ----
 *
 * It answers from its cache, which has each boid as it last reported: after the move of the latest
 * tick with a poll, and before steering. So it has no boid that was added since, and none at tick
 * 0. `group` may be COVEY_EVERY_GROUP. The first question after a step goes through the whole
 * cache. */

/* All zeros if the cache has none of the group. */
typedef struct covey_flock_averages {
    size_t struct_size;
    uint64_t count;
    double centre[3]; /* of mass; on a wrapped axis, the circular mean */
    double velocity[3];
    uint32_t age; /* of the oldest of these entries, in ticks */
} covey_flock_averages;

COVEY_API covey_status covey_world_averages(covey_world *world, uint32_t group,
                                            covey_flock_averages *averages);

/* Finds the boids that are at most `radius` from `centre`, through walls and across wrapped edges,
 * leaving out any that have gone. `*count` is how many there are. The arrays, which may be NULL,
 * get as many as fit: the nearest first, with ties by id. The cost follows the boids nearby. */
COVEY_API covey_status covey_world_boids_within(covey_world *world, const double *centre,
                                                double radius, uint32_t group,
                                                const covey_boid_arrays *arrays, size_t *count);

#ifdef __cplusplus
}
#endif
#endif
