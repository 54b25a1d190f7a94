#include "sim/options.h"

#include <string.h>

covey_status covey_adopt(void *own, size_t size, const void *given, const char *type,
                         covey_error *error)
{
    memset(own, 0, size);
    size_t given_size = given ? *(const size_t *)given : 0;
    if (given_size < sizeof given_size)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "give a %s, and set its struct_size to sizeof(%s)", type, type);
    for (size_t i = size; i < given_size; i++)
        if (((const unsigned char *)given)[i])
            return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                                   "the %s sets a field that covey %s does not have", type,
                                   covey_version());
    memcpy(own, given, given_size < size ? given_size : size);
    return COVEY_OK;
}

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
    return COVEY_OK;
}
