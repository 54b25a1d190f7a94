/* Compares how two runs were set up: their overrides, files, plugins and versions of covey. */
#include "sim/cli/trace/diff.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/cli/common/number.h"
#include "sim/cli/common/plugins.h"

#define MAX_EXCERPT 100

typedef struct settings_diff {
    covey_json *json;
    const covey_trace_facts *const *facts;
    bool as_json;
} settings_diff;

/* A value is NULL if that run has none. */
static void add_difference(settings_diff *self, char *what, const char *const values[2])
{
    covey_json *json = self->json;
    if (self->as_json) {
        covey_json_begin_object(json, NULL);
        covey_json_string(json, "what", what);
        covey_json_string(json, "a", values[0]);
        covey_json_string(json, "b", values[1]);
        covey_json_end(json);
        return;
    }
    covey_buffer_printf(&json->text, "  %s is ", make_printable(what));
    for (int side = 0; side < 2; side++) {
        if (values[side])
            covey_json_string(json, NULL, values[side]);
        else
            covey_buffer_printf(&json->text, "absent");
        covey_buffer_printf(&json->text, " in %s%s", self->facts[side]->path,
                            side ? "\n" : ", and ");
    }
}

/* ---- Overrides ---- */

/* Returns the value that a run last gave to the key of an override, or NULL. */
static const char *last_value(const covey_trace_facts *facts, const char *override)
{
    size_t length = strcspn(override, "=");
    for (size_t i = facts->override_count; i--;) {
        const char *other = facts->overrides[i];
        if (strncmp(other, override, length) == 0 && other[length] == '=')
            return other + length + 1;
    }
    return NULL;
}

static void compare_overrides(settings_diff *self, int side)
{
    const covey_trace_facts *facts = self->facts[side];
    for (size_t i = 0; i < facts->override_count; i++) {
        const char *override = facts->overrides[i];
        const char *values[] = {last_value(self->facts[0], override),
                                last_value(self->facts[1], override)};
        size_t length = strcspn(override, "=");
        bool is_last = values[side] == override + length + 1, is_reported = side == 1 && values[0];
        bool is_same = values[0] && values[1] && strcmp(values[0], values[1]) == 0;
        /* The tick at which a run stops does not affect the ticks before it. */
        if (!is_last || is_reported || is_same || strncmp(override, "ticks=", length + 1) == 0)
            continue;
        char what[512];
        (void)snprintf(what, sizeof what, "--set %.*s", (int)length, override);
        add_difference(self, what, values);
    }
}

/* ---- Files ---- */

/* Copies the line that starts at offset `line`, or the part of it around `offset`. Returns NULL if
 * that is beyond the end of the file. */
static const char *excerpt(const covey_trace_file *file, size_t line, size_t offset,
                           char words[MAX_EXCERPT + 1])
{
    const char *bytes = file->bytes;
    size_t start = offset - line > MAX_EXCERPT / 2 ? offset - MAX_EXCERPT / 2 : line;
    size_t length = 0;
    for (; start + length < file->size && length < MAX_EXCERPT; length++) {
        if (bytes[start + length] == '\n' || !bytes[start + length])
            break;
        words[length] = bytes[start + length];
    }
    words[length] = '\0';
    return start < file->size ? words : NULL;
}

static void compare_contents(settings_diff *self, const covey_trace_file *a,
                             const covey_trace_file *b)
{
    const char *left = a->bytes, *right = b->bytes;
    size_t same = 0, line = 0, number = 1;
    for (; same < a->size && same < b->size && left[same] == right[same]; same++)
        if (left[same] == '\n') {
            line = same + 1;
            number++;
        }
    if (same == a->size && same == b->size)
        return;
    char what[512], words[2][MAX_EXCERPT + 1];
    (void)snprintf(what, sizeof what, "line %zu of %s", number, a->path);
    add_difference(
        self, what,
        (const char *[]){excerpt(a, line, same, words[0]), excerpt(b, line, same, words[1])});
}

/* Files are matched by the order in which they were read, since runs may name them differently. */
static void compare_files(settings_diff *self)
{
    const covey_trace_facts *a = self->facts[0], *b = self->facts[1];
    for (size_t i = 0; i < a->file_count || i < b->file_count; i++)
        if (i < a->file_count && i < b->file_count)
            compare_contents(self, &a->files[i], &b->files[i]);
        else
            add_difference(self, "a further file",
                           (const char *[]){i < a->file_count ? a->files[i].path : NULL,
                                            i < b->file_count ? b->files[i].path : NULL});
}

/* ---- Plugins ---- */

/* Returns the next plugin of one run that the other does not have, or NULL. */
static const covey_plugin_info *next_unshared(const settings_diff *self, int side, size_t *index)
{
    const covey_trace_facts *facts = self->facts[side];
    while (*index < facts->plugin_count) {
        const covey_plugin_info *plugin = &facts->plugins[(*index)++];
        if (!trace_has_plugin(self->facts[!side], plugin->digest))
            return plugin;
    }
    return NULL;
}

/* Plugins that the runs do not share are paired by their order. A trace in format 1 does not record
 * its plugins. */
static void compare_plugins(settings_diff *self)
{
    for (size_t next[2] = {0, 0}; self->facts[0]->format > 1 && self->facts[1]->format > 1;) {
        char what[512], digests[2][17];
        const char *values[2] = {NULL, NULL};
        for (int side = 1; side >= 0; side--) {
            const covey_plugin_info *plugin = next_unshared(self, side, &next[side]);
            if (!plugin)
                continue;
            (void)snprintf(what, sizeof what, "the digest of the plugin %s", plugin->name);
            (void)snprintf(digests[side], sizeof digests[side], "%016" PRIx64, plugin->digest);
            values[side] = digests[side];
        }
        if (!values[0] && !values[1])
            return;
        add_difference(self, what, values);
    }
}

void compare_settings(covey_json *json, const covey_trace_facts *const facts[2], bool as_json)
{
    settings_diff self = {json, facts, .as_json = as_json};
    compare_overrides(&self, 0);
    compare_overrides(&self, 1);
    compare_files(&self);
    compare_plugins(&self);
    if (facts[0]->realtime != facts[1]->realtime)
        add_difference(
            &self, "--realtime",
            (const char *[]){facts[0]->realtime ? "on" : NULL, facts[1]->realtime ? "on" : NULL});
    if (strcmp(facts[0]->writer, facts[1]->writer) != 0)
        add_difference(&self, "the version", (const char *[]){facts[0]->writer, facts[1]->writer});
}
