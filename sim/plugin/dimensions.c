/* Advice for an actor that uses a 2-D message type in a 3-D world, or the other way round. */
#include "sim/plugin/dimensions.h"

#include <covey/flock.h>

#include "runtime/log.h"

#define USE(right, wrong, world) "this world is " world ", so use " #right " in place of " #wrong
#define FORMS(flat, solid)                                                                         \
    {                                                                                              \
        &(flat), &(solid), USE(flat, solid, "2-D"), USE(solid, flat, "3-D")                        \
    }

static const struct {
    const covey_layout *type2, *type3;
    const char *advice2, *advice3;
} forms[] = {
    FORMS(covey_report_type, covey_report3_type),
    FORMS(covey_ask_type, covey_ask3_type),
    FORMS(covey_summary_type, covey_summary3_type),
    FORMS(covey_place_type, covey_place3_type),
};

static const char *advise_in_2d(const covey_layout *type)
{
    for (size_t i = 0; i < COVEY_COUNT(forms); i++)
        if (type == forms[i].type3)
            return forms[i].advice2;
    return NULL;
}

static const char *advise_in_3d(const covey_layout *type)
{
    for (size_t i = 0; i < COVEY_COUNT(forms); i++)
        if (type == forms[i].type2)
            return forms[i].advice3;
    return NULL;
}

void covey_advise_on_dimensions(covey_runtime *runtime, int dimensions)
{
    covey_set_type_advice(runtime, dimensions == 3 ? advise_in_3d : advise_in_2d);
}
