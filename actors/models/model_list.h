/* The models that a group can steer by. Each is one file in this folder, and one line here.
 *
 * A model's file is built once for each instruction set. It says what a neighbour adds to the sums
 * (see kernel/looking.h), and how the sums become a velocity (kernel/steering.h). The scalar build
 * also defines its covey_model. */
#ifndef COVEY_ACTORS_MODELS_MODEL_LIST_H
#define COVEY_ACTORS_MODELS_MODEL_LIST_H

/* clang-format off */
#define COVEY_EACH_MODEL(MODEL, extra) \
    MODEL(boids, BOIDS, extra) \
    MODEL(vicsek, VICSEK, extra) \
    MODEL(couzin, COUZIN, extra)

#define COVEY_NUMBER_MODEL(name, NAME, extra) COVEY_MODEL_##NAME,
typedef enum covey_model_number {
    COVEY_EACH_MODEL(COVEY_NUMBER_MODEL, )
    COVEY_MODEL_COUNT
} covey_model_number;
/* clang-format on */

#endif
