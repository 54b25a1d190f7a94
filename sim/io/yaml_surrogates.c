/* Carries JSON's escaped surrogate pairs through libyaml. */
#include "sim/io/yaml_surrogates.h"

#include <stdlib.h>
#include <string.h>

#include "sim/io/text_file_unicode.h"

#define DIGITS 4
#define ESCAPE_SIZE 2
#define HALF_SIZE (ESCAPE_SIZE + DIGITS)
#define SURROGATE_MASK 0xfc00
#define HIGH_SURROGATE 0xd800
#define LOW_SURROGATE 0xdc00

/* Whether a pair starts at `text`, with the `size` bytes of `lead` before each half's digits. If
 * so, `units` has it in big-endian UTF-16. */
static bool read_pair(const char *text, const char *end, const char *lead, size_t size,
                      unsigned char units[4])
{
    static const unsigned long kinds[] = {HIGH_SURROGATE, LOW_SURROGATE};
    if ((size_t)(end - text) < 2 * (size + DIGITS))
        return false;
    for (size_t half = 0; half < 2; half++, text += size + DIGITS) {
        char digits[DIGITS + 1] = "";
        if (memcmp(text, lead, size) != 0)
            return false;
        unsigned long unit = strtoul(memcpy(digits, text + size, DIGITS), NULL, 16);
        if (unit > UINT16_MAX || (unit & SURROGATE_MASK) != kinds[half])
            return false;
        units[2 * half] = (unsigned char)(unit >> 8);
        units[2 * half + 1] = (unsigned char)unit;
    }
    return true;
}

static char *find_pair(const char *text, const char *end, const char *lead)
{
    unsigned char units[4];
    char *found = strstr(text, lead);
    while (found && !read_pair(found, end, lead, ESCAPE_SIZE, units))
        found = strstr(found + 1, lead);
    return found;
}

static void replace_leads(char *text, const char *lead, char letter)
{
    const char *end = text + strlen(text);
    while ((text = find_pair(text, end, lead)))
        text[1] = text[HALF_SIZE + 1] = letter;
}

bool covey_has_surrogate_pair(const char *text)
{
    return find_pair(text, text + strlen(text), "\\u");
}

void covey_mask_surrogate_pairs(char *text)
{
    replace_leads(text, "\\u", '0');
}

size_t covey_unmask_surrogate_pairs(char *scalar, size_t length, bool has_escapes)
{
    if (!has_escapes) {
        replace_leads(scalar, "\\0", 'u');
        return length;
    }
    char *kept = scalar;
    for (const char *next = scalar, *end = scalar + length; next < end;) {
        unsigned char units[4];
        if (read_pair(next, end, "", 1, units)) {
            kept += covey_utf8_from_utf16(kept, units, 2, true);
            next += (size_t)2 * (1 + DIGITS);
        } else {
            *kept++ = *next++;
        }
    }
    *kept = '\0';
    return (size_t)(kept - scalar);
}
