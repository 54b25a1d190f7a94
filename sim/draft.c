/* The one way in which the library and the command replace a file. */
#include <covey/actor.h>
#include <covey/system.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/mcap/file.h"

#define ANYONE_MAY_USE 0666
#define OWNER_MAY_USE 0600
#define MOST_LINKS 40
#define MOST_DRAFTS 100000
#define ENDING ".partial"
#define ENDING_ROOM sizeof ENDING "-100000"
#define FOR_WRITING (O_WRONLY | O_CLOEXEC | O_NOCTTY)

struct covey_draft {
    covey_allocator allocator;
    int descriptor;
    int folder; /* held while there is a name to move or remove, since a host may change folder */
    bool is_beside, has_earlier, was_empty;
    size_t name_at;                    /* in both paths */
    char place[PATH_MAX];              /* where the path that was asked for leads */
    char path[PATH_MAX + ENDING_ROOM]; /* what is being written */
};

/* Until the public calls, a failure is an errno, and success is 0. */
static int cause_if(bool has_failed)
{
    return has_failed ? errno : 0;
}

/* ---- Finding the place ---- */

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* The descriptor of this process that a path stands for, or -1. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COVEY_COUNT(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        char *end;
        const char *digits = path + strlen(folders[i]);
        long number = strtol(digits, &end, 10);
        return end > digits && !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
    }
    return -1;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static int follow_links(covey_draft *draft)
{
    for (int links = 0; links < MOST_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length =
            descriptor_named(draft->place) < 0 ? readlink(draft->place, next, sizeof next) : 0;
        if (length <= 0)
            return 0;
        size_t at = next[0] == '/' ? 0 : folder_length(draft->place);
        if (at + (size_t)length >= sizeof draft->place)
            return ENAMETOOLONG;
        *(char *)mempcpy(draft->place + at, next, (size_t)length) = '\0';
    }
    return ELOOP;
}

static int hold_folder(covey_draft *draft)
{
    char folder[PATH_MAX + 1];
    draft->name_at = folder_length(draft->place);
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)draft->name_at, draft->place);
    (void)snprintf(draft->path, sizeof draft->path, "%s", draft->place);
    draft->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return cause_if(draft->folder < 0);
}

/* ---- Opening ---- */

static int create(covey_draft *draft, mode_t mode)
{
    draft->descriptor =
        openat(draft->folder, draft->path + draft->name_at, FOR_WRITING | O_CREAT | O_EXCL, mode);
    return cause_if(draft->descriptor < 0);
}

/* A draft that is there already may be all that is left of a run, or an input, so it stays. */
static int create_beside(covey_draft *draft, mode_t mode)
{
    const char *name = draft->place + draft->name_at;
    char *stem = draft->path + draft->name_at;
    char *ending = stpcpy(stem, strlen(name) + ENDING_ROOM > NAME_MAX ? "covey" : name);
    draft->is_beside = true;
    int cause = EEXIST;
    for (int number = 1; cause == EEXIST && number <= MOST_DRAFTS; number++) {
        (void)snprintf(ending, ENDING_ROOM, number > 1 ? ENDING "-%d" : ENDING, number);
        cause = create(draft, mode);
    }
    return cause;
}

static int open_beside_earlier(covey_draft *draft, const struct stat *earlier)
{
    int cause = hold_folder(draft);
    draft->has_earlier = true;
    if (cause || (cause = create_beside(draft, OWNER_MAY_USE)))
        return cause;
    mode_t mode = earlier->st_mode & ACCESSPERMS;
    /* What the earlier group was allowed is not for another. */
    if (fchown(draft->descriptor, earlier->st_uid, earlier->st_gid) != 0 &&
        fchown(draft->descriptor, (uid_t)-1, earlier->st_gid) != 0)
        mode = (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3;
    (void)fchmod(draft->descriptor, mode);
    return 0;
}

static int open_new(covey_draft *draft, uint32_t flags)
{
    int cause = hold_folder(draft);
    if (cause)
        return cause;
    return (flags & COVEY_DRAFT_WHOLE ? create_beside : create)(draft, ANYONE_MAY_USE);
}

static int begin(covey_draft *draft, const char *path, uint32_t flags)
{
    if (!*path || strlen(path) >= sizeof draft->place)
        return *path ? ENAMETOOLONG : ENOENT;
    (void)snprintf(draft->place, sizeof draft->place, "%s", path);
    (void)snprintf(draft->path, sizeof draft->path, "%s", path);
    int cause = follow_links(draft), given = descriptor_named(draft->place);
    if (cause)
        return cause;
    /* Opening the name tests the right to write, and changes nothing. */
    draft->descriptor = given < 0 ? open(path, FOR_WRITING) : fcntl(given, F_DUPFD_CLOEXEC, 0);
    if (draft->descriptor < 0)
        return errno == ENOENT ? open_new(draft, flags) : errno;
    struct stat earlier;
    if (fstat(draft->descriptor, &earlier) != 0)
        return errno;
    /* One of no type is an eventfd or the like, which a library has opened for itself. */
    if (!(earlier.st_mode & S_IFMT))
        return EBADF;
    if (given >= 0 || !S_ISREG(earlier.st_mode))
        return 0;
    draft->was_empty = earlier.st_size == 0;
    if (draft->was_empty)
        return 0;
    (void)close(draft->descriptor);
    draft->descriptor = -1;
    return open_beside_earlier(draft, &earlier);
}

static void destroy(covey_draft *draft)
{
    if (draft->descriptor >= 0)
        (void)close(draft->descriptor);
    if (draft->folder >= 0)
        (void)close(draft->folder);
    covey_allocator allocator = draft->allocator;
    covey_release(&allocator, draft);
}

covey_status covey_draft_open(covey_draft **opened, const char *path, uint32_t flags,
                              const covey_allocator *allocator, covey_error *error)
{
    if (!opened || !path || flags & ~COVEY_DRAFT_WHOLE)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "a draft needs somewhere to be put, a path and known flags");
    covey_draft *draft = *opened = covey_allocate_zeroed(allocator, 1, sizeof *draft);
    if (!draft)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    if (allocator)
        draft->allocator = *allocator;
    draft->descriptor = draft->folder = -1;
    int cause = begin(draft, path, flags);
    if (!cause)
        return COVEY_OK;
    bool is_locked_out = draft->has_earlier && (cause == EACCES || cause == EROFS);
    destroy(draft);
    *opened = NULL;
    return covey_error_set(error, COVEY_ERROR_SYSTEM, "%s%s", strerror(cause),
                           is_locked_out ? " for a draft in its folder; to write over the earlier "
                                           "file in place, empty it first"
                                         : "");
}

int covey_draft_descriptor(const covey_draft *draft)
{
    return draft ? draft->descriptor : -1;
}

const char *covey_draft_path(const covey_draft *draft)
{
    return draft ? draft->path : NULL;
}

bool covey_draft_has_earlier(const covey_draft *draft)
{
    return draft && draft->has_earlier;
}

/* ---- Closing ---- */

/* A network file system may report a full disk only now. An interrupted close has still closed. */
static int finish(int descriptor)
{
    return cause_if(close(descriptor) != 0 && errno != EINTR);
}

static int pour(int from, int to)
{
    for (;;) {
        char block[16384];
        ssize_t count = read(from, block, sizeof block);
        int cause = count < 0 ? errno : covey_mcap_write_all(to, block, (size_t)count);
        if (count == 0 || (cause && cause != EINTR))
            return cause;
    }
}

static int copy_into_place(const covey_draft *draft)
{
    int from = openat(draft->folder, draft->path + draft->name_at, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return errno;
    int to = openat(draft->folder, draft->place + draft->name_at, FOR_WRITING | O_TRUNC);
    int cause = to < 0 ? errno : pour(from, to), closing = to < 0 ? 0 : finish(to);
    (void)close(from);
    if (!cause && !closing)
        (void)unlinkat(draft->folder, draft->path + draft->name_at, 0);
    return cause ? cause : closing;
}

/* A file that is mounted by itself, as in a container, can be written but not replaced. So can
 * another user's in a folder such as /tmp. */
static int take_place(const covey_draft *draft)
{
    if (renameat(draft->folder, draft->path + draft->name_at, draft->folder,
                 draft->place + draft->name_at) == 0)
        return 0;
    return draft->has_earlier && (errno == EBUSY || errno == EPERM) ? copy_into_place(draft)
                                                                    : errno;
}

static void discard(const covey_draft *draft)
{
    if (draft->folder >= 0)
        (void)unlinkat(draft->folder, draft->path + draft->name_at, 0);
    else if (draft->was_empty)
        (void)!ftruncate(draft->descriptor, 0);
}

static int keep(covey_draft *draft, covey_draft_fate fate)
{
    int cause = finish(draft->descriptor);
    draft->descriptor = -1;
    if (cause || !draft->is_beside || (fate != COVEY_DRAFT_DONE && draft->has_earlier))
        return cause;
    return take_place(draft);
}

covey_status covey_draft_close(covey_draft *draft, covey_draft_fate fate, covey_error *error)
{
    if (!draft)
        return COVEY_OK;
    int cause = 0;
    if (fate == COVEY_DRAFT_DISCARDED)
        discard(draft);
    else
        cause = keep(draft, fate);
    if (cause)
        covey_error_set(error, COVEY_ERROR_SYSTEM, "%s%s%s", strerror(cause),
                        draft->is_beside ? "; what was written is in " : "",
                        draft->is_beside ? draft->path : "");
    destroy(draft);
    return cause ? COVEY_ERROR_SYSTEM : COVEY_OK;
}
