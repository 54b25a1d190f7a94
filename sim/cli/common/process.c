/* Error messages, writes that are all or nothing, the standard streams, and the settings of malloc
 * and czmq. */
#include "sim/cli/common/process.h"

#include <czmq.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/os_file.h"

/* ---- Errors ---- */

exit_status report_error(exit_status status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "covey: %s\n", message);
    return status;
}

exit_status status_of_unreadable(int cause)
{
    return cause == EMFILE || cause == ENFILE || cause == ENOMEM ? STATUS_FAILED : STATUS_BAD_INPUT;
}

exit_status report_library_error(const covey_error *error)
{
    /* An input error starts with its file and line, which editors expect at the very start. */
    if (error->status == COVEY_ERROR_INPUT) {
        (void)fprintf(stderr, "%s\n", error->message);
        return STATUS_BAD_INPUT;
    }
    return report_error(error->status == COVEY_ERROR_ARGUMENT ? STATUS_BAD_INPUT : STATUS_FAILED,
                        "%s", error->message);
}

/* ---- Writing to a descriptor ---- */

void truncate_last(int descriptor, uint64_t size)
{
    struct stat file;
    if (size && fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
        lseek(descriptor, 0, SEEK_CUR) == file.st_size &&
        ftruncate(descriptor, file.st_size - (off_t)size) == 0)
        (void)lseek(descriptor, 0, SEEK_END);
}

int write_fully(int descriptor, const char *bytes, size_t size)
{
    size_t done;
    int cause = covey_file_write_counted(descriptor, bytes, size, &done);
    if (cause)
        truncate_last(descriptor, done);
    return cause;
}

/* ---- The standard streams ---- */

static int stdout_failure; /* the errno of the first write to standard output that failed */

/* Opens /dev/null on any standard stream that is closed. Otherwise a file opened later would take
 * its number and receive its text. Each is opened in the wrong direction, so that using it still
 * fails as it would if it were closed. */
static void occupy_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

#ifdef __GLIBC__
static ssize_t write_stdout(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    if (!stdout_failure)
        stdout_failure = write_fully(STDOUT_FILENO, bytes, size);
    return stdout_failure ? 0 : (ssize_t)size;
}

/* Gives stdout a write function that retries. Plain stdio drops its buffer when a signal arrives or
 * a non-blocking pipe is full, and it forgets why a write failed. */
static void replace_stdout(void)
{
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_stdout});
    if (stream && isatty(STDOUT_FILENO))
        (void)setvbuf(stream, NULL, _IOLBF, BUFSIZ);
    stdout = stream ? stream : stdout;
}
#else
static void replace_stdout(void)
{
}
#endif

void streams_open(void)
{
    occupy_standard_streams();
    replace_stdout();
}

exit_status streams_close(exit_status status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return report_error(STATUS_FAILED, "cannot write to standard output: %s",
                        strerror(stdout_failure ? stdout_failure : errno));
}

/* ---- Other libraries ---- */

void heap_keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    const int kept_bytes = 32 << 20;
    mallopt(M_TRIM_THRESHOLD, kept_bytes);
    mallopt(M_MMAP_THRESHOLD, kept_bytes / 2);
#endif
}

#define CZMQ_PREFIX "ZSYS_"

/* Any czmq settings in the environment were meant for another program. Some of them would make czmq
 * abort, or open a socket for its log. */
static void unset_czmq_variables(void)
{
    for (char **entry = environ; entry && *entry;) {
        char name[64];
        bool is_setting = strncmp(*entry, CZMQ_PREFIX, strlen(CZMQ_PREFIX)) == 0 &&
                          sscanf(*entry, "%63[^=]", name) == 1 && getenv(name);
        /* Removing a variable moves the others, so the search starts again. */
        entry = is_setting && unsetenv(name) == 0 ? environ : entry + 1;
    }
}

void czmq_set_up(size_t io_threads)
{
    unset_czmq_variables();
    /* By default czmq takes over interrupts, and writes its log to standard output. */
    zsys_handler_set(NULL);
    zsys_set_logstream(stderr);
    zsys_set_io_threads(io_threads);
}
