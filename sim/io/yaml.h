/* Parses YAML, and so also JSON, into a tree. Aliases and merge keys are expanded on the way. */
#ifndef COVEY_SIM_IO_YAML_H
#define COVEY_SIM_IO_YAML_H

#include "sim/io/text_file.h"
#include "sim/io/yaml_tree.h"

#define COVEY_MAX_ANCHORS 10000
#define COVEY_MAX_ALIASED_MEBIBYTES 16 /* the total text in the copies that aliases make */
#define COVEY_MAX_DIRECTIVES 100

/* An empty document gives a blank scalar. */
covey_node *covey_yaml_parse_source(covey_reader *reader, const covey_source *source);
/* Parses the value of an override or a default. Every node, and any error, gets `location`. */
covey_node *covey_yaml_parse_value(covey_reader *reader, const char *text, covey_location location);

#endif
