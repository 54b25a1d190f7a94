#include "actors/crowd/orders.h"

static const covey_field annex_fields[] = {
    COVEY_FIELD(covey_boid_annex, tag, COVEY_U64),
    COVEY_FIELD(covey_boid_annex, goal, COVEY_F64),
    COVEY_FIELD(covey_boid_annex, navigator, COVEY_ID),
    COVEY_FIELD(covey_boid_annex, speed, COVEY_F32),
    COVEY_FIELD(covey_boid_annex, own, COVEY_U32),
};
const covey_layout covey_boid_annex_layout = COVEY_LAYOUT("annex", covey_boid_annex, annex_fields);
