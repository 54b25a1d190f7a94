#include "sim/io/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>

void covey_complain(covey_reader *reader, covey_mark mark, const char *format, ...)
{
    char complaint[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);

    covey_phrase position = {0};
    if (mark.line)
        covey_phrase_add(&position, ":%zu:%zu", mark.line, mark.column);
    covey_error_set(reader->error, COVEY_ERROR_INPUT, "%.500s%s: %s", mark.origin, position.text,
                    complaint);
    /* A path or an override may hold anything, and the message has to stay one line. */
    for (char *next = reader->error->message; *next; next++)
        if ((unsigned char)*next < ' ')
            *next = '?';
}

void *covey_reader_take(covey_reader *reader, size_t size)
{
    void *block = covey_store_take(reader->store, size);
    if (!block)
        covey_reader_exhausted(reader);
    return block;
}

char *covey_reader_print(covey_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = covey_reader_take(reader, size);
    if (text) {
        va_start(arguments, format);
        (void)vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}
