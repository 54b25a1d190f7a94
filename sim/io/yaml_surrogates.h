/* JSON escapes a character beyond U+FFFF as a pair of surrogates, such as \ud83d\udc26, and libyaml
 * refuses those. Only libyaml knows whether a pair is within double quotes, and so is an escape at
 * all. Each pair is therefore masked before parsing, and then found again in the scalars. */
#ifndef COVEY_SIM_IO_YAML_SURROGATES_H
#define COVEY_SIM_IO_YAML_SURROGATES_H

#include <covey/base.h>

bool covey_has_surrogate_pair(const char *text);

/* Changes the u of each half to 0, which makes it the escape of a NUL. No column moves. */
void covey_mask_surrogate_pairs(char *text);

/* Undoes that in a scalar of `length` bytes and a NUL, and returns its new length. Where the
 * scalar's escapes were read, a pair becomes its character. */
size_t covey_unmask_surrogate_pairs(char *scalar, size_t length, bool has_escapes);

#endif
