#include "actors/models/model.h"

#define LIST_MODEL(name, NAME, extra) &covey_##name##_model,

const covey_model *covey_model_of(const covey_group_options *group)
{
    static const covey_model *const models[] = {COVEY_EACH_MODEL(LIST_MODEL, )};
    return models[group->model];
}

double covey_top_speed(const covey_group_options *group)
{
    return *(const double *)((const char *)group + covey_model_of(group)->top_speed);
}

double covey_sight_radius(const covey_group_options *group)
{
    return covey_model_of(group)->senses(group).radius;
}
