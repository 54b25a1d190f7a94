/* Floods a field on the calling thread, with no runtime. Loading a snapshot needs this. */
#ifndef COVEY_ACTORS_FLOOD_SERIAL_H
#define COVEY_ACTORS_FLOOD_SERIAL_H

#include "actors/flood/field.h"

/* Returns a finished field with one reference, or NULL if memory runs out. If `other` is not NULL
 * and can be repaired, the field is made by repairing it, since a rollback seldom changes much of
 * the map. */
covey_flood_field *covey_flood_serial(const covey_allocator *allocator, covey_flood_plan plan,
                                      covey_flood_field *other);

#endif
