#include "sim/cli/sweep/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "sim/cli/format/output_file.h"
#include "sim/cli/sweep/run_one.h"
#include "sim/cli/warnings.h"

#define FIRST_LINE "covey sweep 1\n"
#define WORD_DIGITS 16
#define CHECK_DIGITS 8
#define ANYONE_MAY_USE 0666
#define FOR_APPENDING (O_RDWR | O_APPEND)

static const char hex_digits[] = "0123456789abcdef";

static char *put_hex(char *text, uint64_t word, int digits)
{
    for (int i = digits; i--; word >>= 4)
        text[i] = hex_digits[word & 15];
    return text + digits;
}

static uint64_t hex_at(const char *text, int digits)
{
    uint64_t word = 0;
    for (int i = 0; i < digits; i++)
        word = word << 4 | (uint64_t)((text[i] <= '9' ? text[i] : text[i] + 9) & 15);
    return word;
}

static uint64_t check_of(const char *text, size_t length)
{
    return crc32_z(0, (const unsigned char *)text, length);
}

static size_t row_length(const plan *plan)
{
    return row_size(plan) / sizeof(uint64_t) * WORD_DIGITS;
}

/* ---- Reading ---- */

static int compare_rows(const void *first, const void *second)
{
    const row *a = *(row *const *)first, *b = *(row *const *)second;
    if (a->fingerprint != b->fingerprint)
        return a->fingerprint < b->fingerprint ? -1 : 1;
    return (a->seed > b->seed) - (a->seed < b->seed);
}

static void sort_rows(logbook *logbook)
{
    if (logbook->row_count == 0)
        return;
    qsort(logbook->rows, logbook->row_count, sizeof(row *), compare_rows);
    size_t kept = 1;
    for (size_t i = 1; i < logbook->row_count; i++) {
        if (compare_rows(&logbook->rows[kept - 1], &logbook->rows[i]) == 0)
            free(logbook->rows[i]);
        else
            logbook->rows[kept++] = logbook->rows[i];
    }
    logbook->row_count = kept;
}

static bool read_row(logbook *logbook, const char *text)
{
    size_t size = row_size(&logbook->plan);
    char *bytes = malloc(size);
    if (!bytes || !covey_reserve(NULL, &logbook->rows, &logbook->row_capacity,
                                 logbook->row_count + 1, sizeof(row *))) {
        free(bytes);
        return false;
    }
    for (size_t at = 0; at < size; at += sizeof(uint64_t), text += WORD_DIGITS) {
        uint64_t word = hex_at(text, WORD_DIGITS);
        memcpy(bytes + at, &word, sizeof word);
    }
    logbook->rows[logbook->row_count++] = (row *)bytes;
    return true;
}

/* Rows mean nothing under a plan with other metrics. */
static void read_plan(logbook *logbook, const char *text, size_t length)
{
    plan plan;
    if (!plan_adopt(&plan, json_loadb(text, length, 0, NULL))) {
        plan_release(&plan);
        return;
    }
    if (!json_equal(plan.metrics, logbook->plan.metrics))
        logbook_forget(logbook);
    plan_release(&logbook->plan);
    logbook->plan = plan;
}

/* False if there is no memory. */
static bool read_line(logbook *logbook, const char *text, size_t length)
{
    if (length <= CHECK_DIGITS)
        return true;
    length -= CHECK_DIGITS;
    if (hex_at(text + length, CHECK_DIGITS) != check_of(text, length))
        return true;
    if (text[0] == '{')
        read_plan(logbook, text, length);
    else if (logbook->plan.document && length == row_length(&logbook->plan))
        return read_row(logbook, text);
    return true;
}

static exit_status read_text(logbook *logbook, const char *text, size_t size)
{
    if (memcmp(text, FIRST_LINE, size < strlen(FIRST_LINE) ? size : strlen(FIRST_LINE)) != 0)
        return complain(STATUS_BAD_INPUT,
                        "%s is not the record of a sweep by this version of covey; move it away",
                        logbook->path);
    for (const char *end = text + size, *newline;
         (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1)
        if (!read_line(logbook, text, (size_t)(newline - text)))
            return complain(STATUS_FAILED, "out of memory for %s", logbook->path);
    sort_rows(logbook);
    return STATUS_DONE;
}

static exit_status read_all(logbook *logbook)
{
    struct stat file;
    if (fstat(logbook->descriptor, &file) != 0 || !S_ISREG(file.st_mode))
        return complain(STATUS_BAD_INPUT, "%s is not a plain file", logbook->path);
    contents contents = {0};
    exit_status status =
        contents_read(&contents, logbook->descriptor, (size_t)file.st_size)
            ? read_text(logbook, contents.data, contents.size)
            : complain(STATUS_FAILED, "cannot read %s: %s", logbook->path, strerror(errno));
    covey_release(NULL, contents.data);
    return status;
}

static bool open_beside(logbook *logbook, const char *table, const char *ending, int flags)
{
    if (!logbook->path && asprintf(&logbook->path, "%s%s", table, ending) < 0) {
        logbook->path = NULL;
        return false;
    }
    logbook->descriptor =
        open(logbook->path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, ANYONE_MAY_USE);
    logbook->is_open = logbook->descriptor >= 0;
    return logbook->is_open;
}

exit_status logbook_read(logbook *logbook, const char *table)
{
    const char *ending = strrchr(table, '.');
    ending = ending && strcmp(ending, LOGBOOK_ENDING) == 0 ? "" : LOGBOOK_ENDING;
    if (open_beside(logbook, table, ending, O_RDONLY))
        return read_all(logbook);
    return complain(status_of_unreadable(errno),
                    "cannot read %s%s: %s; --merge takes the shards' tables, each with its %s file "
                    "beside it",
                    table, ending, strerror(errno), LOGBOOK_ENDING);
}

/* Some clusters' file systems have no locks, and a sweep must run there all the same. */
static bool lock(const logbook *logbook)
{
    return flock(logbook->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

exit_status logbook_claim(logbook *logbook, const char *table)
{
    logbook->is_new = open_beside(logbook, table, LOGBOOK_ENDING, FOR_APPENDING | O_CREAT | O_EXCL);
    if (!logbook->is_new &&
        (errno != EEXIST || !open_beside(logbook, table, LOGBOOK_ENDING, FOR_APPENDING)))
        return complain(STATUS_FAILED, "cannot write %s%s: %s", table, LOGBOOK_ENDING,
                        strerror(errno));
    if (!lock(logbook)) {
        logbook->is_new = false;
        return complain(STATUS_BAD_INPUT,
                        "another sweep is writing to %s; wait for it, or give each its own --out",
                        table);
    }
    return read_all(logbook);
}

size_t logbook_find(const logbook *logbook, uint64_t fingerprint, uint64_t seed)
{
    if (logbook->row_count == 0)
        return 0;
    const row wanted = {.fingerprint = fingerprint, .seed = seed}, *key = &wanted;
    row **found = bsearch(&key, logbook->rows, logbook->row_count, sizeof(row *), compare_rows);
    return found ? (size_t)(found - logbook->rows) : logbook->row_count;
}

void logbook_forget(logbook *logbook)
{
    while (logbook->row_count > 0)
        free(logbook->rows[--logbook->row_count]);
    plan_release(&logbook->plan);
}

/* ---- Writing ---- */

static void put(logbook *logbook, const char *text, size_t size)
{
    if (!logbook->failure)
        logbook->failure = write_fully(logbook->descriptor, text, size);
}

/* Takes over a line, or NULL, that has room for its check and its newline. */
static void put_line(logbook *logbook, char *line, size_t length)
{
    if (line) {
        *put_hex(line + length, check_of(line, length), CHECK_DIGITS) = '\n';
        put(logbook, line, length + CHECK_DIGITS + 1);
    } else {
        logbook->failure = ENOMEM;
    }
    free(line);
}

/* The new name ends as a record's does, so that --merge can make its table again. */
static char *unused_name(const char *table)
{
    for (unsigned number = 1;; number++) {
        char *name;
        struct stat file;
        if (asprintf(&name, "%s.%u" LOGBOOK_ENDING, table, number) < 0)
            return NULL;
        if (lstat(name, &file) != 0)
            return name;
        free(name);
    }
}

void logbook_rotate(logbook *logbook, const char *table)
{
    char *name = unused_name(table);
    int earlier = logbook->descriptor;
    logbook_forget(logbook);
    if (name && rename(logbook->path, name) == 0) {
        warning("%s had runs of a different sweep, and is now %s", logbook->path, name);
        if (!open_beside(logbook, table, LOGBOOK_ENDING, FOR_APPENDING | O_CREAT | O_EXCL) ||
            !lock(logbook))
            logbook->failure = errno;
        (void)close(earlier);
    } else {
        logbook->failure = errno;
    }
    free(name);
}

void logbook_begin(logbook *logbook, const plan *plan)
{
    if (!logbook->is_open || logbook->failure)
        return;
    logbook->is_new = false;
    char last = '\n';
    if (logbook->row_count == 0) {
        logbook_forget(logbook);
        if (ftruncate(logbook->descriptor, 0) != 0)
            logbook->failure = errno;
        put(logbook, FIRST_LINE, strlen(FIRST_LINE));
    } else if (pread(logbook->descriptor, &last, 1, lseek(logbook->descriptor, 0, SEEK_END) - 1) !=
                   1 ||
               last != '\n') {
        put(logbook, "\n", 1);
    }
    if (json_equal(plan->document, logbook->plan.document))
        return;
    size_t length = json_dumpb(plan->document, NULL, 0, JSON_COMPACT);
    char *line = length ? malloc(length + CHECK_DIGITS + 1) : NULL;
    if (line)
        json_dumpb(plan->document, line, length, JSON_COMPACT);
    put_line(logbook, line, length);
}

void logbook_add(logbook *logbook, const plan *plan, const row *row)
{
    if (!logbook->is_open)
        return;
    char *line = malloc(row_length(plan) + CHECK_DIGITS + 1), *next = line;
    for (size_t at = 0; line && at < row_size(plan); at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)row + at, sizeof word);
        next = put_hex(next, word, WORD_DIGITS);
    }
    put_line(logbook, line, row_length(plan));
}

exit_status logbook_close(logbook *logbook)
{
    if (logbook->is_new)
        unlink(logbook->path);
    if (logbook->is_open && close(logbook->descriptor) != 0 && errno != EINTR && !logbook->failure)
        logbook->failure = errno;
    exit_status status = logbook->failure ? complain(STATUS_FAILED, "cannot write %s: %s",
                                                     logbook->path, strerror(logbook->failure))
                                          : STATUS_DONE;
    logbook_forget(logbook);
    covey_release(NULL, logbook->rows);
    free(logbook->path);
    *logbook = (struct logbook){0};
    return status;
}
