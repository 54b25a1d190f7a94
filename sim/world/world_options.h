/* A host's options, which may have been compiled against an older or a newer header. */
#ifndef COVEY_SIM_WORLD_WORLD_OPTIONS_H
#define COVEY_SIM_WORLD_WORLD_OPTIONS_H

#include <covey/covey.h>

#include "runtime/base/base_sized.h"

/* As covey_adopt, but these may be NULL. */
covey_status covey_options_adopt(covey_options *options, const covey_options *given,
                                 covey_error *error);

#endif
