/* Advice for an actor that uses a 2-D message type in a 3-D world, or the other way round. */
#include "sim/plugin/dimensions.h"

#include <covey/flock.h>

#include "runtime/log.h"

#define USE(right, wrong, world) "this world is " world ", so use " #right " in place of " #wrong
#define FORMS(type_2d, type_3d)                                                                    \
    {                                                                                              \
        &(type_2d), &(type_3d), USE(type_2d, type_3d, "2-D"), USE(type_3d, type_2d, "3-D")         \
    }

static const struct {
    const covey_layout *in_2d, *in_3d;
    const char *advice_2d, *advice_3d;
} forms[] = {
    FORMS(covey_report_type, covey_report3_type),
    FORMS(covey_ask_type, covey_ask3_type),
    FORMS(covey_summary_type, covey_summary3_type),
    FORMS(covey_place_type, covey_place3_type),
};

static const char *advise_in_2d(const covey_layout *type)
{
    for (size_t i = 0; i < COVEY_COUNT(forms); i++)
        if (type == forms[i].in_3d)
            return forms[i].advice_2d;
    return NULL;
}

static const char *advise_in_3d(const covey_layout *type)
{
    for (size_t i = 0; i < COVEY_COUNT(forms); i++)
        if (type == forms[i].in_2d)
            return forms[i].advice_3d;
    return NULL;
}

void covey_advise_on_dimensions(covey_runtime *runtime, int dimensions)
{
    covey_set_type_advice(runtime, dimensions == 3 ? advise_in_3d : advise_in_2d);
}
