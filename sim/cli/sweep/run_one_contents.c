#include "sim/cli/sweep/run_one_contents.h"

#include <covey/base.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define STEP 65536

bool contents_read(contents *contents, int descriptor, size_t most)
{
    while (contents->size <= most) {
        if (!covey_reserve(NULL, &contents->data, &contents->capacity, contents->size + STEP, 1)) {
            errno = ENOMEM;
            return false;
        }
        ssize_t got = read(descriptor, contents->data + contents->size, STEP);
        if (got == 0)
            break;
        if (got > 0)
            contents->size += (size_t)got;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool contents_read_path(contents *contents, const char *path, size_t most)
{
    if (strcmp(path, "-") == 0)
        return contents_read(contents, STDIN_FILENO, most);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return false;
    bool is_read = contents_read(contents, descriptor, most);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return is_read;
}
