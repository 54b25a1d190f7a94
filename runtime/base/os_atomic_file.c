/* Replaces a file atomically, as part of the operating-system layer (see os.h). The library and the
 * command write all their files this way. <covey/system.h> describes these drafts. */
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

#include "runtime/base/os_file.h"

#define ANYONE_MAY_USE 0666
#define OWNER_MAY_USE 0600
#define MOST_LINKS 40
#define MOST_DRAFTS 100000
#define ENDING ".partial"
#define ENDING_ROOM sizeof ENDING "-100000"
#define IN_USE (-1) /* a failure that has no errno: another draft is writing the file */
#define FOR_WRITING (O_WRONLY | O_CLOEXEC | O_NOCTTY)

struct covey_draft {
    covey_allocator allocator;
    int descriptor;
    int earlier; /* the file that it will replace, held open for its lock */
    int folder;  /* held open for renaming or removing, since the host may call chdir */
    bool is_beside, was_empty;
    bool is_stream; /* a pipe, a device or a descriptor of the caller's, which is not locked */
    size_t name_at; /* where the last component starts, in both paths */
    char target[PATH_MAX];             /* the requested path, with its links followed */
    char path[PATH_MAX + ENDING_ROOM]; /* what is being written */
};

/* The private functions here return 0 for success, or else an errno value or IN_USE. */
static int cause_if(bool has_failed)
{
    return has_failed ? errno : 0;
}

static const char *reason_for(int cause)
{
    return cause == IN_USE
               ? "another run is writing it, or has just done so; give each its own file"
               : strerror(cause);
}

/* ---- Finding the file to replace ---- */

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Tests whether a folder lists this process's descriptors. The usual spellings are recognised even
 * where /proc is not mounted. */
static bool is_descriptor_folder(const char *folder)
{
    static const char *const usual[] = {"/dev/fd/.", "/proc/self/fd/.", "/proc/thread-self/fd/."};
    char real[PATH_MAX], real_usual[PATH_MAX];
    bool exists = realpath(folder, real) != NULL;
    for (size_t i = 0; i < COVEY_COUNT(usual); i++)
        if (strcmp(folder, usual[i]) == 0 ||
            (exists && realpath(usual[i], real_usual) && strcmp(real, real_usual) == 0))
            return true;
    return false;
}

/* Returns the descriptor of this process that a path stands for, however it is spelt, or -1. */
static int descriptor_named(const char *path)
{
    const char *digits = path + folder_length(path);
    if (!*digits || digits[strspn(digits, "0123456789")])
        return -1;
    char folder[PATH_MAX + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)folder_length(path), path);
    long number = strtol(digits, NULL, 10);
    return number <= INT_MAX && is_descriptor_folder(folder) ? (int)number : -1;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static int follow_links(covey_draft *draft)
{
    for (int links = 0; links < MOST_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length =
            descriptor_named(draft->target) < 0 ? readlink(draft->target, next, sizeof next) : 0;
        if (length <= 0)
            return 0;
        size_t at = next[0] == '/' ? 0 : folder_length(draft->target);
        if (at + (size_t)length >= sizeof draft->target)
            return ENAMETOOLONG;
        *(char *)mempcpy(draft->target + at, next, (size_t)length) = '\0';
    }
    return ELOOP;
}

static int open_folder(covey_draft *draft)
{
    char folder[PATH_MAX + 1];
    draft->name_at = folder_length(draft->target);
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)draft->name_at, draft->target);
    (void)snprintf(draft->path, sizeof draft->path, "%s", draft->target);
    draft->folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return cause_if(draft->folder < 0);
}

/* ---- Locks ---- */

/* This kind of lock belongs to the open file, so it also keeps two drafts in one process apart, and
 * it is released if the process is killed. It does not clash with flock(1) around the command. */
static int set_lock(int descriptor, short type)
{
    struct flock whole_file = {.l_type = type, .l_whence = SEEK_SET};
    int cause = cause_if(fcntl(descriptor, F_OFD_SETLK, &whole_file) != 0);
    return cause == EAGAIN || cause == EACCES ? IN_USE : cause;
}

/* Closing alone would leave the lock with any child that has been forked meanwhile. */
static int unlock_and_close(int descriptor)
{
    (void)set_lock(descriptor, F_UNLCK);
    return covey_file_close(descriptor);
}

/* ---- Opening ---- */

/* Creates and locks the draft's file. Returns IN_USE if another draft gets to it first. */
static int create(covey_draft *draft, mode_t mode)
{
    draft->descriptor =
        openat(draft->folder, draft->path + draft->name_at, FOR_WRITING | O_CREAT | O_EXCL, mode);
    if (draft->descriptor < 0)
        return errno == EEXIST ? IN_USE : errno;
    if (set_lock(draft->descriptor, F_WRLCK) != IN_USE &&
        lseek(draft->descriptor, 0, SEEK_END) <= 0)
        return 0;
    (void)unlock_and_close(draft->descriptor);
    draft->descriptor = -1;
    return IN_USE;
}

/* Creates the draft under the first free name. An existing draft is never overwritten, since it may
 * be an input, or all that is left of a run. */
static int create_beside(covey_draft *draft, mode_t mode)
{
    const char *name = draft->target + draft->name_at;
    char *stem = draft->path + draft->name_at;
    char *ending = stpcpy(stem, strlen(name) + ENDING_ROOM > NAME_MAX ? "covey" : name);
    draft->is_beside = true;
    int cause = IN_USE;
    for (int number = 1; cause == IN_USE && number <= MOST_DRAFTS; number++) {
        (void)snprintf(ending, ENDING_ROOM, number > 1 ? ENDING "-%d" : ENDING, number);
        cause = create(draft, mode);
    }
    return cause == IN_USE ? EEXIST : cause;
}

static int open_beside_earlier(covey_draft *draft, const struct stat *earlier)
{
    draft->earlier = draft->descriptor;
    draft->descriptor = -1;
    int cause = open_folder(draft);
    if (cause || (cause = create_beside(draft, OWNER_MAY_USE)))
        return cause;
    mode_t mode = earlier->st_mode & ACCESSPERMS;
    /* If the group cannot be kept, the new group gets only the permissions that others had. */
    if (fchown(draft->descriptor, earlier->st_uid, earlier->st_gid) != 0 &&
        fchown(draft->descriptor, (uid_t)-1, earlier->st_gid) != 0)
        mode = (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3;
    (void)fchmod(draft->descriptor, mode);
    return 0;
}

static int open_new(covey_draft *draft, uint32_t flags)
{
    int cause = open_folder(draft);
    if (cause)
        return cause;
    return (flags & COVEY_DRAFT_WHOLE ? create_beside : create)(draft, ANYONE_MAY_USE);
}

/* The size is read under the lock, so an empty file is not one that another draft has just begun.
 * Some clusters' file systems have no locks, and there even an empty file is replaced whole. */
static int open_existing(covey_draft *draft)
{
    int locking = set_lock(draft->descriptor, F_WRLCK);
    struct stat file;
    if (fstat(draft->descriptor, &file) != 0)
        return errno;
    if (locking == IN_USE || file.st_nlink == 0)
        return IN_USE;
    draft->was_empty = file.st_size == 0 && !locking;
    return draft->was_empty ? 0 : open_beside_earlier(draft, &file);
}

static int begin(covey_draft *draft, const char *path, uint32_t flags)
{
    if (!*path || strlen(path) >= sizeof draft->target)
        return *path ? ENAMETOOLONG : ENOENT;
    (void)snprintf(draft->target, sizeof draft->target, "%s", path);
    (void)snprintf(draft->path, sizeof draft->path, "%s", path);
    int cause = follow_links(draft), given = descriptor_named(draft->target);
    if (cause)
        return cause;
    /* Opening the path tests for write permission, and changes nothing. */
    draft->descriptor = given < 0 ? open(path, FOR_WRITING) : covey_file_duplicate(given);
    if (draft->descriptor < 0)
        return errno == ENOENT ? open_new(draft, flags) : errno;
    struct stat earlier;
    if (fstat(draft->descriptor, &earlier) != 0)
        return errno;
    /* A descriptor with no file type is an eventfd or the like, which some library opened for
     * itself. */
    if (!(earlier.st_mode & S_IFMT))
        return EBADF;
    draft->is_stream = given >= 0 || !S_ISREG(earlier.st_mode);
    return draft->is_stream ? 0 : open_existing(draft);
}

static int close_descriptor(covey_draft *draft)
{
    int descriptor = draft->descriptor;
    draft->descriptor = -1;
    return draft->is_stream ? covey_file_close(descriptor) : unlock_and_close(descriptor);
}

static void destroy(covey_draft *draft)
{
    if (draft->descriptor >= 0)
        (void)close_descriptor(draft);
    if (draft->earlier >= 0)
        (void)unlock_and_close(draft->earlier);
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
    draft->descriptor = draft->earlier = draft->folder = -1;
    int cause = begin(draft, path, flags);
    if (!cause)
        return COVEY_OK;
    bool is_locked_out = draft->earlier >= 0 && (cause == EACCES || cause == EROFS);
    destroy(draft);
    *opened = NULL;
    return covey_error_set(error, COVEY_ERROR_SYSTEM, "%s%s", reason_for(cause),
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
    return draft && draft->earlier >= 0;
}

/* ---- Closing ---- */

/* A file system that cannot sync returns EINVAL, which is not a failure. */
static int sync_file(int descriptor)
{
    int cause;
    while ((cause = cause_if(fsync(descriptor) != 0)) == EINTR)
        continue;
    return cause == EINVAL ? 0 : cause;
}

static int copy_contents(int from, int to)
{
    for (;;) {
        char block[16384];
        ptrdiff_t count = covey_file_read(from, block, sizeof block);
        int cause = count < 0 ? errno : covey_file_write(to, block, (size_t)count);
        if (count == 0 || cause)
            return cause;
    }
}

/* Copies the draft over the earlier file, and removes the draft once the copy is synced. */
static int copy_into_place(const covey_draft *draft)
{
    int from = openat(draft->folder, draft->path + draft->name_at, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return errno;
    int cause = cause_if(ftruncate(draft->earlier, 0) != 0);
    if (!cause && !(cause = copy_contents(from, draft->earlier)) &&
        !(cause = sync_file(draft->earlier)))
        (void)unlinkat(draft->folder, draft->path + draft->name_at, 0);
    (void)close(from);
    return cause;
}

/* Renames the draft. A new name could not be locked, so it may have been taken meanwhile. Some
 * files can be written but not replaced, so the draft is copied over them. Examples are a
 * bind-mounted file in a container, and another user's file in /tmp. */
static int move_into_place(const covey_draft *draft)
{
    const char *name = draft->target + draft->name_at;
    bool has_earlier = covey_draft_has_earlier(draft);
    if (!has_earlier && faccessat(draft->folder, name, F_OK, 0) == 0)
        return IN_USE;
    if (renameat(draft->folder, draft->path + draft->name_at, draft->folder, name) == 0)
        return 0;
    return has_earlier && (errno == EBUSY || errno == EPERM) ? copy_into_place(draft) : errno;
}

static void discard(const covey_draft *draft)
{
    if (draft->folder >= 0)
        (void)unlinkat(draft->folder, draft->path + draft->name_at, 0);
    else if (draft->was_empty)
        (void)!ftruncate(draft->descriptor, 0);
}

/* The draft is synced first. Otherwise the rename could reach the disk before the data, and a power
 * cut would lose both files. */
static int keep(covey_draft *draft, covey_draft_fate fate)
{
    bool moves = draft->is_beside && (fate == COVEY_DRAFT_DONE || !covey_draft_has_earlier(draft));
    int cause = moves ? sync_file(draft->descriptor) : 0, closing = close_descriptor(draft);
    cause = cause ? cause : closing;
    return cause || !moves ? cause : move_into_place(draft);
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
        covey_error_set(error, COVEY_ERROR_SYSTEM, "%s%s%s", reason_for(cause),
                        draft->is_beside ? "; what was written is in " : "",
                        draft->is_beside ? draft->path : "");
    destroy(draft);
    return cause ? COVEY_ERROR_SYSTEM : COVEY_OK;
}
