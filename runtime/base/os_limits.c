/* Checks that there is room for more threads and descriptors, and finds the limit on memory. */
#include "runtime/base/os_limits.h"

#include <covey/system.h>

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "runtime/base/min_max.h"
#include "runtime/base/os.h"
#include "runtime/base/os_file.h"

/* ---- Room for threads and descriptors ----
 *
 * The check takes what is asked for, and then gives it back. */

#define MOST_THREADS 256
#define MOST_DESCRIPTORS 1024
/* The memory that libzmq needs for a context, a socket and a connection, with some to spare. */
#define BYTES_TO_START ((size_t)2 << 20)
#define BYTES_PER_DESCRIPTOR ((size_t)32 << 10)
#define BYTES_PER_PAIR ((size_t)12 << 10)
#define MOST_YIELDS 10000

static bool has_descriptors(uint32_t needed)
{
    int held[MOST_DESCRIPTORS];
    uint32_t count = 0;
    while (count < needed && (held[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    for (uint32_t i = 0; i < count; i++)
        close(held[i]);
    return count == needed;
}

/* Each socket between the shards may be connected to half of the others. */
static bool has_memory(size_t descriptors)
{
    size_t size = BYTES_TO_START + descriptors * BYTES_PER_DESCRIPTOR +
                  descriptors * descriptors / 2 * BYTES_PER_PAIR;
    void *block = covey_os_map(size);
    covey_os_unmap(block, size);
    return block != NULL;
}

typedef struct probe_thread {
    covey_thread thread;
    pid_t id;
    sem_t *may_exit;
} probe_thread;

static void *wait_to_exit(void *argument)
{
    probe_thread *self = argument;
    self->id = gettid();
    while (sem_wait(self->may_exit) != 0 && errno == EINTR)
        continue;
    return NULL;
}

/* A thread still counts against the limits for a moment after it is joined, so wait for that. */
static void join_fully(const probe_thread *probe)
{
    covey_thread_join(probe->thread);
    for (int yields = 0; yields < MOST_YIELDS && tgkill(getpid(), probe->id, 0) == 0; yields++)
        covey_thread_yield();
}

/* Memory is checked while the threads exist, so that their stacks count too. */
static covey_status check_threads(uint32_t needed, uint32_t descriptors, covey_error *error)
{
    probe_thread all[MOST_THREADS];
    sem_t may_exit;
    sem_init(&may_exit, 0, 0);
    uint32_t count = 0;
    for (; count < needed; count++) {
        all[count].may_exit = &may_exit;
        if (covey_thread_start(&all[count].thread, wait_to_exit, &all[count]) != 0)
            break;
    }
    bool fits = has_memory(descriptors);
    for (uint32_t i = 0; i < count; i++)
        sem_post(&may_exit);
    for (uint32_t i = 0; i < count; i++)
        join_fully(&all[i]);
    sem_destroy(&may_exit);
    if (count < needed)
        return covey_error_set(error, COVEY_ERROR_SYSTEM,
                               "no more threads can be started; raise the limit on processes "
                               "(ulimit -u) or on memory (ulimit -v), or ask for fewer threads");
    return fits ? COVEY_OK : covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
}

covey_status covey_check_room(uint32_t threads, uint32_t descriptors, covey_error *error)
{
    if (threads > MOST_THREADS || descriptors > MOST_DESCRIPTORS)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "room can be checked for at most %d threads and %d descriptors",
                               MOST_THREADS, MOST_DESCRIPTORS);
    if (!has_descriptors(descriptors))
        return covey_error_set(error, COVEY_ERROR_SYSTEM,
                               "%u more file descriptors are needed than are in use; raise the "
                               "limit (ulimit -n) or ask for fewer threads",
                               descriptors);
    return check_threads(threads, descriptors, error);
}

/* ---- The limit on memory ---- */

#define NO_LIMIT UINT64_MAX

/* Leaves `text` empty if the file cannot be read. */
static void read_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[COVEY_PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = length < (int)sizeof path ? covey_file_open(path) : -1;
    ptrdiff_t got = file < 0 ? 0 : covey_file_read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[got > 0 ? got : 0] = '\0';
}

/* A limit holds for all the groups below it, so this looks in `group` and in each one above. That
 * also finds a container's limit, where only its own part of the hierarchy is mounted. */
static uint64_t inherited_limit(const char *root, const char *mount, const char *group,
                                const char *name)
{
    char folder[COVEY_PATH_SIZE], text[32];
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
    char text[2 * COVEY_PATH_SIZE];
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
