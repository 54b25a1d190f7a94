/* Files and descriptors on POSIX systems. */
#include "runtime/base/os_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(COVEY_PATH_SIZE >= PATH_MAX, "realpath() may write up to PATH_MAX bytes");

int covey_file_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

int covey_file_duplicate(int file)
{
    return fcntl(file, F_DUPFD_CLOEXEC, 0);
}

int covey_file_open_temporary(void)
{
    const char *folder = getenv("TMPDIR");
    char path[COVEY_PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/covey-XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        (void)unlink(path);
    return file;
}

/* A close that is interrupted has still closed the file. */
int covey_file_close(int file)
{
    return close(file) != 0 && errno != EINTR ? errno : 0;
}

ptrdiff_t covey_file_read(int file, void *bytes, size_t size)
{
    ssize_t count;
    while ((count = read(file, bytes, size)) < 0 && errno == EINTR)
        continue;
    return count;
}

int covey_file_read_at(int file, uint64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count ? errno : COVEY_FILE_TOO_SHORT;
    }
    return 0;
}

int covey_file_seek(int file, uint64_t offset)
{
    return lseek(file, (off_t)offset, SEEK_SET) < 0 ? errno : 0;
}

int covey_file_write_counted(int file, const void *bytes, size_t size, size_t *written)
{
    for (*written = 0; *written < size;) {
        ssize_t count = write(file, (const char *)bytes + *written, size - *written);
        if (count > 0)
            *written += (size_t)count;
        else if (count < 0 && errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, -1);
        else if (count == 0 || errno != EINTR)
            return count ? errno : ENOSPC;
    }
    return 0;
}

/* Discards a pending signal, unless the host had blocked it and so may want to take it itself. */
static void discard_signal(int signal, const sigset_t *blocked_by_host)
{
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, signal);
    while (!sigismember(blocked_by_host, signal) &&
           sigtimedwait(&raised, NULL, &(struct timespec){0}) < 0 && errno == EINTR)
        continue;
}

int covey_file_write(int file, const void *bytes, size_t size)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    size_t written;
    int cause = covey_file_write_counted(file, bytes, size, &written);
    if (cause == EPIPE || cause == EFBIG)
        discard_signal(cause == EPIPE ? SIGPIPE : SIGXFSZ, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

void *covey_file_map(const char *path, size_t *size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A FIFO must not block us. */
    if (file < 0)
        return NULL;
    covey_file_info info;
    void *bytes = MAP_FAILED;
    if (covey_file_stat(file, &info)) {
        *size = (size_t)info.size;
        bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    }
    int cause = errno;
    close(file);
    errno = cause;
    return bytes == MAP_FAILED ? NULL : bytes;
}

static covey_file_info info_of(const struct stat *status)
{
    return (covey_file_info){S_ISREG(status->st_mode), (uint64_t)status->st_size, status->st_dev,
                             status->st_ino};
}

bool covey_file_stat(int file, covey_file_info *info)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    *info = info_of(&status);
    return true;
}

bool covey_path_stat(const char *path, covey_file_info *info)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *info = info_of(&status);
    return true;
}

bool covey_path_resolve(const char *path, char resolved[COVEY_PATH_SIZE])
{
    return realpath(path, resolved) != NULL;
}
