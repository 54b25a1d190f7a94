/* Identifies the builds of plugins, so that a replay can say when one has changed. */
#include "sim/trace/plugin_digest.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "runtime/base/os.h"
#include "runtime/base/os_file.h"

covey_status covey_plugin_digest(const char *path, uint64_t *digest, covey_error *error)
{
    if (!path || !digest)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a plugin's digest needs its path, and a place to go");
    size_t size;
    void *bytes = covey_file_map(path, &size);
    if (!bytes)
        return covey_error_set(error, errno == ENOMEM ? COVEY_ERROR_MEMORY : COVEY_ERROR_SYSTEM,
                               "cannot read the plugin %s: %s", path, strerror(errno));
    *digest = XXH3_64bits(bytes, size);
    covey_os_unmap(bytes, size);
    return COVEY_OK;
}

static bool has_digest(const covey_plugin_info *plugins, size_t count, uint64_t digest)
{
    for (size_t i = 0; i < count; i++)
        if (plugins[i].digest == digest)
            return true;
    return false;
}

/* Plugins are matched by digest alone, since they may have been moved or renamed. One that is
 * merely left out needs no warning: either the scenario does not use it, or its absence is an
 * error. */
void covey_warn_of_changed_plugins(const covey_trace_facts *trace, const covey_options *options)
{
    bool has_other = false;
    for (size_t i = 0; i < options->plugin_count; i++)
        has_other |= !has_digest(trace->plugins, trace->plugin_count, options->plugins[i].digest);
    for (size_t i = 0; has_other && options->log.write && i < trace->plugin_count; i++) {
        const covey_plugin_info *recorded = &trace->plugins[i];
        if (has_digest(options->plugins, options->plugin_count, recorded->digest))
            continue;
        covey_error line;
        covey_error_set(&line, COVEY_OK,
                        "the plugin %s has changed since %s was recorded, when its digest was "
                        "%016" PRIx64,
                        recorded->name, trace->path, recorded->digest);
        options->log.write(options->log.user, COVEY_LOG_WARNING, line.message);
    }
}
