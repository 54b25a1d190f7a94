/* UTF-8, which is the encoding of all text once it has been read. */
#ifndef COVEY_SIM_IO_UTF8_H
#define COVEY_SIM_IO_UTF8_H

#include <stdbool.h>
#include <stdint.h>

#define COVEY_NOT_UTF8 UINT32_MAX

/* Decodes the character at `*text`, which must be before `end`, and moves `*text` past it. If the
 * bytes there are not valid UTF-8, this skips one byte and returns COVEY_NOT_UTF8. */
uint32_t covey_utf8_next(const char **text, const char *end);

/* Encodes a character in up to four bytes, and returns their end. */
char *covey_utf8_put(char *text, uint32_t character);

/* True for control characters, line separators and the others that YAML needs escaped. */
bool covey_is_unprintable(uint32_t character);

#endif
