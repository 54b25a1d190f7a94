/* The version of these headers. covey_version gives that of the library, which may be later.
 *
 * A program that was built against one version runs with every later one, provided that it sets
 * each struct_size, leaves `reserved` fields alone, and allows for values of an enum that it does
 * not know. */
#ifndef COVEY_VERSION_H
#define COVEY_VERSION_H

#define COVEY_VERSION_MAJOR 0
#define COVEY_VERSION_MINOR 2
#define COVEY_VERSION_PATCH 0

/* Use this in an #if, around code that needs something which an earlier version lacks. */
#define COVEY_VERSION_AT_LEAST(major, minor)                                                       \
    (COVEY_VERSION_MAJOR > (major) ||                                                              \
     (COVEY_VERSION_MAJOR == (major) && COVEY_VERSION_MINOR >= (minor)))

#endif
