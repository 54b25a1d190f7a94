/* Creates, searches and describes the nodes of a YAML tree. */
#include "sim/io/yaml_tree.h"

#include <string.h>
#include <strings.h>

covey_node *covey_node_new(covey_reader *reader, covey_node_kind kind, covey_location location)
{
    if (++reader->node_count > COVEY_MAX_NODES) {
        covey_reader_set_error(reader, location,
                               "too many values; the limit is %d, with aliases written out",
                               COVEY_MAX_NODES);
        return NULL;
    }
    covey_node *node = covey_reader_alloc(reader, sizeof *node);
    if (node)
        *node = (covey_node){
            .kind = kind, .location = location, .text = "", .key = "", .key_location = location};
    return node;
}

bool covey_node_append(covey_reader *reader, covey_node *parent, covey_node *child)
{
    if (parent->kind == COVEY_MAPPING && parent->count == COVEY_MAX_ENTRIES)
        return COVEY_REFUSE(reader, child->key_location,
                            "too many keys in one mapping; the limit is %d", COVEY_MAX_ENTRIES);
    child->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
    return true;
}

void covey_node_assign(covey_node *node, const covey_node *value)
{
    covey_node assigned = *value;
    assigned.key = node->key;
    assigned.key_location = node->key_location;
    assigned.next = node->next;
    *node = assigned;
}

covey_node *covey_node_find(const covey_node *mapping, const char *key)
{
    if (!mapping || mapping->kind != COVEY_MAPPING)
        return NULL;
    covey_node *entry = mapping->first;
    while (entry && strcmp(entry->key, key) != 0)
        entry = entry->next;
    return entry;
}

bool covey_node_is_blank(const covey_node *node)
{
    return node->kind == COVEY_SCALAR && !node->quoted && !node->text[0];
}

bool covey_node_is_null(const covey_node *node)
{
    return !node->quoted && (strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0);
}

covey_short_string covey_node_describe(const covey_node *node)
{
    if (node->kind == COVEY_LIST)
        return covey_short_printf("a list of %zu", node->count);
    if (node->kind == COVEY_MAPPING)
        return covey_short_printf("a mapping of %zu", node->count);
    return covey_node_is_blank(node) ? (covey_short_string){"empty"} : covey_quote(node->text);
}

const covey_node *covey_given(const covey_node *mapping, const char *key)
{
    const covey_node *node = covey_node_find(mapping, key);
    return node && !covey_node_is_null(node) ? node : NULL;
}
