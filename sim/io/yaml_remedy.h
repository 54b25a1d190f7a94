/* What to do about text that is not YAML. */
#ifndef COVEY_SIM_IO_YAML_REMEDY_H
#define COVEY_SIM_IO_YAML_REMEDY_H

#include <stddef.h>

/* `problem` is in libyaml's words, and `line` counts from 0. */
const char *covey_yaml_remedy(const char *text, size_t line, const char *problem);

#endif
