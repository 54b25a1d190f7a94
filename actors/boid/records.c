/* The layouts of 3-D worlds. */
#include "actors/boid/records.h"

#include <math.h>

#include "actors/angle.h"

#define MOTION_FIELDS(record)                                                                      \
    COVEY_FIELD(record, x, COVEY_F64), COVEY_FIELD(record, y, COVEY_F64),                          \
        COVEY_FIELD(record, z, COVEY_F64), COVEY_FIELD(record, vx, COVEY_F32),                     \
        COVEY_FIELD(record, vy, COVEY_F32), COVEY_FIELD(record, vz, COVEY_F32)

static const covey_field boid_fields[] = {
    MOTION_FIELDS(covey_boid3),
    COVEY_FIELD(covey_boid3, group, COVEY_U32),
    COVEY_FIELD(covey_boid3, route, COVEY_U32),
};
static const covey_field sighting_fields[] = {
    MOTION_FIELDS(covey_sighting3),
    COVEY_FIELD(covey_sighting3, group, COVEY_U32),
    COVEY_FIELD(covey_sighting3, tick, COVEY_U32),
};
static const covey_field summary_fields[] = {
    MOTION_FIELDS(covey_summary3),
    COVEY_FIELD(covey_summary3, size, COVEY_U32),
    COVEY_FIELD(covey_summary3, age, COVEY_U32),
};
static const covey_field place_fields[] = {MOTION_FIELDS(covey_place3)};

const covey_layout covey_boid3_layout = COVEY_LAYOUT("boid", covey_boid3, boid_fields);
const covey_layout covey_report3_type = COVEY_LAYOUT("report", covey_sighting3, sighting_fields);
const covey_layout covey_ask3_type = COVEY_LAYOUT("ask", covey_sighting3, sighting_fields);
const covey_layout covey_summary3_type = COVEY_LAYOUT("summary", covey_summary3, summary_fields);
const covey_layout covey_place3_type = COVEY_LAYOUT("place", covey_place3, place_fields);

void covey_boid_launch(const covey_space *space, covey_boid3 *boid, double speed, double turn_draw,
                       double climb_draw)
{
    covey_direction heading = covey_direction_of(turn_draw);
    double climb = space->axes == 3 ? 2 * climb_draw - 1 : 0;
    double level = speed * sqrt(1 - climb * climb);
    boid->vx = (float)(level * heading.x);
    boid->vy = (float)(level * heading.y);
    boid->vz = (float)(speed * climb);
}
