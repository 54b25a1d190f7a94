#include "sim/world/memory_check.h"

#include <covey/system.h>

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "runtime/base/min_max.h"
#include "sim/plugin/roles.h"

#define MEGABYTE 1000000
/* Its state, its entry in the cache and a tick's mail. Every model takes somewhat more, so that
 * nothing is refused that could have run. */
#define LEAST_BYTES_A_BOID 120
/* Below this the system is not asked, since small spawns can come in every tick. */
#define TRIFLING_BYTES ((uint64_t)16 * MEGABYTE)

static covey_status check_fit(uint64_t count, const char *noun, uint64_t bytes, covey_error *error)
{
    if (bytes < TRIFLING_BYTES)
        return COVEY_OK;
    covey_memory_bound most = covey_memory_bound_with_swap();
    if (bytes <= most.bytes)
        return COVEY_OK;
    return covey_error_set(error, COVEY_ERROR_MEMORY,
                           "out of memory: %" PRIu64 " %s need at least %" PRIu64
                           " MB, and %s is %" PRIu64 " MB; ask for fewer, or give it more memory",
                           count, noun, bytes / MEGABYTE, most.source, most.bytes / MEGABYTE);
}

covey_status covey_check_boids_fit(uint64_t boids, covey_error *error)
{
    return check_fit(boids, "boids", boids * LEAST_BYTES_A_BOID, error);
}

covey_status covey_check_scenario_fits(const covey_scenario *scenario, covey_error *error)
{
    uint64_t boids = 0, actors = 0, state_bytes = 0;
    for (uint32_t i = 0; i < scenario->group_count; i++)
        boids += scenario->groups[i].count;
    for (size_t i = 0; i < scenario->roles->entry_count; i++) {
        const covey_role_entry *role_entry = &scenario->roles->entries[i];
        const covey_layout *state = role_entry->checked_offer->behaviour.state;
        actors += role_entry->role.count;
        state_bytes += state ? (uint64_t)role_entry->role.count * state->size : 0;
    }
    return check_fit(boids + actors, actors ? "actors" : "boids",
                     boids * LEAST_BYTES_A_BOID + state_bytes, error);
}

/* Finds the lowest of the limits on this process's memory. */

#define NO_LIMIT UINT64_MAX

/* Leaves `text` empty if the file cannot be read. */
static void read_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = length < (int)sizeof path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t got = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[got > 0 ? got : 0] = '\0';
}

/* ---- Cgroups ---- */

/* A limit holds for all the groups below it, so this looks in `group` and in each one above. That
 * also finds a container's limit, where only its own part of the hierarchy is mounted. */
static uint64_t inherited_limit(const char *root, const char *mount, const char *group,
                                const char *name)
{
    char folder[PATH_MAX], text[32];
    int top = snprintf(folder, sizeof folder, "%s%s", root, mount);
    (void)snprintf(folder, sizeof folder, "%s%s%s/", root, mount, group);
    uint64_t lowest = NO_LIMIT;
    for (char *slash; (slash = strrchr(folder, '/')) && slash - folder >= top;) {
        *slash = '\0';
        read_text(folder, name, text, sizeof text);
        if (*text >= '0' && *text <= '9') /* and not "max" */
            lowest = covey_min_u64(lowest, strtoull(text, NULL, 10));
    }
    return lowest;
}

static bool lists_memory(char *controllers)
{
    for (const char *next; (next = strsep(&controllers, ","));)
        if (strcmp(next, "memory") == 0)
            return true;
    return false;
}

/* Each line of /proc/self/cgroup is ID:CONTROLLERS:PATH. Version 2 lists no controllers. */
static uint64_t cgroup_limit(const char *root, uint64_t ram, uint64_t swap)
{
    static const char v1[] = "/sys/fs/cgroup/memory", v2[] = "/sys/fs/cgroup";
    char text[2 * PATH_MAX];
    read_text(root, "proc/self/cgroup", text, sizeof text);
    uint64_t both = NO_LIMIT;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (line && !*controllers) {
            ram = covey_min_u64(ram, inherited_limit(root, v2, line, "memory.max"));
            swap = covey_min_u64(swap, inherited_limit(root, v2, line, "memory.swap.max"));
        } else if (line && lists_memory(controllers)) {
            ram = covey_min_u64(ram, inherited_limit(root, v1, line, "memory.limit_in_bytes"));
            both = inherited_limit(root, v1, line, "memory.memsw.limit_in_bytes");
        }
    }
    return covey_min_u64(both, ram + swap);
}

/* ---- The lowest ---- */

static covey_memory_bound lower(covey_memory_bound bound, uint64_t bytes, const char *source)
{
    return bytes < bound.bytes ? (covey_memory_bound){bytes, source} : bound;
}

static uint64_t resource_limit(unsigned resource)
{
    struct rlimit limit;
    bool has_one = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return has_one ? limit.rlim_cur : NO_LIMIT;
}

covey_memory_bound covey_memory_bound_under(const char *root, uint64_t ram, uint64_t swap)
{
    covey_memory_bound bound = {ram + swap, "this machine's memory, with its swap,"};
    bound =
        lower(bound, cgroup_limit(root, ram, swap), "the limit on this container or job (cgroup)");
    bound = lower(bound, resource_limit(RLIMIT_AS), "the limit on this process (ulimit -v)");
    return lower(bound, resource_limit(RLIMIT_DATA), "the limit on this process (ulimit -d)");
}

static covey_memory_bound bound_here(bool counts_swap)
{
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        return covey_memory_bound_under("", NO_LIMIT, 0);
    return covey_memory_bound_under("", (uint64_t)machine.totalram * machine.mem_unit,
                                    counts_swap ? (uint64_t)machine.totalswap * machine.mem_unit
                                                : 0);
}

covey_memory_bound covey_memory_bound_with_swap(void)
{
    return bound_here(true);
}

uint64_t covey_memory_limit(void)
{
    return bound_here(false).bytes;
}
