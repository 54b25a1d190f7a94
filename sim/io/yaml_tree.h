/* A scenario as it was written: scalars, lists and mappings, each knowing where it stood.
 *
 * No node has two parents, so changing one place never changes another. */
#ifndef COVEY_SIM_IO_YAML_TREE_H
#define COVEY_SIM_IO_YAML_TREE_H

#include "sim/io/diagnostics.h"

#define COVEY_MAX_NODES 1000000 /* with every alias written out */
#define COVEY_MAX_DEPTH 32
#define COVEY_MAX_ENTRIES 1000 /* in one mapping */

/* Starts a top-level key that only holds anchors. */
#define COVEY_EXTENSION_PREFIX "x-"

typedef enum covey_node_kind {
    COVEY_SCALAR,
    COVEY_LIST,
    COVEY_MAPPING
} covey_node_kind;

typedef struct covey_node {
    covey_node_kind kind;
    bool quoted;
    bool anchored;
    bool implied; /* a mapping that nobody wrote, but that an override's path runs through */
    covey_location mark;
    const char *text; /* a scalar's; "" otherwise */
    const char *key;  /* its name in the mapping that holds it */
    covey_location key_mark;
    struct covey_node *first, *last, *next;
    size_t count;
} covey_node;

covey_node *covey_node_new(covey_reader *reader, covey_node_kind kind, covey_location mark);
/* Adds a child at the end. For a mapping, the child already has its key. */
bool covey_node_append(covey_reader *reader, covey_node *parent, covey_node *child);
/* Gives `node` the contents of `value`, and leaves it its key and its place. */
void covey_node_assign(covey_node *node, const covey_node *value);

/* NULL if there is no such key, or `mapping` is NULL or something else. */
covey_node *covey_node_find(const covey_node *mapping, const char *key);

/* Nothing at all was written. */
bool covey_node_is_blank(const covey_node *node);
/* `null` or `~`. */
bool covey_node_is_null(const covey_node *node);

/* For a message: a scalar's text, or "a list of 3" and the like. */
covey_short_string covey_node_describe(const covey_node *node);

#endif
