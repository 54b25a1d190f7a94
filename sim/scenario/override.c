/* Follows an override's dotted path through the YAML tree, and replaces the value at its end. */
#include "sim/scenario/override.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/io/yaml.h"

/* Returns the item whose index is `step`. The index just past the end appends a blank item. */
static covey_node *item_at(covey_reader *reader, covey_node *list, const char *step,
                           covey_location location)
{
    size_t digits = strspn(step, "0123456789");
    unsigned long long index = strtoull(step, NULL, 10);
    if (digits == 0 || step[digits] || index > list->count) {
        covey_reader_set_error(reader, location,
                               "%s is a list of %zu, so it has no item %s; items count from 0",
                               list->key[0] ? covey_quote(list->key).text : "this", list->count,
                               covey_quote(step).text);
        return NULL;
    }
    covey_node *item = list->first;
    for (; index > 0; index--)
        item = item->next;
    if (item)
        return item;
    item = covey_node_new(reader, COVEY_SCALAR, location);
    return item && covey_node_append(reader, list, item) ? item : NULL;
}

static covey_node *entry_at(covey_reader *reader, covey_node *mapping, const char *step,
                            covey_location location)
{
    covey_node *entry = covey_node_find(mapping, step);
    if (entry)
        return entry;
    entry = covey_node_new(reader, COVEY_SCALAR, location);
    if (!entry)
        return NULL;
    entry->key = step;
    return covey_node_append(reader, mapping, entry) ? entry : NULL;
}

/* Returns the length of the path's first step. A name may contain dots, so that is the longest
 * existing key that the path begins with. */
static size_t step_length(const covey_node *node, const char *path)
{
    size_t longest = strcspn(path, ".");
    for (const covey_node *entry = node->first; entry; entry = entry->next) {
        size_t length = strlen(entry->key);
        if (length > longest && strncmp(path, entry->key, length) == 0 &&
            (path[length] == '.' || path[length] == '\0'))
            longest = length;
    }
    return longest;
}

static covey_node *child_at(covey_reader *reader, covey_node *node, const char *step,
                            covey_location location)
{
    if (!step[0]) {
        covey_reader_set_error(reader, location,
                               "the key has an empty part; write it like world.size.0");
        return NULL;
    }
    if (covey_node_is_blank(node) || covey_node_is_null(node))
        covey_node_assign(
            node, &(covey_node){
                      .kind = COVEY_MAPPING, .implied = true, .location = location, .text = ""});
    if (node->kind == COVEY_SCALAR) {
        covey_reader_set_error(reader, location,
                               "%s is the single value %s, so it has no %s; set it whole",
                               node->key[0] ? covey_quote(node->key).text : "this",
                               covey_quote(node->text).text, covey_quote(step).text);
        return NULL;
    }
    return node->kind == COVEY_LIST ? item_at(reader, node, step, location)
                                    : entry_at(reader, node, step, location);
}

/* A spreadsheet's heading may be all in capitals. So if exactly one group matches `step` when case
 * is ignored, `step` is given that group's spelling. */
static void match_case(const covey_node *mapping, char *step)
{
    const covey_node *meant = NULL;
    size_t count = 0;
    for (const covey_node *entry = mapping->first; entry; entry = entry->next) {
        if (strcasecmp(entry->key, step) == 0) {
            meant = entry;
            count++;
        }
    }
    if (count == 1)
        memcpy(step, meant->key, strlen(step) + 1);
}

/* Returns the node that `path` leads to, and creates it if need be. It splits `path` in place. */
static covey_node *follow(covey_reader *reader, covey_node *node, char *path,
                          covey_location location)
{
    const covey_node *groups = covey_node_find(node, "groups");
    for (bool more = true; node && more;) {
        size_t length = step_length(node, path);
        more = path[length] == '.';
        path[length] = '\0';
        if (more && node == groups)
            match_case(node, path);
        node = child_at(reader, node, path, location);
        path += length + 1;
    }
    return node;
}

/* Returns the length, without its quotes, of a quoted name at `step`, or 0 if there is none. */
static size_t quoted_length(const char *step)
{
    size_t length = *step == '"' ? strcspn(step + 1, "\"") : 0;
    return length && step[length + 1] && strcspn(step + 1, "=,") < length ? length : 0;
}

char *covey_assignment_key(covey_reader *reader, const char *assignment, const char **value)
{
    char *key = covey_reader_alloc(reader, strlen(assignment) + 1), *end = key;
    if (!key)
        return NULL;
    const char *next = assignment;
    while (*next && *next != '=') {
        size_t length = next > assignment && next[-1] == '.' ? quoted_length(next) : 0;
        end = length ? mempcpy(end, next + 1, length) : mempcpy(end, next, 1);
        next += length ? length + 2 : 1;
    }
    while (end > key && end[-1] == ' ')
        *--end = '\0';
    *value = *next ? next + 1 : NULL;
    return key;
}

bool covey_override(covey_reader *reader, covey_node *root, const char *assignment)
{
    covey_location location = {.origin = covey_reader_format(reader, "--set %s", assignment)};
    const char *text = NULL;
    char *path = covey_assignment_key(reader, assignment, &text);
    if (!location.origin || !path)
        return false;
    if (!text)
        return COVEY_REFUSE(reader, location, "there is no '='; write KEY=VALUE, such as seed=2");
    if (strncmp(path, COVEY_EXTENSION_PREFIX, strlen(COVEY_EXTENSION_PREFIX)) == 0)
        return COVEY_REFUSE(reader, location,
                            "an anchor has been copied by the time it could be set; set the key "
                            "where it is used");
    const covey_node *value = covey_yaml_parse_value(reader, text, location);
    if (!value)
        return false;
    if (covey_node_is_blank(value))
        return COVEY_REFUSE(reader, location,
                            "there is no value; give one, or null for the default");

    covey_node *target = follow(reader, root, path, location);
    if (target)
        covey_node_assign(target, value);
    return target != NULL;
}

bool covey_override_items(covey_reader *reader, covey_node *list, const covey_node *implied)
{
    list->key = implied->key;
    for (const covey_node *entry = implied->first; entry; entry = entry->next) {
        covey_node *item = item_at(reader, list, entry->key, entry->key_location);
        if (!item)
            return false;
        covey_node_assign(item, entry);
    }
    return true;
}
