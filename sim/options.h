/* A host's options, which may have been compiled against an older or a newer header. */
#ifndef COVEY_SIM_OPTIONS_H
#define COVEY_SIM_OPTIONS_H

#include <covey/covey.h>

/* Checks a struct that starts with its struct_size, and copies it with zeros for the fields that it
 * lacks. After a failure the copy is all zeros. `type` is its name, for the message. */
covey_status covey_adopt(void *own, size_t size, const void *given, const char *type,
                         covey_error *error);

/* The same for these, which may be NULL. */
covey_status covey_options_adopt(covey_options *options, const covey_options *given,
                                 covey_error *error);

#endif
