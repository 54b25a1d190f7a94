#include "sim/trace/mcap/mcap_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int write_all(int file, const char *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, data + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count < 0 && errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = file, .events = POLLOUT}, 1, -1);
        else if (count == 0 || errno != EINTR)
            return count ? errno : ENOSPC;
    }
    return 0;
}

/* One that the host keeps blocked is the host's to take. */
static void take_back(int signal, const sigset_t *blocked)
{
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, signal);
    while (!sigismember(blocked, signal) &&
           sigtimedwait(&raised, NULL, &(struct timespec){0}) < 0 && errno == EINTR)
        continue;
}

/* A closed pipe and a limit on file size each raise a signal, which would end the host. */
int covey_mcap_write_all(int file, const void *data, size_t size)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int failure = write_all(file, data, size);
    if (failure == EPIPE || failure == EFBIG)
        take_back(failure == EPIPE ? SIGPIPE : SIGXFSZ, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

int covey_mcap_temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/covey-XXXXXX", folder && *folder ? folder : "/tmp");
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        (void)unlink(path);
    return file;
}
