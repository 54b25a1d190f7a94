/* Decodes and classifies UTF-8 characters. */
#include "sim/io/utf8.h"

#define HIGH_SURROGATE 0xd800u

static bool is_surrogate(uint32_t character)
{
    return (character & ~0x7ffu) == HIGH_SURROGATE;
}

static int following_bytes(uint32_t character)
{
    return (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
}

uint32_t covey_utf8_next(const char **text, const char *end)
{
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    int following = (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (following == 0 || bytes[0] >= 0xf8 || end - *text < following)
        return COVEY_NOT_UTF8;

    uint32_t character = bytes[0] & (0x3fu >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return COVEY_NOT_UTF8;
        character = character << 6 | (bytes[i] & 0x3fu);
    }
    if (following_bytes(character) != following || is_surrogate(character) || character > 0x10ffff)
        return COVEY_NOT_UTF8;
    *text += following;
    return character;
}

bool covey_is_unprintable(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x2028 ||
           character == 0x2029 || character == 0xfeff || character == 0xfffe || character == 0xffff;
}

char *covey_utf8_put(char *text, uint32_t character)
{
    static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int following = following_bytes(character);
    *text++ = (char)(leads[following] | character >> (6 * following));
    while (following-- > 0)
        *text++ = (char)(0x80 | (character >> (6 * following) & 0x3f));
    return text;
}
