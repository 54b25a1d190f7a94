#include "sim/cli/main_streams.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sim/cli/format/output_file.h"

static int failure; /* the errno of the first write to standard output that failed */

/* A file opened later would take the number of a closed standard stream, and get its text. Opened
 * the wrong way round, these fail as the closed ones would. */
static void occupy_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

#ifdef __GLIBC__
static ssize_t write_patiently(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    if (!failure)
        failure = write_fully(STDOUT_FILENO, bytes, size);
    return failure ? 0 : (ssize_t)size;
}

/* stdio drops what it holds when a signal comes, or when a pipe that does not block is full. It
 * also forgets why a write failed. */
static void make_output_patient(void)
{
    FILE *patient = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_patiently});
    if (patient && isatty(STDOUT_FILENO))
        (void)setvbuf(patient, NULL, _IOLBF, BUFSIZ);
    stdout = patient ? patient : stdout;
}
#else
static void make_output_patient(void)
{
}
#endif

void streams_open(void)
{
    occupy_standard_streams();
    make_output_patient();
}

exit_status streams_close(exit_status status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return complain(STATUS_FAILED, "cannot write to standard output: %s",
                    strerror(failure ? failure : errno));
}
