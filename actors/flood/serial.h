/* Flooding with no runtime, on the calling thread, as loading a snapshot must. */
#ifndef COVEY_ACTORS_FLOOD_SERIAL_H
#define COVEY_ACTORS_FLOOD_SERIAL_H

#include "actors/flood/field.h"

/* A finished field with one reference, or NULL if there is no memory. It is made by repairing
 * `other`, if that is not NULL and can be: a rollback seldom changes much of the map. */
covey_flood_field *covey_flood_serial(const covey_allocator *allocator, covey_flood_plan plan,
                                      covey_flood_field *other);

#endif
