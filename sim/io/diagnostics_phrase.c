#include "sim/io/diagnostics_phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sim/io/text_file_unicode.h"

#define MOST_QUOTED 60
#define NO_BREAK_SPACE 0xa0

void covey_phrase_add(covey_phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

covey_phrase covey_quote_part(const char *text, size_t length)
{
    covey_phrase phrase = {"'"};
    const char *end = text + length;
    for (int shown = 0; text < end && shown < MOST_QUOTED; shown++) {
        const char *start = text;
        uint32_t character = covey_utf8_next(&text, end);
        if (character == COVEY_NOT_UTF8)
            covey_phrase_add(&phrase, "?");
        else if (covey_is_unprintable(character) || character == NO_BREAK_SPACE)
            covey_phrase_add(&phrase, "\\u%04x", character);
        else
            covey_phrase_add(&phrase, "%.*s", (int)(text - start), start);
    }
    covey_phrase_add(&phrase, "%s'", text < end ? "..." : "");
    return phrase;
}

covey_phrase covey_quote(const char *text)
{
    return covey_quote_part(text, strlen(text));
}
