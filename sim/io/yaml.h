/* YAML, and so JSON, into a tree. Aliases and merge keys are written out on the way. */
#ifndef COVEY_SIM_IO_YAML_H
#define COVEY_SIM_IO_YAML_H

#include "sim/io/text_file.h"
#include "sim/io/yaml_tree.h"

#define COVEY_MAX_ANCHORS 10000
#define COVEY_MAX_ALIASED_MEBIBYTES 16 /* of text, in all the copies that aliases make */
#define COVEY_MAX_DIRECTIVES 100

/* An empty document is a blank scalar. */
covey_node *covey_yaml_parse_source(covey_reader *reader, const covey_source *source);
/* For an override or a default: every node, and any error, gets the one mark. */
covey_node *covey_yaml_parse_value(covey_reader *reader, const char *text, covey_location mark);

#endif
