#include "sim/io/diagnostics_suggestion.h"

#include <string.h>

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

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with the next. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char edits[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                             (size_t)edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, (size_t)edits[i - 2][j - 2] + 1);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[a_length][b_length];
}

void covey_suggestion_offer(covey_suggestion *suggestion, const char *known)
{
    covey_phrase_add(&suggestion->known, "%s%s", suggestion->known.text[0] ? ", " : "", known);

    char a[LONGEST + 1], b[LONGEST + 1];
    size_t a_length = fold(suggestion->word, a), b_length = fold(known, b);
    size_t distance = edit_distance(a, a_length, b, b_length);
    bool is_near = 3 * distance <= (a_length > b_length ? a_length : b_length);
    bool is_part = least(a_length, b_length) >= SHORTEST_PART && (strstr(a, b) || strstr(b, a));
    if ((is_near || is_part) && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

covey_phrase covey_suggestion_phrase(const covey_suggestion *suggestion)
{
    covey_phrase phrase = {0};
    if (suggestion->nearest)
        covey_phrase_add(&phrase, "did you mean %s?", covey_quote(suggestion->nearest).text);
    else
        covey_phrase_add(&phrase, "choose from %s", suggestion->known.text);
    return phrase;
}
