/* Splits fuzz inputs into parts, and mutates them. */
#include <ctype.h>

#include "tests/fuzz/fuzz.h"

unsigned take_byte(input *given)
{
    if (!given->size)
        return 0;
    given->size--;
    return *given->bytes++;
}

input take_part(input *given, const char *mark)
{
    const unsigned char *end = memmem(given->bytes, given->size, mark, strlen(mark));
    input part = {given->bytes, end ? (size_t)(end - given->bytes) : given->size};
    size_t taken = part.size + (end ? strlen(mark) : 0);
    *given = (input){given->bytes + taken, given->size - taken};
    return part;
}

void splice_mutant(mutant *next, size_t start, size_t length, input bytes)
{
    if (next->size - length + bytes.size > next->room)
        return;
    memmove(next->bytes + start + bytes.size, next->bytes + start + length,
            next->size - start - length);
    if (bytes.size)
        memcpy(next->bytes + start, bytes.bytes, bytes.size);
    next->size = next->size - length + bytes.size;
}

static bool is_in_number(int byte)
{
    return isdigit(byte) || byte == '.' || byte == '-';
}

static bool is_in_word(int byte)
{
    return isalpha(byte) || byte == '_';
}

/* Returns the first run of matching bytes from a random place on. It may be empty. */
static input some_token(mutant *next, bool (*belongs)(int byte))
{
    size_t start = draw_below(&next->seed, (uint32_t)next->size + 1);
    while (start < next->size && !belongs(next->bytes[start]))
        start++;
    size_t end = start;
    while (start > 0 && belongs(next->bytes[start - 1]))
        start--;
    while (end < next->size && belongs(next->bytes[end]))
        end++;
    return (input){next->bytes + start, end - start};
}

static bool is_in_line(int byte)
{
    return byte != '\n';
}

void mutate_text(mutant *next)
{
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "3",
                                          "-1",
                                          "0.5",
                                          "63",
                                          "64",
                                          "127",
                                          "256",
                                          "1000",
                                          "16384",
                                          "65536",
                                          "1e-6",
                                          "1e6",
                                          "-1e6",
                                          "1e9",
                                          "1e15",
                                          "3e38",
                                          "1e308",
                                          "1e-320",
                                          "4294967295",
                                          "9223372036854775807",
                                          "18446744073709551615"};
    unsigned char copy[256];
    uint32_t choice = draw_below(&next->seed, 10);
    if (choice < 5) {
        next->size = next->shuffle(next->bytes, next->size, next->room);
        return;
    }
    bool (*belongs)(int) = choice < 8 ? is_in_number : choice == 8 ? is_in_word : is_in_line;
    input old = some_token(next, belongs), fresh = some_token(next, belongs);
    if (belongs == is_in_number)
        fresh = text_of(numbers[draw_below(&next->seed, COVEY_COUNT(numbers))]);
    if (fresh.size <= sizeof copy)
        splice_mutant(next, (size_t)(old.bytes - next->bytes), old.size,
                      (input){memcpy(copy, fresh.bytes, fresh.size), fresh.size});
}
