/* Finding things by name, and asking a runtime what it has.
 *
 * These only look, so they are for between ticks, like the rest of <covey/runtime.h>. Names and
 * layouts that they return last as long as the runtime. */
#ifndef COVEY_REFLECT_H
#define COVEY_REFLECT_H

#include <covey/blob.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Enough for any name that covey_runtime_name writes, with its NUL. */
#define COVEY_NAME_ROOM 272

/* ---- By name ---- */

/* The reverse of covey_runtime_name: an actor ("boid/17"), a service or pool ("flock"), a kind
 * ("boid", or as covey_runtime_name writes it), a group, "host" or "clock". The actor need not be
 * alive, or spawned yet. Any other name is COVEY_ERROR_ARGUMENT, and the error lists those that
 * there are. */
COVEY_API covey_status covey_runtime_find(const covey_runtime *runtime, const char *name,
                                          covey_id *id, covey_error *error);

/* Likewise one of the types that covey_runtime_type_at lists. */
COVEY_API covey_status covey_runtime_find_type(const covey_runtime *runtime, const char *name,
                                               const covey_layout **type, covey_error *error);

/* ---- Lists, counted from 0 in order of registering ---- */

/* Each behaviour's kind, and each service's and pool's id; COVEY_NOBODY after the last. */
COVEY_API covey_id covey_runtime_kind_at(const covey_runtime *runtime, size_t index);
/* Each named group; COVEY_NOBODY after the last. */
COVEY_API covey_id covey_runtime_group_at(const covey_runtime *runtime, size_t index);
/* Each message type that is handled, was added or is a pool's answer; NULL after the last. */
COVEY_API const covey_layout *covey_runtime_type_at(const covey_runtime *runtime, size_t index);

/* ---- About an id ---- */

typedef enum covey_nature {
    COVEY_NATURE_NONE = 0,    /* COVEY_NOBODY, or nothing that this runtime knows */
    COVEY_NATURE_OUTSIDE = 1, /* the host or the clock */
    COVEY_NATURE_ACTOR = 2,   /* living, dead or yet to be spawned */
    COVEY_NATURE_KIND = 3,
    COVEY_NATURE_GROUP = 4,
    COVEY_NATURE_SERVICE = 5,
    COVEY_NATURE_POOL = 6
} covey_nature;

COVEY_API covey_nature covey_runtime_nature(const covey_runtime *runtime, covey_id id);

/* The name of the behaviour, service or pool that an id belongs to, such as "boid"; or NULL. */
COVEY_API const char *covey_runtime_kind_name(const covey_runtime *runtime, covey_id id);

/* The layout of an actor's or a kind's state, or of a record in a service's ledger. It has no
 * fields if there is no such state, and is NULL for any other id. */
COVEY_API const covey_layout *covey_runtime_layout(const covey_runtime *runtime, covey_id id);
/* Of an actor's or a kind's annex; NULL if it has none. */
COVEY_API const covey_layout *covey_runtime_annex_layout(const covey_runtime *runtime, covey_id id);

/* Whether an actor's behaviour, a kind, a service or a pool has a handler for the type. */
COVEY_API bool covey_runtime_handles(const covey_runtime *runtime, covey_id id,
                                     const covey_layout *type);

/* How many actors of a kind there have ever been, which is the number of the next. */
COVEY_API uint64_t covey_runtime_spawned(const covey_runtime *runtime, covey_id kind);

/* Whether an actor is alive and in a named group or a kind. */
COVEY_API bool covey_runtime_is_member(const covey_runtime *runtime, covey_id group,
                                       covey_id actor);

/* A service's record for one client, or NULL. It is valid until the runtime is next changed. */
COVEY_API const void *covey_runtime_ledger_entry(const covey_runtime *runtime, covey_id service,
                                                 covey_id client);

/* ---- Fields and blobs ---- */

/* NULL if the layout has none of that name. */
COVEY_API const covey_field *covey_field_called(const covey_layout *layout, const char *name);

/* The bytes in one element of a field; 0 for a type that does not exist. */
COVEY_API uint32_t covey_field_width(covey_field_type type);

/* The bits of one element of a record's field, extended with zeros. `index` must be below the
 * field's size divided by its width. */
COVEY_API uint64_t covey_field_bits(const covey_field *field, const void *record, uint32_t index);

/* The name of a blob's type, such as "words" or "map"; NULL for anything but a live blob. */
COVEY_API const char *covey_blob_type_name(const covey_blobs *blobs, covey_blob blob);
/* Stands for a blob's contents, and is the same in every run; 0 for no blob. */
COVEY_API uint64_t covey_blob_digest(const covey_blobs *blobs, covey_blob blob);

#ifdef __cplusplus
}
#endif
#endif
