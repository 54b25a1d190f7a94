/* Maps from the bytes of a file. docs/maps.md describes the formats. */
#ifndef COVEY_SIM_MAP_READ_H
#define COVEY_SIM_MAP_READ_H

#include "actors/map/map.h"

/* The largest file that is worth reading for a map. */
#define COVEY_MAX_MAP_MEBIBYTES 1024

/* Tells the format by the content, which is the file's bytes as they are, not yet decoded as text.
 * `name` is for messages. The caller holds the one reference to `*map`. */
covey_status covey_map_read(covey_map **map, const char *name, const unsigned char *bytes,
                            size_t size, const covey_allocator *allocator, covey_error *error);

#endif
