/* The locale and the floating-point mode, as part of the operating-system layer (see os.h).
 *
 * Both are the host's to choose, and neither may change a result. So the library switches to the
 * standard ones while it works, on the calling thread only. */
#ifndef COVEY_RUNTIME_BASE_OS_LOCALE_H
#define COVEY_RUNTIME_BASE_OS_LOCALE_H

#include <covey/base.h>

/* Calls `work` in the C locale, rounding to nearest with subnormals and without traps, and then
 * puts back what the host had. */
covey_status covey_with_c_locale(covey_status (*work)(void *task, covey_error *error), void *task,
                                 covey_error *error);

#endif
