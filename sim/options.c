#include "sim/options.h"

#include <string.h>

covey_status covey_options_adopt(covey_options *options, const covey_options *given,
                                 covey_error *error)
{
    *options = (covey_options){0};
    if (!given)
        return COVEY_OK;
    size_t size = given->struct_size;
    if (size < sizeof given->struct_size)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "set the options' struct_size to sizeof(covey_options)");
    for (size_t i = sizeof *options; i < size; i++)
        if (((const unsigned char *)given)[i])
            return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                                   "the options set a field that covey %s does not have",
                                   covey_version());
    memcpy(options, given, size < sizeof *options ? size : sizeof *options);

    for (size_t i = 0; i < options->override_count; i++)
        if (!options->overrides || !options->overrides[i])
            return covey_error_set(error, COVEY_ERROR_ARGUMENT, "override %zu of %zu is NULL", i,
                                   options->override_count);
    return COVEY_OK;
}
