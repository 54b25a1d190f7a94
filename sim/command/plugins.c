#include "sim/command/plugins.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef const covey_offer *const *plugin_entry(void);

static bool has_offer(const request *request, const covey_offer *offer)
{
    for (size_t i = 0; i < request->offer_count; i++)
        if (request->offers[i] == offer)
            return true;
    return false;
}

static exit_status add_offers(request *request, const covey_offer *const *offers)
{
    for (; *offers; offers++) {
        if (has_offer(request, *offers))
            continue;
        if (!covey_reserve(NULL, &request->offers, &request->offer_capacity,
                           request->offer_count + 1, sizeof(const covey_offer *)))
            return complain(STATUS_FAILED, "out of memory");
        request->offers[request->offer_count++] = *offers;
    }
    return STATUS_DONE;
}

/* The loader's words, less the path that they start with. */
static const char *loading_error(const char *path)
{
    const char *reason = dlerror();
    size_t length = strlen(path);
    if (!reason)
        return "no reason was given";
    bool has_path = strncmp(reason, path, length) == 0 && strncmp(reason + length, ": ", 2) == 0;
    return has_path ? reason + length + 2 : reason;
}

exit_status take_plugin(request *request, const option *option, const char *value)
{
    exit_status status = take_word(request, option, value);
    if (status != STATUS_DONE)
        return status;
    /* In full, since the loader would look for a bare name among the system's libraries. */
    char path[PATH_MAX];
    if (!realpath(value, path))
        return complain(STATUS_BAD_INPUT, "cannot load the plugin %s: %s", value, strerror(errno));
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return complain(STATUS_BAD_INPUT,
                        "cannot load the plugin %s: %s; a plugin is built with 'cc -shared -fPIC' "
                        "against the headers of covey %s",
                        value, loading_error(path), covey_version());
    plugin_entry *entry;
    void *symbol = dlsym(library, COVEY_PLUGIN_ENTRY);
    memcpy(&entry, &symbol, sizeof entry);
    const covey_offer *const *offers = symbol ? entry() : NULL;
    if (!offers || !*offers)
        return complain(STATUS_BAD_INPUT,
                        "%s offers no behaviours; a plugin defines " COVEY_PLUGIN_ENTRY
                        " to return them, as <covey/plugin.h> describes",
                        value);
    return add_offers(request, offers);
}
