/* Opens a file, tells what kind it is, and looks things up in its contents. */
#include "sim/trace/mcap/reader_reading.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSION_AT 5 /* in the magic */

covey_status covey_mcap_damaged(const covey_mcap_reader *reader, uint64_t offset, const char *what,
                                covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_INPUT, "%s: damaged at byte %" PRIu64 ": %s",
                           reader->path, offset, what);
}

covey_status covey_mcap_unsupported(const covey_mcap_reader *reader, const char *what,
                                    covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_INPUT,
                           "%s: damaged, or an MCAP file that covey did not write: it has %s",
                           reader->path, what);
}

covey_status covey_mcap_no_room(const covey_mcap_reader *reader, covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_MEMORY, "%s: out of memory", reader->path);
}

/* `cause` is errno, or 0 at an end that was not there before. */
static covey_status unreadable(const covey_mcap_reader *reader, int cause, covey_error *error)
{
    bool is_starved = cause == EMFILE || cause == ENFILE || cause == ENOMEM;
    return covey_error_set(error, is_starved ? COVEY_ERROR_SYSTEM : COVEY_ERROR_INPUT,
                           "%s: cannot be read: %s", reader->path,
                           cause ? strerror(cause) : "it has become shorter");
}

covey_status covey_mcap_read_at(const covey_mcap_reader *reader, uint64_t offset, void *bytes,
                                size_t size, covey_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(reader->file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return unreadable(reader, count ? errno : 0, error);
    }
    return COVEY_OK;
}

covey_status covey_mcap_load(const covey_mcap_reader *reader, uint64_t offset, uint64_t size,
                             covey_mcap_buffer *buffer, covey_mcap_span *span, covey_error *error)
{
    *span = (covey_mcap_span){0};
    uint64_t end = reader->contents.file_size;
    if (offset > end || size > end - offset || size > MCAP_LARGEST_CHUNK)
        return covey_mcap_damaged(reader, offset, "a record is longer than it can be", error);
    if (!covey_mcap_make_room(buffer, (size_t)size))
        return covey_mcap_no_room(reader, error);
    *span = (covey_mcap_span){buffer->bytes, (size_t)size, false};
    return covey_mcap_read_at(reader, offset, buffer->bytes, (size_t)size, error);
}

static covey_status check_magic(covey_mcap_reader *reader, const unsigned char *bytes, size_t size)
{
    if (!memcmp(bytes, MCAP_MAGIC, size < MCAP_MAGIC_SIZE ? size : MCAP_MAGIC_SIZE))
        return COVEY_OK;
    bool newer = size > VERSION_AT && !memcmp(bytes, MCAP_MAGIC, VERSION_AT) &&
                 bytes[VERSION_AT] > '0' && bytes[VERSION_AT] <= '9';
    return covey_error_set(&reader->error, COVEY_ERROR_INPUT, "%s: %s", reader->path,
                           newer ? "a newer version of MCAP than this covey reads"
                                 : "not an MCAP file, and so not a trace");
}

/* Copies what cannot seek to a temporary file, though not far if it is plainly something else. */
static covey_status spool(covey_mcap_reader *reader, int source)
{
    reader->file = covey_mcap_temporary_file();
    int failure = reader->file < 0 ? errno : 0;
    for (uint64_t *size = &reader->contents.file_size; !failure;) {
        unsigned char block[16384];
        ssize_t count = read(source, block, sizeof block);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return count ? unreadable(reader, errno, &reader->error) : COVEY_OK;
        if (!*size && check_magic(reader, block, (size_t)count))
            return reader->error.status;
        failure = covey_mcap_write_all(reader->file, block, (size_t)count);
        *size += (uint64_t)count;
    }
    return covey_error_set(&reader->error, COVEY_ERROR_SYSTEM,
                           "%s: cannot be copied to a temporary file: %s", reader->path,
                           strerror(failure));
}

static covey_status open_file(covey_mcap_reader *reader)
{
    int source = strcmp(reader->path, "-") != 0 ? open(reader->path, O_RDONLY | O_CLOEXEC)
                                                : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    reader->file = source;
    struct stat facts;
    if (source < 0 || fstat(source, &facts))
        return unreadable(reader, errno, &reader->error);
    if (S_ISREG(facts.st_mode)) {
        reader->contents.file_size = (uint64_t)facts.st_size;
        return COVEY_OK;
    }
    covey_status status = spool(reader, source);
    (void)close(source);
    return status;
}

/* Sets `readable_size` to where the header ends. */
static covey_status read_header(covey_mcap_reader *reader)
{
    unsigned char bytes[MCAP_MAGIC_SIZE + MCAP_HEAD_SIZE];
    uint64_t file_size = reader->contents.file_size;
    covey_mcap_span head = {bytes, file_size < sizeof bytes ? (size_t)file_size : sizeof bytes, 0};
    if (covey_mcap_read_at(reader, 0, bytes, head.size, &reader->error) ||
        check_magic(reader, bytes, head.size))
        return reader->error.status;
    covey_mcap_take_bytes(&head, MCAP_MAGIC_SIZE);
    uint64_t opcode = covey_mcap_take(&head, 1);
    uint64_t size = covey_mcap_take(&head, 8);
    if (!head.overrun && opcode != MCAP_HEADER)
        return covey_mcap_damaged(reader, MCAP_MAGIC_SIZE, "it has no header", &reader->error);
    if (head.overrun || (size > file_size - sizeof bytes && !reader->contents.finished))
        return covey_error_set(&reader->error, COVEY_ERROR_INPUT,
                               "%s: unfinished, and it ends before anything was recorded",
                               reader->path);
    covey_mcap_buffer buffer = {.allocator = &reader->store.allocator};
    covey_mcap_span record;
    if (!covey_mcap_load(reader, sizeof bytes, size, &buffer, &record, &reader->error))
        covey_mcap_learn(reader, MCAP_HEADER, record, MCAP_MAGIC_SIZE);
    covey_mcap_buffer_release(&buffer);
    reader->contents.readable_size = sizeof bytes + size;
    return reader->error.status;
}

static covey_status look_for_footer(covey_mcap_reader *reader)
{
    unsigned char bytes[MCAP_FOOTER_SIZE + MCAP_MAGIC_SIZE];
    uint64_t size = reader->contents.file_size;
    if (size < MCAP_MAGIC_SIZE + sizeof bytes ||
        covey_mcap_read_at(reader, size - sizeof bytes, bytes, sizeof bytes, &reader->error))
        return reader->error.status;
    reader->contents.finished =
        bytes[0] == MCAP_FOOTER && !memcmp(bytes + MCAP_FOOTER_SIZE, MCAP_MAGIC, MCAP_MAGIC_SIZE);
    return COVEY_OK;
}

static covey_status read_contents(covey_mcap_reader *reader, bool salvage)
{
    covey_mcap_contents *contents = &reader->contents;
    bool indexed = false;
    if (open_file(reader) || look_for_footer(reader) || read_header(reader) ||
        (contents->finished && !salvage && covey_mcap_read_index(reader, &indexed)))
        return reader->error.status;
    covey_status status =
        indexed ? COVEY_OK : covey_mcap_scan(reader, contents->readable_size, salvage);
    if (salvage && status == COVEY_ERROR_INPUT) {
        contents->damage = reader->error.message;
        contents->finished = false;
        return COVEY_OK;
    }
    if (contents->finished)
        contents->readable_size = contents->file_size;
    return status;
}

covey_status covey_mcap_reader_open(covey_mcap_reader **opened, const char *path,
                                    const covey_mcap_reader_options *options, covey_error *error)
{
    const covey_allocator *allocator = options ? options->allocator : NULL;
    *opened = NULL;
    size_t path_size = strlen(path) + 1;
    covey_mcap_reader *reader = covey_allocate_zeroed(allocator, 1, sizeof *reader + path_size);
    if (!reader)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "%s: out of memory", path);
    if (allocator)
        reader->store.allocator = *allocator;
    reader->path = memcpy(reader + 1, path, path_size);
    covey_status status = read_contents(reader, options && options->salvage);
    if (status) {
        covey_error_set(error, status, "%s", reader->error.message);
        covey_mcap_reader_close(reader);
        return status;
    }
    *opened = reader;
    return COVEY_OK;
}

void covey_mcap_reader_close(covey_mcap_reader *reader)
{
    if (!reader)
        return;
    if (reader->file >= 0)
        (void)close(reader->file);
    covey_allocator allocator = reader->store.allocator;
    covey_store_release(&reader->store);
    covey_release(&allocator, reader->contents.attachments);
    covey_release(&allocator, reader->contents.metadata);
    covey_release(&allocator, reader->contents.chunks);
    covey_release(&allocator, reader);
}

const covey_mcap_contents *covey_mcap_contents_of(const covey_mcap_reader *reader)
{
    return &reader->contents;
}

uint16_t covey_mcap_find_channel(const covey_mcap_reader *reader, const char *topic)
{
    const covey_mcap_channel *channels = reader->contents.channels;
    for (unsigned id = 1; id < MCAP_CHANNEL_SLOTS; id++)
        if (channels[id].topic && !strcmp(channels[id].topic, topic))
            return (uint16_t)id;
    return 0;
}

const covey_mcap_attachment *covey_mcap_find_attachment(const covey_mcap_reader *reader,
                                                        const char *name)
{
    for (size_t i = 0; i < reader->contents.attachment_count; i++)
        if (!strcmp(reader->contents.attachments[i].name, name))
            return &reader->contents.attachments[i];
    return NULL;
}

const char *covey_mcap_find_value(const covey_mcap_reader *reader, const char *metadata_name,
                                  const char *key)
{
    for (size_t i = 0; i < reader->contents.metadata_count; i++) {
        const covey_mcap_metadata *metadata = &reader->contents.metadata[i];
        if (strcmp(metadata->name, metadata_name) != 0)
            continue;
        for (size_t j = 0; j < metadata->count; j++)
            if (!strcmp(metadata->pairs[j].key, key))
                return metadata->pairs[j].value;
    }
    return NULL;
}
