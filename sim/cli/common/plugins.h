/* Plugins, which only the command loads, and only when --plugin names them. */
#ifndef COVEY_SIM_CLI_COMMON_PLUGINS_H
#define COVEY_SIM_CLI_COMMON_PLUGINS_H

#include "sim/cli/common/args.h"

/* Loads the file, and adds its offers to the request. It stays loaded until the command exits. */
exit_status take_plugin(args *args, const option *option, const char *value);

bool trace_has_plugin(const covey_trace_facts *trace, uint64_t digest);

/* Where several builds of a plugin were given, keeps the one that the trace was recorded with.
 * `chosen` shares all with `given` except its `offers`, which the caller frees with covey_release.
 */
exit_status choose_plugins(const args *given, const covey_trace_facts *trace, args *chosen);

#endif
