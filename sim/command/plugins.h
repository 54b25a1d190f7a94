/* Plugins, which only the command loads, and only when --plugin names them. */
#ifndef COVEY_SIM_COMMAND_PLUGINS_H
#define COVEY_SIM_COMMAND_PLUGINS_H

#include "sim/command/request.h"

/* Loads the file, and adds its offers to the request. It stays loaded until the command exits. */
exit_status take_plugin(request *request, const option *option, const char *value);

#endif
