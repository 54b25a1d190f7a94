/* UTF-8, in which all text is held, and UTF-16, in which some of it arrives. */
#ifndef COVEY_SIM_IO_TEXT_FILE_UNICODE_H
#define COVEY_SIM_IO_TEXT_FILE_UNICODE_H

#include <covey/base.h>

#define COVEY_NOT_UTF8 UINT32_MAX

/* Takes one character from `*text`, which is before `end`. Where there is none, it takes one byte
 * and returns COVEY_NOT_UTF8. */
uint32_t covey_utf8_next(const char **text, const char *end);

/* Control characters, line separators and the others that YAML needs escaped. */
bool covey_is_unprintable(uint32_t character);

/* Writes at most 3 bytes for each unit, and returns how many in all. Half of a surrogate pair
 * becomes the replacement character. */
size_t covey_utf8_from_utf16(char *text, const unsigned char *bytes, size_t units, bool big_endian);

#endif
