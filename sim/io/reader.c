/* Sets a reader's error, and allocates from its arena. */
#include "sim/io/reader.h"

#include <stdarg.h>
#include <stdio.h>

void covey_reader_set_error(covey_reader *reader, covey_location location, const char *format, ...)
{
    char detail[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);

    covey_short_string position = {0};
    if (location.line)
        covey_short_string_add(&position, ":%zu:%zu", location.line, location.column);
    covey_error_set(reader->error, COVEY_ERROR_INPUT, "%.500s%s: %s", location.origin,
                    position.text, detail);
    /* A path or an override may hold anything, and the message has to stay one line. */
    for (char *next = reader->error->message; *next; next++)
        if ((unsigned char)*next < ' ')
            *next = '?';
}

void *covey_reader_alloc(covey_reader *reader, size_t size)
{
    void *block = covey_read_arena_alloc(reader->arena, size);
    if (!block)
        covey_reader_out_of_memory(reader);
    return block;
}

char *covey_reader_format(covey_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = covey_reader_alloc(reader, size);
    if (text) {
        va_start(arguments, format);
        (void)vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}
