/* The arithmetic of the `boids` model, built once for each instruction set.
 *
 * Every build gives the same bits. Each boid has a lane to itself, the float operations are those
 * that IEEE 754 rounds exactly, and sums over neighbours are taken in integers. */
#ifndef COVEY_ACTORS_KERNEL_KERNEL_H
#define COVEY_ACTORS_KERNEL_KERNEL_H

#include <covey/flock.h>

#include "actors/tiling.h"

#include <stdalign.h>

#define COVEY_MAX_LANES 16
/* A position in an open world is split here, since it does not fit 32 bits. */
#define COVEY_LOW_BITS 20

/* Starts fetching memory that a loop will come to shortly. Runs of states and of messages mostly
 * lie end to end, so looking past the end of one is useful, and it is harmless where they do not.
 */
static inline void covey_fetch_beyond(const void *record, uintptr_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside any object */
    __builtin_prefetch((const void *)((uintptr_t)record + bytes));
}

#define COVEY_STREAM_AHEAD 2048

/* The kernels load the records below, like boids, sightings and answers, as eight words of 32 bits.
 */

/* A cached boid or an asker, as a search sees it. */
typedef struct covey_spot {
    int32_t position[COVEY_AXES]; /* in quanta; in an open world, the low bits */
    union {
        float velocity[COVEY_AXES];
        int32_t velocity_units[COVEY_AXES]; /* a cached boid's, once it is in a scene */
    };
    uint32_t number; /* the boid's; UINT32_MAX for an asker that is not one */
    uint32_t label;  /* its group times 2^16, plus its cell in the tile */
    int32_t high[COVEY_AXES];
} covey_spot;

/* How one group sees. Lengths are in quanta. */
typedef struct covey_sight {
    float radius_squared;
    float close_squared;  /* the separation radius; 0 with no separation */
    float least_squared;  /* what any shorter distance counts as */
    float crowd_scale;    /* a power of two that makes d / |d|^2 at most 2^23 */
    float crowd_unit;     /* undoes that, into world units */
    float offset_rounder; /* 1.5 * 2^23 units, a unit being the radius / 2^22 or a little more */
    float cone;           /* c|c| for the cosine c of half the field of view; -2 for all round */
    uint32_t bit;         /* the group's own, in an audience */
} covey_sight;

typedef struct covey_steering {
    float cohesion, alignment, separation;
    float max_force, min_speed, max_speed;
    float dt;
    float seek;
} covey_steering;

/* Where the boids of a run are going. It is all zeros for one that has no route. */
typedef struct covey_routes {
    float direction[COVEY_MAX_AXES][COVEY_MAX_RUN]; /* a unit vector */
    uint32_t exists[COVEY_MAX_RUN];
} covey_routes;

/* The largest values among some sightings. */
typedef struct covey_extremes {
    bool inside;    /* every position is in the world */
    float velocity; /* along either axis and without its sign, or NaN */
    uint32_t group, age;
} covey_extremes;

/* Where some sightings lie in a tiling. The spots lack their numbers. */
typedef struct covey_located {
    alignas(64) covey_spot spots[COVEY_MAX_RUN];
    uint32_t buckets[COVEY_MAX_RUN];
    uint32_t cells[COVEY_AXES][COVEY_MAX_RUN];
    uint64_t outermost[COVEY_MAX_RUN / 64]; /* a bit for each that may also be in a border */
} covey_located;

/* One tile's askers and the cached boids around them, both sorted by cell. Cells are numbered in
 * rows, and a border of cells without askers surrounds the tile. */
typedef struct covey_scene {
    const covey_spot *cached;
    const uint64_t *cell_starts; /* in their low halves, where each cell's cached boids begin */
    uint32_t row_length;
    const covey_spot *askers; /* readable for COVEY_MAX_LANES beyond the last */
    covey_answer *const *answers;
    uint32_t asker_count;

    covey_geometry geometry;
    int32_t fold[COVEY_AXES];  /* the size of an axis that is folded, or else 0 */
    const covey_sight *sights; /* by group */
    const uint32_t *audiences; /* by group: the bits of those that flock with it */
    bool one_group;            /* all the askers are of one */
    bool choosy;               /* an asker may ignore a boid within its radius */
    float quantum, velocity_unit;
    uint32_t age;
} covey_scene;

/* These two take from 1 to COVEY_MAX_RUN sightings. Those that are located have been measured. */
typedef covey_extremes covey_measure(const covey_space *space, uint32_t now,
                                     const covey_sighting *sightings, uint32_t count);
typedef void covey_locate(const covey_space *space, const covey_tiling *tiling,
                          const covey_sighting *sightings, uint32_t count, covey_located *located);
/* Answers the scene's askers. */
typedef void covey_look(const covey_scene *scene);
/* Changes each boid's velocity by its answer, and by its route unless those are NULL. `steering`
 * has an entry for any group that fits a byte. */
typedef void covey_steer(covey_boid *boids, const covey_answer *answers, uint32_t count,
                         const covey_steering *steering, bool one_group,
                         const covey_routes *routes);

covey_measure covey_measure_scalar, covey_measure_avx2, covey_measure_avx512;
covey_locate covey_locate_scalar, covey_locate_avx2, covey_locate_avx512;
covey_look covey_look_scalar, covey_look_avx2, covey_look_avx512;
covey_steer covey_steer_scalar, covey_steer_avx2, covey_steer_avx512;

typedef struct covey_kernel {
    const char *name;
    covey_measure *measure;
    covey_locate *locate;
    covey_look *look;
    covey_steer *steer;
} covey_kernel;

/* The kernel of that name, or for NULL or "" the widest that the processor can run. */
covey_status covey_kernel_choose(const char *name, const covey_kernel **kernel, covey_error *error);

/* What a cached boid at the very same point as an asker adds to its crowding, before `crowd_unit`.
 * Each of the two is pushed the opposite way from the other. */
void covey_parting(uint32_t asker, uint32_t other, const covey_sight *sight,
                   int64_t crowd[COVEY_AXES]);

#endif
