/* Loads plugins. The library never does that, and the command loads only those that --plugin
 * names. */
#ifndef COVEY_SIM_CLI_COMMON_PLUGINS_H
#define COVEY_SIM_CLI_COMMON_PLUGINS_H

#include "sim/cli/common/args.h"

/* Loads the file, and adds its offers to `args`. The file stays loaded until the command exits. */
take_function take_plugin;

bool trace_has_plugin(const covey_trace_facts *trace, uint64_t digest);

/* Copies `given` to `chosen`, but where there are several builds of a plugin, keeps only the one
 * that the trace was recorded with. The copy shares everything except its `offers`, which the
 * caller frees with covey_release(). */
exit_status choose_plugins(const args *given, const covey_trace_facts *trace, args *chosen);

#endif
