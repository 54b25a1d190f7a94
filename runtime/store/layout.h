/* Checks of declared layouts and names. */
#ifndef COVEY_RUNTIME_STORE_LAYOUT_H
#define COVEY_RUNTIME_STORE_LAYOUT_H

#include "runtime/base/field.h"

#define COVEY_MAX_NAME 255

/* Tests whether text can be the name of a behaviour, a group, a layout or a field. */
bool covey_name_is_valid(const char *name);

covey_status covey_layout_check(const covey_layout *layout, covey_error *error);

bool covey_layout_holds_blobs(const covey_layout *layout);

#endif
