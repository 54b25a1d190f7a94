#include "sim/command/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define BUFFER_SIZE ((size_t)4 * OUTPUT_LONGEST_ROW)
#define ANYONE_MAY_USE 0666
#define GZIP_ENDING ".gz"
#define GZIP_WINDOW (MAX_WBITS + 16) /* the 16 asks for a gzip header */
#define GZIP_MEMORY 8

static bool is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

static exit_status complain_unwritable(const output *output, int cause)
{
    return complain(STATUS_FAILED, "cannot write %s to %s: %s", output->option,
                    is_dash(output->path) ? "standard output" : output->path, strerror(cause));
}

/* ---- Names ---- */

static bool ends_in(const char *path, size_t length, const char *ending)
{
    return length >= strlen(ending) &&
           strncasecmp(path + length - strlen(ending), ending, strlen(ending)) == 0;
}

bool is_gzipped(const char *path)
{
    return ends_in(path, strlen(path), GZIP_ENDING);
}

bool names_format(const char *path, const char *ending)
{
    return ends_in(path, strlen(path) - (is_gzipped(path) ? strlen(GZIP_ENDING) : 0), ending);
}

/* Readers go by a file's name, and would take plain text in one of these for damage. */
static exit_status check_name(const output *output)
{
    static const char *const endings[] = {".bz2", ".xz", ".zst", ".zip"};
    for (size_t i = 0; i < COVEY_COUNT(endings); i++)
        if (names_format(output->path, endings[i]))
            return complain(STATUS_BAD_INPUT,
                            "%s %s: covey does not write %s files; end the name in .gz, or pipe "
                            "from '%s -'",
                            output->option, output->path, endings[i], output->option);
    return STATUS_DONE;
}

/* ---- Clashes ---- */

/* By identity, so that links and different spellings are seen through. "-" is the given stream. Any
 * number of things may be thrown away together. */
static bool is_same_file(const char *a, int a_stream, const char *b, int b_stream)
{
    struct stat first, second, sink;
    if ((is_dash(a) ? fstat(a_stream, &first) : stat(a, &first)) != 0 ||
        (is_dash(b) ? fstat(b_stream, &second) : stat(b, &second)) != 0)
        return false;
    if (S_ISCHR(first.st_mode) && stat("/dev/null", &sink) == 0 && first.st_rdev == sink.st_rdev)
        return false;
    /* What is written to a terminal or a socket is not what is read from it. */
    if (a_stream != b_stream && (S_ISCHR(first.st_mode) || S_ISSOCK(first.st_mode)))
        return false;
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* A world's, or else a list that ends in NULL. */
typedef struct input_files {
    const covey_world *world;
    const char *const *paths;
} input_files;

static const char *input_path(input_files inputs, size_t index)
{
    return inputs.paths ? inputs.paths[index] : covey_world_input_path(inputs.world, index);
}

static exit_status check_inputs(const output *output, input_files inputs)
{
    const char *input;
    for (size_t i = 0; (input = input_path(inputs, i)); i++)
        if (is_same_file(output->path, STDOUT_FILENO, input, STDIN_FILENO))
            return complain(
                STATUS_BAD_INPUT, "%s %s would overwrite the input %s; choose another file",
                output->option, output->path, is_dash(input) && inputs.world ? "scenario" : input);
    return STATUS_DONE;
}

exit_status output_check_inputs(const output *output, const char *const *inputs)
{
    return check_inputs(output, (input_files){.paths = inputs});
}

static exit_status check_clashes(output *outputs, size_t count, input_files inputs,
                                 const char *standard_user)
{
    for (size_t i = 0; i < count; i++) {
        output *output = &outputs[i];
        output->is_standard =
            is_dash(output->path) || is_same_file(output->path, STDOUT_FILENO, "-", STDOUT_FILENO);
        if (output->is_standard && standard_user)
            return complain(STATUS_BAD_INPUT,
                            "%s and %s would both write to standard output; give %s a file",
                            standard_user, output->option, output->option);
        standard_user = output->is_standard ? output->option : standard_user;
        if (check_name(output) != STATUS_DONE || check_inputs(output, inputs) != STATUS_DONE)
            return STATUS_BAD_INPUT;
        for (size_t j = 0; j < i; j++)
            if (is_same_file(output->path, STDOUT_FILENO, outputs[j].path, STDOUT_FILENO))
                return complain(STATUS_BAD_INPUT,
                                "%s and %s would both write to %s; give each its own file",
                                outputs[j].option, output->option, output->path);
    }
    return STATUS_DONE;
}

/* ---- Opening ---- */

/* Digits are mostly noise, so a higher level takes much longer and saves little. */
static bool start_gzip(output *output)
{
    output->gzip = calloc(1, sizeof *output->gzip);
    return output->gzip && deflateInit2(output->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                                        GZIP_MEMORY, Z_DEFAULT_STRATEGY) == Z_OK;
}

static void free_buffers(output *output)
{
    if (output->gzip)
        deflateEnd(output->gzip);
    free(output->gzip);
    free(output->buffer);
}

/* Leaves what the file holds alone. */
static exit_status open_gently(output *output)
{
    output->buffer = malloc(BUFFER_SIZE);
    output->capacity = BUFFER_SIZE;
    if (!output->buffer || (is_gzipped(output->path) && !start_gzip(output)))
        return complain_unwritable(output, ENOMEM);
    output->descriptor = STDOUT_FILENO;
    if (output->is_standard)
        return STATUS_DONE;

    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY;
    output->descriptor = open(output->path, flags | O_EXCL, ANYONE_MAY_USE);
    output->is_new = output->descriptor >= 0;
    if (!output->is_new && errno == EEXIST)
        output->descriptor = open(output->path, flags, ANYONE_MAY_USE);
    output->is_open = output->descriptor >= 0;
    if (output->is_open)
        return STATUS_DONE;
    return errno == EINTR ? STATUS_INTERRUPTED : complain_unwritable(output, errno);
}

/* Only a regular file has a length. */
static bool cut_to(const output *output, off_t length)
{
    struct stat status;
    return !output->is_open || fstat(output->descriptor, &status) != 0 ||
           !S_ISREG(status.st_mode) || ftruncate(output->descriptor, length) == 0;
}

static void abandon(output *output)
{
    if (output->is_open)
        close(output->descriptor);
    if (output->is_new)
        unlink(output->path);
    free_buffers(output);
}

static exit_status open_all(output *outputs, size_t count, input_files inputs,
                            const char *standard_user)
{
    exit_status status = check_clashes(outputs, count, inputs, standard_user);
    for (size_t i = 0; i < count && status == STATUS_DONE; i++)
        status = open_gently(&outputs[i]);
    /* Two names for one new file can be seen to be so only now that it exists. */
    if (status == STATUS_DONE)
        status = check_clashes(outputs, count, inputs, standard_user);
    for (size_t i = 0; i < count && status == STATUS_DONE; i++)
        if (!cut_to(&outputs[i], 0))
            status = complain_unwritable(&outputs[i], errno);
    for (size_t i = 0; i < count && status != STATUS_DONE; i++)
        abandon(&outputs[i]);
    return status;
}

exit_status outputs_open(output *outputs, size_t count, const covey_world *world,
                         const char *standard_user)
{
    return open_all(outputs, count, (input_files){.world = world}, standard_user);
}

exit_status outputs_open_beside(output *outputs, size_t count, const char *const *inputs,
                                const char *standard_user)
{
    return open_all(outputs, count, (input_files){.paths = inputs}, standard_user);
}

/* ---- Writing ---- */

static void write_bytes(output *output, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size && !output->failure;) {
        ssize_t wrote = write(output->descriptor, bytes + done, size - done);
        if (wrote >= 0) {
            done += (size_t)wrote;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = output->descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            output->failure = errno;
            cut_to(output, output->written);
        }
    }
    output->written += (off_t)size;
}

/* Only the end is flushed, so that the file's bytes do not depend on when this is called. */
static void write_gzipped(output *output, char *bytes, size_t size, int flush)
{
    z_stream *gzip = output->gzip;
    gzip->next_in = (unsigned char *)bytes;
    gzip->avail_in = (unsigned)size;
    do {
        char packed[OUTPUT_LONGEST_ROW];
        gzip->next_out = (unsigned char *)packed;
        gzip->avail_out = sizeof packed;
        (void)deflate(gzip, flush);
        write_bytes(output, packed, sizeof packed - gzip->avail_out);
    } while (gzip->avail_out == 0);
}

static void empty_into(output *output, struct output *holder)
{
    if (output->gzip)
        write_gzipped(output, holder->buffer, holder->used, Z_NO_FLUSH);
    else
        write_bytes(output, holder->buffer, holder->used);
    holder->used = 0;
}

void output_flush(output *output)
{
    empty_into(output, output);
}

void output_take_rows(output *output, struct output *draft)
{
    if (draft->failure && !output->failure)
        output->failure = draft->failure;
    if (output->used + draft->used > BUFFER_SIZE - OUTPUT_LONGEST_ROW) {
        output_flush(output);
        empty_into(output, draft);
    } else if (draft->used) {
        memcpy(output->buffer + output->used, draft->buffer, draft->used);
        output->used += draft->used;
        draft->used = 0;
    }
}

char *output_begin_row(output *output)
{
    if (output->used >= BUFFER_SIZE - OUTPUT_LONGEST_ROW)
        output_flush(output);
    return output->buffer + output->used;
}

void output_end_row(output *output, char *end)
{
    *end++ = '\n';
    output->used = (size_t)(end - output->buffer);
}

char *output_room(output *output, size_t size)
{
    if (!output->failure && output->capacity - output->used < size) {
        size_t capacity = 2 * (output->used + size);
        char *larger = realloc(output->buffer, capacity);
        output->failure = larger ? 0 : ENOMEM;
        output->buffer = larger ? larger : output->buffer;
        output->capacity = larger ? capacity : output->capacity;
    }
    return output->failure ? NULL : output->buffer + output->used;
}

void output_reach(output *output, const char *end)
{
    output->used = (size_t)(end - output->buffer);
}

exit_status outputs_close(output *outputs, size_t count)
{
    exit_status status = STATUS_DONE;
    for (size_t i = 0; i < count; i++) {
        output *output = &outputs[i];
        output_flush(output);
        if (output->gzip)
            write_gzipped(output, output->buffer, 0, Z_FINISH);
        if (output->is_open && close(output->descriptor) != 0 && errno != EINTR && !output->failure)
            output->failure = errno;
        if (output->failure)
            status = complain_unwritable(output, output->failure);
        free_buffers(output);
    }
    return status;
}
