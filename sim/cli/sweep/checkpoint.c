/* Reads and appends to a sweep's checkpoint, whose format checkpoint.h describes. */
#include "sim/cli/sweep/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "sim/cli/common/warnings.h"
#include "sim/cli/sweep/setup.h"

#define FIRST_LINE "covey sweep 1\n"
#define WORD_DIGITS 16
#define CHECK_DIGITS 8
#define FILE_MODE 0666
#define FOR_APPENDING (O_RDWR | O_APPEND)

static uint64_t hex_at(const char *text, int digits)
{
    uint64_t word = 0;
    for (int i = 0; i < digits; i++)
        word = word << 4 | (uint64_t)((text[i] <= '9' ? text[i] : text[i] + 9) & 15);
    return word;
}

static uint64_t checksum_of(const void *text, size_t length)
{
    return crc32_z(0, text, length);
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

static void sort_rows(checkpoint *checkpoint)
{
    if (checkpoint->row_count == 0)
        return;
    qsort(checkpoint->rows, checkpoint->row_count, sizeof(row *), compare_rows);
    size_t kept = 1;
    for (size_t i = 1; i < checkpoint->row_count; i++) {
        if (compare_rows(&checkpoint->rows[kept - 1], &checkpoint->rows[i]) == 0)
            free(checkpoint->rows[i]);
        else
            checkpoint->rows[kept++] = checkpoint->rows[i];
    }
    checkpoint->row_count = kept;
}

static bool read_row(checkpoint *checkpoint, const char *text)
{
    size_t size = row_size(&checkpoint->plan);
    char *bytes = malloc(size);
    if (!bytes || !covey_reserve(NULL, &checkpoint->rows, &checkpoint->row_capacity,
                                 checkpoint->row_count + 1, sizeof(row *))) {
        free(bytes);
        return false;
    }
    for (size_t at = 0; at < size; at += sizeof(uint64_t), text += WORD_DIGITS) {
        uint64_t word = hex_at(text, WORD_DIGITS);
        memcpy(bytes + at, &word, sizeof word);
    }
    checkpoint->rows[checkpoint->row_count++] = (row *)bytes;
    return true;
}

/* The rows read so far are dropped if the new plan has other metrics, since their columns would not
 * match. */
static void read_plan(checkpoint *checkpoint, const char *text, size_t length)
{
    plan plan;
    if (!plan_adopt(&plan, json_loadb(text, length, 0, NULL))) {
        plan_clear(&plan);
        return;
    }
    if (!json_equal(plan.metrics, checkpoint->plan.metrics))
        checkpoint_forget(checkpoint);
    plan_clear(&checkpoint->plan);
    checkpoint->plan = plan;
}

/* Skips a line that is damaged. Returns false only if there is no memory. */
static bool read_line(checkpoint *checkpoint, const char *text, size_t length)
{
    if (length <= CHECK_DIGITS)
        return true;
    length -= CHECK_DIGITS;
    if (hex_at(text + length, CHECK_DIGITS) != checksum_of(text, length))
        return true;
    if (text[0] == '{')
        read_plan(checkpoint, text, length);
    else if (checkpoint->plan.document && length == row_length(&checkpoint->plan))
        return read_row(checkpoint, text);
    return true;
}

static exit_status read_text(checkpoint *checkpoint, const char *text, size_t size)
{
    if (memcmp(text, FIRST_LINE, size < strlen(FIRST_LINE) ? size : strlen(FIRST_LINE)) != 0)
        return report_error(
            STATUS_BAD_INPUT,
            "%s is not the record of a sweep by this version of covey; move it away",
            checkpoint->path);
    for (const char *end = text + size, *newline;
         (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1)
        if (!read_line(checkpoint, text, (size_t)(newline - text)))
            return report_error(STATUS_FAILED, "out of memory for %s", checkpoint->path);
    sort_rows(checkpoint);
    return STATUS_DONE;
}

static exit_status read_all(checkpoint *checkpoint)
{
    struct stat file;
    if (fstat(checkpoint->descriptor, &file) != 0 || !S_ISREG(file.st_mode))
        return report_error(STATUS_BAD_INPUT, "%s is not a plain file", checkpoint->path);
    covey_buffer contents = {0};
    exit_status status =
        read_descriptor(&contents, checkpoint->descriptor, (size_t)file.st_size)
            ? read_text(checkpoint, (const char *)contents.bytes, contents.size)
            : report_error(STATUS_FAILED, "cannot read %s: %s", checkpoint->path, strerror(errno));
    covey_buffer_clear(&contents);
    return status;
}

static bool open_beside(checkpoint *checkpoint, const char *table, const char *suffix, int flags)
{
    if (!checkpoint->path && asprintf(&checkpoint->path, "%s%s", table, suffix) < 0) {
        checkpoint->path = NULL;
        return false;
    }
    checkpoint->descriptor =
        open(checkpoint->path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, FILE_MODE);
    checkpoint->is_open = checkpoint->descriptor >= 0;
    return checkpoint->is_open;
}

exit_status checkpoint_read(checkpoint *checkpoint, const char *table)
{
    const char *suffix = strrchr(table, '.');
    suffix = suffix && strcmp(suffix, CHECKPOINT_SUFFIX) == 0 ? "" : CHECKPOINT_SUFFIX;
    if (open_beside(checkpoint, table, suffix, O_RDONLY))
        return read_all(checkpoint);
    return report_error(
        status_of_unreadable(errno),
        "cannot read %s%s: %s; --merge takes the shards' tables, each with its %s file "
        "beside it",
        table, suffix, strerror(errno), CHECKPOINT_SUFFIX);
}

/* Fails only if another process holds the lock. Some clusters' file systems have no locks, and a
 * sweep must still run there. */
static bool lock(const checkpoint *checkpoint)
{
    return flock(checkpoint->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

exit_status checkpoint_open(checkpoint *checkpoint, const char *table)
{
    checkpoint->is_new =
        open_beside(checkpoint, table, CHECKPOINT_SUFFIX, FOR_APPENDING | O_CREAT | O_EXCL);
    if (!checkpoint->is_new &&
        (errno != EEXIST || !open_beside(checkpoint, table, CHECKPOINT_SUFFIX, FOR_APPENDING)))
        return report_error(STATUS_FAILED, "cannot write %s%s: %s", table, CHECKPOINT_SUFFIX,
                            strerror(errno));
    if (!lock(checkpoint)) {
        checkpoint->is_new = false;
        return report_error(
            STATUS_BAD_INPUT,
            "another sweep is writing to %s; wait for it, or give each its own --out", table);
    }
    return read_all(checkpoint);
}

size_t checkpoint_find(const checkpoint *checkpoint, uint64_t fingerprint, uint64_t seed)
{
    if (checkpoint->row_count == 0)
        return 0;
    const row wanted = {.fingerprint = fingerprint, .seed = seed}, *key = &wanted;
    row **found =
        bsearch(&key, checkpoint->rows, checkpoint->row_count, sizeof(row *), compare_rows);
    return found ? (size_t)(found - checkpoint->rows) : checkpoint->row_count;
}

void checkpoint_forget(checkpoint *checkpoint)
{
    while (checkpoint->row_count > 0)
        free(checkpoint->rows[--checkpoint->row_count]);
    plan_clear(&checkpoint->plan);
}

/* ---- Writing ---- */

static void put(checkpoint *checkpoint, const char *text, size_t size)
{
    if (!checkpoint->failure)
        checkpoint->failure = write_fully(checkpoint->descriptor, text, size);
}

/* Writes `line` with its checksum and a newline, and clears it. */
static void put_line(checkpoint *checkpoint, covey_buffer *line)
{
    covey_buffer_printf(line, "%0*" PRIx64 "\n", CHECK_DIGITS,
                        checksum_of(line->bytes, line->size));
    if (line->failed)
        checkpoint->failure = ENOMEM;
    else
        put(checkpoint, (const char *)line->bytes, line->size);
    covey_buffer_clear(line);
}

/* The new name also ends in .runs, so that --merge can make a table from it. */
static char *unused_name(const char *table)
{
    for (unsigned number = 1;; number++) {
        char *name;
        struct stat file;
        if (asprintf(&name, "%s.%u" CHECKPOINT_SUFFIX, table, number) < 0)
            return NULL;
        if (lstat(name, &file) != 0)
            return name;
        free(name);
    }
}

void checkpoint_rotate(checkpoint *checkpoint, const char *table)
{
    char *name = unused_name(table);
    int earlier = checkpoint->descriptor;
    checkpoint_forget(checkpoint);
    if (name && rename(checkpoint->path, name) == 0) {
        warning("%s had runs of a different sweep, and is now %s", checkpoint->path, name);
        if (!open_beside(checkpoint, table, CHECKPOINT_SUFFIX, FOR_APPENDING | O_CREAT | O_EXCL) ||
            !lock(checkpoint))
            checkpoint->failure = errno;
        (void)close(earlier);
    } else {
        checkpoint->failure = errno;
    }
    free(name);
}

void checkpoint_begin(checkpoint *checkpoint, const plan *plan)
{
    if (!checkpoint->is_open || checkpoint->failure)
        return;
    checkpoint->is_new = false;
    char last = '\n';
    if (checkpoint->row_count == 0) {
        checkpoint_forget(checkpoint);
        if (ftruncate(checkpoint->descriptor, 0) != 0)
            checkpoint->failure = errno;
        put(checkpoint, FIRST_LINE, strlen(FIRST_LINE));
    } else if (pread(checkpoint->descriptor, &last, 1,
                     lseek(checkpoint->descriptor, 0, SEEK_END) - 1) != 1 ||
               last != '\n') {
        put(checkpoint, "\n", 1);
    }
    if (json_equal(plan->document, checkpoint->plan.document))
        return;
    covey_buffer line = plan_to_json(plan);
    put_line(checkpoint, &line);
}

void checkpoint_add(checkpoint *checkpoint, const plan *plan, const row *row)
{
    if (!checkpoint->is_open)
        return;
    covey_buffer line = {0};
    for (size_t at = 0; at < row_size(plan); at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)row + at, sizeof word);
        covey_buffer_printf(&line, "%0*" PRIx64, WORD_DIGITS, word);
    }
    put_line(checkpoint, &line);
}

exit_status checkpoint_close(checkpoint *checkpoint)
{
    if (checkpoint->is_new)
        unlink(checkpoint->path);
    if (checkpoint->is_open && close(checkpoint->descriptor) != 0 && errno != EINTR &&
        !checkpoint->failure)
        checkpoint->failure = errno;
    exit_status status = checkpoint->failure
                             ? report_error(STATUS_FAILED, "cannot write %s: %s", checkpoint->path,
                                            strerror(checkpoint->failure))
                             : STATUS_DONE;
    checkpoint_forget(checkpoint);
    covey_release(NULL, checkpoint->rows);
    free(checkpoint->path);
    *checkpoint = (struct checkpoint){0};
    return status;
}
