/* Access to boids and sightings in both 2-D and 3-D worlds. A 3-D record begins with the same
 * members as a 2-D one, so code that needs no z can use these functions and treat both alike. Code
 * that does need z copies the record with covey_boid_at, which gives a z of 0 in 2-D. */
#ifndef COVEY_ACTORS_BOID_RECORDS_H
#define COVEY_ACTORS_BOID_RECORDS_H

#include <covey/flock.h>

#include "actors/space.h"

/* The layouts that depend on the number of dimensions. */
typedef struct covey_record_types {
    const covey_layout *boid, *place, *report, *ask;
    const covey_layout *answer; /* in 2-D, a boid may be sent a wide answer instead */
    const covey_layout *summary;
} covey_record_types;

const covey_record_types *covey_record_types_of(const covey_space *space);

extern const covey_layout covey_boid_annex_layout;

/* Room for a run of answers of either type. */
typedef union covey_any_answers {
    covey_answer narrow[COVEY_MAX_RUN];
    covey_wide_answer wide[COVEY_MAX_RUN];
} covey_any_answers;

/* The ticks that have passed since `tick`, of which a message carries only the low 32 bits. */
static inline uint32_t covey_age_of(uint64_t now, uint32_t tick)
{
    return (uint32_t)now - tick;
}

static inline size_t covey_boid_size(const covey_space *space)
{
    return space->axes == 3 ? sizeof(covey_boid3) : sizeof(covey_boid);
}

static inline size_t covey_sighting_size(const covey_space *space)
{
    return space->axes == 3 ? sizeof(covey_sighting3) : sizeof(covey_sighting);
}

static inline covey_boid *covey_boid_in(const covey_space *space, void *boids, size_t index)
{
    return (covey_boid *)((char *)boids + index * covey_boid_size(space));
}

static inline const covey_sighting *covey_sighting_in(const covey_space *space,
                                                      const void *sightings, size_t index)
{
    return (const covey_sighting *)((const char *)sightings + index * covey_sighting_size(space));
}

/* The reverse of covey_boid_at. */
static inline void covey_boid_put(const covey_space *space, void *boids, size_t index,
                                  const covey_boid3 *boid)
{
    memcpy(covey_boid_in(space, boids, index), boid, covey_boid_size(space));
}

/* Gets the position of a boid that covey_boid_in returned. In 2-D, z is 0. */
static inline void covey_boid_position(const covey_space *space, const covey_boid *boid,
                                       double position[COVEY_MAX_AXES])
{
    covey_boid3 whole = covey_boid_at(boid, 0, (uint32_t)space->axes);
    position[0] = whole.x;
    position[1] = whole.y;
    position[2] = whole.z;
}

/* Gives a boid a velocity of length `speed`. Two uniform draws from [0, 1) choose a heading that is
 * uniform on the circle or the sphere. In 2-D the second is not used. */
void covey_boid_launch(const covey_space *space, covey_boid3 *boid, double speed, double turn_draw,
                       double climb_draw);

#endif
