#include "sim/world/world_options.h"

covey_status covey_options_adopt(covey_options *options, const covey_options *given,
                                 covey_error *error)
{
    *options = (covey_options){0};
    covey_status status =
        given ? covey_adopt(options, sizeof *options, given, "covey_options", error) : COVEY_OK;
    if (status != COVEY_OK)
        return status;
    for (size_t i = 0; i < options->override_count; i++)
        if (!options->overrides || !options->overrides[i])
            return covey_error_set(error, COVEY_ERROR_ARGUMENT, "override %zu of %zu is NULL", i,
                                   options->override_count);
    for (size_t i = 0; i < options->plugin_count; i++)
        if (!options->plugins || !options->plugins[i].name)
            return covey_error_set(error, COVEY_ERROR_ARGUMENT, "plugin %zu of %zu has no name", i,
                                   options->plugin_count);
    return COVEY_OK;
}
