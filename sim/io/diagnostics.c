#include "sim/io/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime/base/min_max.h"
#include "sim/io/utf8.h"

void covey_reader_set_error(covey_reader *reader, covey_location mark, const char *format, ...)
{
    char complaint[sizeof reader->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);

    covey_short_string position = {0};
    if (mark.line)
        covey_short_string_add(&position, ":%zu:%zu", mark.line, mark.column);
    covey_error_set(reader->error, COVEY_ERROR_INPUT, "%.500s%s: %s", mark.origin, position.text,
                    complaint);
    /* A path or an override may hold anything, and the message has to stay one line. */
    for (char *next = reader->error->message; *next; next++)
        if ((unsigned char)*next < ' ')
            *next = '?';
}

void *covey_reader_alloc(covey_reader *reader, size_t size)
{
    void *block = covey_read_arena_alloc(reader->store, size);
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

#define USUAL_CAPACITY 256

/* Capacity and use are counted in slots. */
typedef struct covey_read_arena_block {
    struct covey_read_arena_block *previous;
    size_t capacity, used;
    max_align_t slots[];
} block;

void *covey_read_arena_alloc(covey_read_arena *store, size_t size)
{
    size_t slots = size / sizeof(max_align_t) + 1;
    block *latest = store->latest;
    if (!latest || latest->capacity - latest->used < slots) {
        size_t capacity = slots > USUAL_CAPACITY ? slots : USUAL_CAPACITY;
        latest = covey_allocate_zeroed(&store->allocator, 1,
                                       sizeof(block) + capacity * sizeof(max_align_t));
        if (!latest)
            return NULL;
        latest->previous = store->latest;
        latest->capacity = capacity;
        store->latest = latest;
    }
    latest->used += slots;
    return &latest->slots[latest->used - slots];
}

void covey_read_arena_clear(covey_read_arena *store)
{
    while (store->latest) {
        block *previous = store->latest->previous;
        covey_release(&store->allocator, store->latest);
        store->latest = previous;
    }
}

#define MOST_QUOTED 60
#define NO_BREAK_SPACE 0xa0

void covey_short_string_add(covey_short_string *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

covey_short_string covey_quote_part(const char *text, size_t length)
{
    covey_short_string phrase = {"'"};
    const char *end = text + length;
    for (int shown = 0; text < end && shown < MOST_QUOTED; shown++) {
        const char *start = text;
        uint32_t character = covey_utf8_next(&text, end);
        if (character == COVEY_NOT_UTF8)
            covey_short_string_add(&phrase, "?");
        else if (covey_is_unprintable(character) || character == NO_BREAK_SPACE)
            covey_short_string_add(&phrase, "\\u%04x", character);
        else
            covey_short_string_add(&phrase, "%.*s", (int)(text - start), start);
    }
    covey_short_string_add(&phrase, "%s'", text < end ? "..." : "");
    return phrase;
}

covey_short_string covey_quote(const char *text)
{
    return covey_quote_part(text, strlen(text));
}

#define LONGEST 48
#define SHORTEST_PART 4

/* Leaves out what people vary without meaning to: case, and how words are joined. */
static size_t fold(const char *word, char folded[LONGEST + 1])
{
    size_t length = 0;
    for (; *word && length < LONGEST; word++)
        if (!strchr("_- ", *word))
            folded[length++] = (char)(*word >= 'A' && *word <= 'Z' ? *word - 'A' + 'a' : *word);
    folded[length] = '\0';
    return length;
}

/* How many letters must be added, dropped, changed or swapped with the next. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char edits[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j)
                best = covey_min_u64(covey_min_u64(edits[i - 1][j], edits[i][j - 1]) + 1,
                                     (size_t)edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = covey_min_u64(best, (size_t)edits[i - 2][j - 2] + 1);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[a_length][b_length];
}

void covey_suggestion_add(covey_suggestion *suggestion, const char *known)
{
    covey_short_string_add(&suggestion->known, "%s%s", suggestion->known.text[0] ? ", " : "",
                           known);

    char a[LONGEST + 1], b[LONGEST + 1];
    size_t a_length = fold(suggestion->word, a), b_length = fold(known, b);
    size_t distance = edit_distance(a, a_length, b, b_length);
    bool is_near = 3 * distance <= (a_length > b_length ? a_length : b_length);
    bool is_part =
        covey_min_u64(a_length, b_length) >= SHORTEST_PART && (strstr(a, b) || strstr(b, a));
    if ((is_near || is_part) && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

covey_short_string covey_suggestion_text(const covey_suggestion *suggestion)
{
    covey_short_string phrase = {0};
    if (suggestion->nearest)
        covey_short_string_add(&phrase, "did you mean %s?", covey_quote(suggestion->nearest).text);
    else
        covey_short_string_add(&phrase, "choose from %s", suggestion->known.text);
    return phrase;
}
