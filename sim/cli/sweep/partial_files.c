/* Removes the partial tables that a sweep left when it was killed or interrupted. */
#include "sim/cli/sweep/partial_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define SUFFIX ".partial"

static bool is_partial_name(const char *name, const char *table)
{
    size_t length = strlen(table);
    if (strncmp(name, table, length) != 0 || strncmp(name + length, SUFFIX, strlen(SUFFIX)) != 0)
        return false;
    const char *rest = name + length + strlen(SUFFIX);
    return !*rest || (rest[0] == '-' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

/* An open covey_draft holds a lock of this kind. */
static bool is_being_written(int descriptor)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* A file that ends within the header also counts, since it holds nothing to lose. A compressed one
 * may end there. */
static bool begins_with(gzFile file, const output *header)
{
    for (size_t i = 0; i < header->used; i++) {
        int next = gzgetc(file);
        if (next != (unsigned char)header->buffer[i])
            return next == -1 && gzeof(file);
    }
    return header->used > 0 || (gzgetc(file) == -1 && gzeof(file));
}

static bool is_leftover(int folder, const char *name, const output *header)
{
    int descriptor =
        openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool is_idle =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && !is_being_written(descriptor);
    gzFile file = is_idle ? gzdopen(descriptor, "rb") : NULL; /* zlib reads plain files too */
    bool matches = file && begins_with(file, header);
    (void)(file ? gzclose(file) : close(descriptor));
    return matches;
}

static void remove_from(const char *path, const char *table, const output *header)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_partial_name(entry->d_name, table) &&
            is_leftover(dirfd(folder), entry->d_name, header))
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
    (void)closedir(folder);
}

void remove_partial_files(const char *path, const plan *recorded, header_writer *write_header)
{
    output header = {0};
    if (recorded)
        write_header(&header, recorded);
    /* If the path is a symbolic link, partial files lie beside its target. */
    char place[PATH_MAX], folder[PATH_MAX + 1];
    if (!realpath(path, place))
        (void)snprintf(place, sizeof place, "%s", path);
    const char *slash = strrchr(place, '/'), *table = slash ? slash + 1 : place;
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(table - place), place);
    if (!header.failure)
        remove_from(folder, table, &header);
    free(header.buffer);
}
