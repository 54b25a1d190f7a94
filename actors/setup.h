/* Puts the boid and the flock into a runtime. */
#ifndef COVEY_ACTORS_SETUP_H
#define COVEY_ACTORS_SETUP_H

#include <covey/flock.h>
#include <covey/runtime.h>

#include "actors/format1.h"
#include "actors/map/map.h"
#include "actors/models/model_list.h"
#include "actors/space.h"
#include "actors/target_groups.h"

#define COVEY_MAX_GROUPS 256

/* The ranges within which the arithmetic neither overflows nor loses its meaning. */
#define COVEY_MIN_LENGTH 1e-6  /* a size, a radius other than 0, and dt */
#define COVEY_MAX_LENGTH 1e9   /* a size, a radius, a speed and max_force */
#define COVEY_MAX_WEIGHT 1e6   /* dt; cohesion, alignment and separation, of either sign */
#define COVEY_MAX_SPANS 8000.0 /* a radius, and a tick's flight, in units of the longest side */

#define COVEY_MAX_NOISE 1000.0 /* radians */

#define COVEY_MAX_GOALS 1024

typedef enum covey_navigate {
    COVEY_BY_FIELD,
    COVEY_BY_PATH
} covey_navigate;

typedef enum covey_on_arrival {
    COVEY_LEAVE,
    COVEY_STAY
} covey_on_arrival;

typedef enum covey_zones {
    COVEY_SEPARATE_ZONES,
    COVEY_OVERLAPPING_ZONES
} covey_zones;

typedef struct covey_preference {
    double direction[COVEY_MAX_AXES]; /* of any length; zero for none */
    double weight;
} covey_preference;

/* How one group steers. The caller has checked the ranges. Another model's options are 0. */
typedef struct covey_group_options {
    uint32_t model;       /* covey_model_number */
    uint32_t nearest;     /* how many neighbours count; 0 for all */
    double radius;        /* INFINITY for `all`, which needs `nearest` or a view of 360 */
    double field_of_view; /* degrees, 0 to 360 */
    double separation_radius;
    double cohesion, alignment, separation;
    double max_force, min_speed, max_speed;
    double speed, noise;
    double repulsion_radius, orientation_radius, attraction_radius;
    double turn_rate;     /* degrees in a unit of time */
    uint32_t zones;       /* covey_zones */
    uint32_t think_every; /* 1 or more */
    const uint32_t *flocks_with;
    size_t flocks_with_count;
    covey_preference prefer;
    covey_target_groups targets;

    const double *goals; /* each has the world's axes, and is inside the world */
    size_t goal_count;   /* 0 to COVEY_MAX_GOALS */
    uint32_t navigate;   /* covey_navigate */
    uint32_t on_arrival; /* covey_on_arrival */
    uint32_t clearance;  /* 0 to COVEY_MAX_CLEARANCE */
    double seek;         /* a weight */
    double goal_radius;  /* a length */
} covey_group_options;

/* Its `max_speed` or its `speed`, as its model has it. */
double covey_top_speed(const covey_group_options *group);
/* How far it sees its neighbours; may be INFINITY. */
double covey_sight_radius(const covey_group_options *group);

/* What a world needs if it has a map. */
typedef struct covey_navigation_options {
    /* NULL for none: boids then head straight for their goals. With a map, the space is its cells
     * times `cell_size`, with COVEY_BOUNCE for edges, though boids slide along them as along walls.
     * The flocking takes a reference of its own. */
    const covey_map *map;
    double cell_size;
    uint32_t path_delay;       /* 1 or more */
    uint64_t cells_per_tick;   /* 1 or more */
    uint32_t replans_per_tick; /* how many paths may be searched for again after an edit */
    bool transparent_walls;    /* boids sense one another through them */
} covey_navigation_options;

typedef struct covey_flocking_options {
    covey_space space;
    double dt;
    uint32_t poll_every; /* 1 or more */
    const covey_group_options *groups;
    uint32_t group_count; /* 1 to COVEY_MAX_GROUPS */
    /* "scalar", "avx2" or "avx512"; NULL or "" for the widest that the processor has. */
    const char *kernel;
    const covey_navigation_options *navigation; /* NULL for none */
    uint32_t forget_after; /* the age beyond which the flock drops an entry; 0 for the default */
    covey_format1 format1;
} covey_flocking_options;

/* The settings of the boids and the flock. It must outlive every step of its runtime. */
typedef struct covey_params covey_params;

/* Registers both and sets their timers. It keeps nothing that `options` points to. A kernel that is
 * unknown, or that the processor lacks, is COVEY_ERROR_ARGUMENT. */
covey_status covey_flocking_new(covey_params **flocking, covey_runtime *runtime,
                                const covey_flocking_options *options, covey_error *error);
void covey_flocking_destroy(covey_params *flocking);

covey_id covey_flocking_boids(const covey_params *flocking);
covey_id covey_flocking_flock(const covey_params *flocking);
const char *covey_flocking_kernel(const covey_params *flocking);

/* The keeper of the map, the flood and the path workers; COVEY_NOBODY in a world with no map. */
covey_id covey_flocking_keeper(const covey_params *flocking);
covey_id covey_flocking_flood(const covey_params *flocking);
covey_id covey_flocking_paths(const covey_params *flocking);
/* The version that the keeper has published, or NULL. */
const covey_map *covey_flocking_map(const covey_params *flocking);
/* How many boids have reached a goal. */
uint64_t covey_flocking_arrived(const covey_params *flocking);

/* The options that now hold, which a snapshot restores. They last until the runtime next changes.
 */
const covey_flocking_options *covey_flocking_options_now(const covey_params *flocking);
/* Between ticks, changes `dt`, `poll_every` and anything in the groups but `model`, from the next
 * tick on. The rest must be as it was. A group whose goals, `navigate` or `clearance` change is
 * routed afresh. Any error is left in the runtime. */
covey_status covey_flocking_change(covey_params *flocking, const covey_flocking_options *options);

/* These add boids, numbered on from the last, and leave any error in the runtime. */

/* From records of the world's dimension. Positions are snapped to the resolution, and brought
 * inside a world that has edges. */
covey_status covey_flocking_add(covey_params *flocking, const void *boids, size_t count);
/* Uniformly over the open ground in `area`, a corner and a size, at top speed and heading anywhere.
 * Where it is all wall, they go to the nearest open cell at their first move. */
covey_status covey_flocking_scatter(covey_params *flocking, uint32_t group, const double area[],
                                    size_t count);
/* The same, on a version of the map that is still to be published. */
covey_status covey_flocking_scatter_on(covey_params *flocking, const covey_map *map, uint32_t group,
                                       const double area[], size_t count);

/* How each built-in actor is restarted. */

/* Makes them all children of a supervisor. Any error is left in the runtime. */
covey_status covey_flocking_supervise(const covey_params *flocking, covey_id supervisor);

#endif
