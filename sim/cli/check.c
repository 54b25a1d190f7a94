/* `covey check`. */
#include <stdio.h>

#include "sim/cli/commands.h"

exit_status perform_check(const request *request)
{
    if (request->keys && (request->scenario || request->override_count || request->json))
        return complain(STATUS_BAD_INPUT, "--keys stands alone: 'covey check --keys'");
    if (!request->keys && !request->scenario)
        return complain(STATUS_BAD_INPUT, "check needs a scenario, as in 'covey check flock.yaml'");

    covey_options options = request_options(request);
    covey_format format = request->json ? COVEY_FORMAT_JSON : COVEY_FORMAT_YAML;
    covey_error error;
    char *text;
    covey_status status =
        request->keys ? covey_scenario_keys(&text, &options, &error)
                      : covey_scenario_check(&text, request->scenario, format, &options, &error);
    if (status != COVEY_OK)
        return complain_of(&error);
    if (!request->quiet || request->json || request->keys)
        (void)fputs(text, stdout);
    covey_release(&options.allocator, text);
    return STATUS_DONE;
}
