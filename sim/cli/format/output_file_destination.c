#include "sim/cli/format/output_file_destination.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define GZIP_ENDING ".gz"

/* ---- Names ---- */

bool is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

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

static bool would_overwrite(const output *output, const char *input)
{
    if (!input || !is_same_file(output->path, STDOUT_FILENO, input, STDIN_FILENO))
        return false;
    complain(STATUS_BAD_INPUT, "%s %s would overwrite the input %s; choose another file",
             output->option, output->path, is_dash(input) ? "on standard input" : input);
    return true;
}

static bool would_overwrite_any(const output *output, const char *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (would_overwrite(output, inputs[i]))
            return true;
    return false;
}

static bool would_overwrite_a_source(const output *output, sources sources)
{
    const request *request = sources.request;
    const char *const named[] = {request->scenario, request->map,   request->queries,
                                 request->trace,    request->cases, request->key};
    bool would = would_overwrite_any(output, named, COVEY_COUNT(named)) ||
                 would_overwrite_any(output, request->files.items, request->files.count) ||
                 would_overwrite_any(output, request->plugins.items, request->plugins.count);
    for (size_t i = 0; !would && sources.paths && sources.paths[i]; i++)
        would = would_overwrite(output, sources.paths[i]);
    for (size_t i = 0; !would && sources.world && covey_world_input_path(sources.world, i); i++)
        would = would_overwrite(output, covey_world_input_path(sources.world, i));
    return would;
}

static exit_status complain_of_sharing(const output *first, const output *second)
{
    return complain(STATUS_BAD_INPUT, "%s and %s would both write to %s; give each its own file",
                    first->option, second->option, second->path);
}

exit_status check_destinations(output *outputs, size_t count, sources sources,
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
        if (check_name(output) != STATUS_DONE || would_overwrite_a_source(output, sources))
            return STATUS_BAD_INPUT;
        for (size_t j = 0; j < i; j++)
            if (is_same_file(output->path, STDOUT_FILENO, outputs[j].path, STDOUT_FILENO))
                return complain_of_sharing(&outputs[j], output);
    }
    return STATUS_DONE;
}

static const char *written_path(const output *output)
{
    return output->draft ? covey_draft_path(output->draft) : "-";
}

exit_status check_apart(const output *outputs, size_t next)
{
    for (size_t i = 0; i < next; i++)
        if (is_same_file(outputs[next].path, STDOUT_FILENO, written_path(&outputs[i]),
                         STDOUT_FILENO))
            return complain_of_sharing(&outputs[i], &outputs[next]);
    return STATUS_DONE;
}
