/* Some message types come in a 2-D and a 3-D form with one name, and a world has only one form. */
#ifndef COVEY_SIM_PLUGIN_DIMENSIONS_H
#define COVEY_SIM_PLUGIN_DIMENSIONS_H

#include <covey/runtime.h>

/* Makes the runtime's errors and warnings about a type of the wrong form name the right one. */
void covey_advise_on_dimensions(covey_runtime *runtime, int dimensions);

#endif
